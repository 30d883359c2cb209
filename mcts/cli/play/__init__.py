"""`mcts play`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from mcts.cli.common import AGENT_HELP, GAME_HELP, Moves, Position, Seconds, Seed, Simulations, Textbook
from mcts.cli.play.levels import LEVELS


def command(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help=GAME_HELP, show_default=False)] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="AGENT", help=f"{AGENT_HELP} Repeat it for further seats."),
    ] = None,
    level: Annotated[
        str | None, typer.Option("--level", metavar="LEVEL", help=f"One of {', '.join(LEVELS)}.")
    ] = None,
    second: Annotated[bool, typer.Option("--second", help="Take the second seat.")] = False,
    seat: Annotated[
        str | None, typer.Option("--seat", metavar="SEAT", help="Your seat, by name or by number from 1.")
    ] = None,
    humans: Annotated[
        int | None, typer.Option("--humans", metavar="N", min=0, help="People who share the keyboard.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Let agents play every seat.")] = False,
    position: Position = None,
    moves: Moves = None,
    load: Annotated[
        Path | None, typer.Option("--load", metavar="FILE", help="Go on from a saved game or a PGN file.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the game you last left.")] = False,
    review: Annotated[bool, typer.Option(help="After the game, show your worst moves.")] = True,
    simulations: Simulations = None,
    seconds: Seconds = None,
    seed: Seed = None,
    textbook: Textbook = False,
) -> None:
    """Play a game in the terminal, or watch one.

    With no GAME, a menu asks for the game, your side and the level.

    Example: mcts play chess --second --level casual
    """
    from mcts.cli.play.prompt import Prompt
    from mcts.cli.play.session import Session
    from mcts.cli.play.start import Options, set_table

    if second + watch + (seat is not None) > 1 or (watch and humans):
        raise ValueError("give just one of --second, --seat and --watch, and no --humans with --watch")
    options = Options(
        game=game,
        agents=agent or [],
        level=level,
        seat="2" if second else seat,
        humans=0 if watch else humans,
        position=position,
        moves=moves,
        load=load,
        resume=resume,
        simulations=simulations,
        seconds=seconds,
        seed=seed,
        textbook=textbook,
    )
    prompt = Prompt()
    try:
        table = set_table(options, prompt)
    except (EOFError, KeyboardInterrupt):
        return
    Session(table, prompt, options.load).run(review)
