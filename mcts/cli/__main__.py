"""`python -m mcts.cli` is the `mcts` command."""

from mcts.cli import main

if __name__ == "__main__":
    main()
