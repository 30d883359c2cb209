"""`mcts check`."""

from __future__ import annotations

from typing import Annotated

import typer
from rich.text import Text

from mcts.cli.common import GameArgument, Position, Seed, console, positive_time, progress_bar


def command(
    game: GameArgument,
    games: Annotated[int, typer.Option("--games", metavar="N", min=1, help="Games to play.")] = 200,
    seconds: Annotated[
        float, typer.Option("--seconds", metavar="S", callback=positive_time, help="Stop after this long.")
    ] = 5.0,
    position: Position = None,
    seed: Seed = None,
) -> None:
    """Play random games, and name any rule that a game breaks.

    Example: mcts check nim.py:Nim
    """
    from mcts.catalog import load_game
    from mcts.check import MOST_PLIES, check_game

    state = load_game(game, position)
    with progress_bar(f"Checking {game}"):
        report = check_game(state, games=games, seconds=seconds, seed=seed or 0)
    how = ", compiled and interpreted alike" if report.compiled else ""
    found = f" {game} broke no rule in {report.games:,} random games ({report.states:,} states{how})."
    console.print(Text.assemble(("OK:", "bold color(71)"), found), soft_wrap=True)
    if report.endless:
        console.print(
            f"{report.endless:,} of them did not end within {MOST_PLIES:,} plies. A playout learns "
            "nothing from such a game: see that play() and rewards() can end it, or add evaluate().",
            soft_wrap=True,
        )
