"""`mcts analyse`."""

from __future__ import annotations

from typing import Annotated

import typer

from mcts.cli.common import (
    AGENT_HELP,
    GameArgument,
    Json,
    Moves,
    Position,
    Seconds,
    Seed,
    Simulations,
    Textbook,
)


def command(
    game: GameArgument,
    position: Position = None,
    moves: Moves = None,
    agent: Annotated[str, typer.Option("--agent", metavar="AGENT", help=AGENT_HELP)] = "default",
    seat: Annotated[
        str | None,
        typer.Option("--seat", metavar="SEAT", help="Whose choice, where all move at once. [default: 1]"),
    ] = None,
    top: Annotated[int, typer.Option("--top", metavar="N", min=1, help="Moves in the table.")] = 10,
    depth: Annotated[
        int, typer.Option("--depth", metavar="N", min=0, max=6, help="Plies of the tree to show.")
    ] = 2,
    simulations: Simulations = None,
    seconds: Seconds = None,
    seed: Seed = None,
    textbook: Textbook = False,
    as_json: Json = False,
) -> None:
    """Search one position, and show the moves and the top of the tree.

    The search takes a second unless you give a budget. Ctrl-C ends it early and shows what it has found.

    Example: mcts analyse chess --moves "e4 e5 Nf3" --seconds 5
    """
    import contextlib
    import sys

    from mcts.catalog import load_game, parse_agent
    from mcts.cli.analysis import Analysis
    from mcts.cli.common import console, error_console, print_json
    from mcts.cli.history import History
    from mcts.cli.thinking import Budget
    from mcts.notation import split_moves

    # Whatever the user's own code prints must not get into the JSON.
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        history = History(load_game(game, position), split_moves(moves))
        analysis = Analysis(history, seat, parse_agent(agent, textbook), top)
        analysis.run(error_console if as_json else console, Budget(simulations, seconds), seed)
        document = analysis.as_json()
    if as_json:
        print_json(document)
    else:
        analysis.show(console, depth)
