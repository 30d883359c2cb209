"""`mcts tournament`."""

from __future__ import annotations

import contextlib
import datetime
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mcts.cli.common import (
    AGENT_HELP,
    GameArgument,
    Json,
    Position,
    Seconds,
    Seed,
    Simulations,
    Textbook,
    error_console,
)
from mcts.cli.report import Csv, Pgn, Plot, check_outputs, present

if TYPE_CHECKING:
    from mcts.tournament import Progress

SHOWN_LIVE = 8


def _option(name: str, metavar: str, text: str) -> typer.models.OptionInfo:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


def command(
    game: GameArgument,
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT AGENT...", help=f"{AGENT_HELP} cp=0.1/0.3 is a sweep.")
    ],
    games: Annotated[
        int | None, _option("--games", "N", "Games of each pairing: 100, or until an SPRT stops.")
    ] = None,
    simulations: Simulations = None,
    seconds: Seconds = None,
    clock: Annotated[str | None, _option("--clock", "10+0.1", "Seconds a game, plus seconds a move.")] = None,
    textbook: Textbook = False,
    gauntlet: Annotated[
        bool, typer.Option("--gauntlet", help="Only the first agent meets the others.")
    ] = False,
    openings: Annotated[
        Path | None, _option("--openings", "FILE", "Lines of moves; for chess also EPD, FEN, PGN.")
    ] = None,
    random_plies: Annotated[int, _option("--random-plies", "N", "Start each pair with N random moves.")] = 0,
    position: Position = None,
    max_plies: Annotated[int, _option("--max-plies", "N", "A longer game is drawn (1000).")] = 1000,
    sprt: Annotated[
        str | None,
        _option("--sprt", "0,5", "Stop once it is clear whether the first agent leads by 0 or by 5 Elo."),
    ] = None,
    sprt_model: Annotated[
        str, _option("--sprt-model", "NAME", "logistic (the default) or normalized.")
    ] = "logistic",
    trust_repeats: Annotated[
        bool,
        typer.Option("--trust-repeats", help="Count repeated games as evidence; for games with few lines."),
    ] = False,
    seed: Seed = None,
    out: Annotated[
        Path | None, _option("--out", "DIR", "Store the games here. The same command resumes.")
    ] = None,
    jobs: Annotated[int | None, _option("--jobs", "N", "Games at a time; by default one a core.")] = None,
    cluster: Annotated[str | None, _option("--cluster", "ADDRESS", "Play on this Dask scheduler.")] = None,
    plot: Plot = None,
    csv: Csv = None,
    pgn: Pgn = None,
    as_json: Json = False,
) -> None:
    """Play agents against one another, and rate them.

    Games come in pairs with the seats swapped. With no budget, a move gets 1,000 simulations.

    Example: mcts tournament connect4 uct laplace --games 200
    """
    import logging

    from mcts.tournament import run

    if cluster:  # Dask logs a traceback for each fault that we then report in one line
        for name in ("distributed.client", "distributed.utils", "distributed.batched", "distributed.core"):
            logging.getLogger(name).disabled = True
    check_outputs(plot, csv, pgn, keep=openings, folder=out)
    with (
        _stopped_gently(out),
        _live_standings(announce=out is None) as show,
        contextlib.redirect_stdout(sys.stderr),
    ):
        report = run(
            game,
            agents,
            games=games,
            simulations=simulations,
            seconds=seconds,
            clock=None if clock is None else _read_clock(clock),
            textbook=textbook,
            gauntlet=gauntlet,
            position=position,
            openings=openings,
            random_plies=random_plies,
            max_plies=max_plies,
            sprt=None if sprt is None else _numbers(sprt.strip("[]() ").split(","), "--sprt", "0,5"),
            sprt_model=sprt_model,
            trust_repeats=trust_repeats,
            seed=seed or 0,
            out=out,
            jobs=jobs,
            cluster=cluster,
            csv=csv,
            pgn=pgn,
            progress=show,
        )
    present(report, plot, as_json)


def _numbers(texts: list[str], option: str, example: str) -> list[float]:
    try:
        return [float(text) for text in texts]
    except ValueError:
        raise ValueError(f"{option} takes numbers, as in {option} {example}") from None


def _read_clock(text: str) -> tuple[float, float]:
    """`10+0.1`, `60`, or with minutes `1:30+2`."""
    start, plus, increment = text.partition("+")
    minutes, colon, seconds = start.rpartition(":")
    parts = _numbers([minutes if colon else "0", seconds, increment if plus else "0"], "--clock", "10+0.1")
    return 60 * parts[0] + parts[1], parts[2]


@contextlib.contextmanager
def _stopped_gently(out: Path | None) -> Iterator[None]:
    """Treat a plain `kill` as Ctrl-C, so that engines and workers are closed."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(
                signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
            )
        try:
            yield
        except KeyboardInterrupt:
            error_console.print("Stopped. The same command resumes." if out else "Stopped.")
            raise


@contextlib.contextmanager
def _live_standings(announce: bool) -> Iterator[Callable[[Progress], None]]:
    from rich import progress
    from rich.console import Group
    from rich.live import Live
    from rich.text import Text

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[left]}", markup=False),
        console=error_console,
        speed_estimate_period=600,
    )
    task = bar.add_task("Preparing the agents", total=None, left="")
    live = Live(bar, console=error_console, transient=True, refresh_per_second=4, redirect_stdout=False)
    started = False

    def show(now: Progress) -> None:
        nonlocal announce, started
        if announce and now.folder:
            announce = False
            where = shlex.quote(str(now.folder))
            error_console.print(
                f"The games are being kept. To resume this run, add: --out {where}", soft_wrap=True
            )
        if not started:  # games of an earlier run say nothing about the speed
            started = True
            bar.reset(task, total=now.total if now.llr is None else None, completed=now.played)
        seconds = bar.tasks[task].time_remaining
        if now.llr is None:
            left = "" if seconds is None else f"{datetime.timedelta(seconds=min(seconds, 1e9))} left"
            bar.update(
                task, completed=now.played, description=f"{now.played:,} of {now.total:,} games", left=left
            )
        else:
            bar.update(task, description=f"{now.played:,} games", left=f"LLR {now.llr:+.2f}")
        leaders = sorted(now.scores.items(), key=lambda item: -item[1])[:SHOWN_LIVE]
        live.update(Group(bar, *(Text(f"{score:7.1%}  {name}", no_wrap=True) for name, score in leaders)))

    with live if error_console.is_terminal else contextlib.nullcontext():
        yield show
