"""Starts a game in the terminal. The same as `mcts play`, with the same arguments."""

import sys

from mcts.cli import main

if __name__ == "__main__":
    main(["play", *sys.argv[1:]])
