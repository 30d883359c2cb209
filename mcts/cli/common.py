"""What the commands share: options, the two consoles, JSON and the progress bar."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich.console import Console

# Markup is off, so that names from users and files stay text. Style with `rich.text.Text`.
console = Console(markup=False, highlight=False, emoji=False)
error_console = Console(markup=False, highlight=False, emoji=False, stderr=True)
FAINT = "color(244)"  # a grey that reads on dark and on light


def positive_time(seconds: float | None) -> float | None:
    """Checks an option that is given in seconds."""
    if seconds is not None and not 0 < seconds < math.inf:
        raise typer.BadParameter(f"{seconds:g} is not a time above 0.")
    return seconds


GAME_HELP = "A name from `mcts list`, NAME:setting=value,..., file.py:Class or package.module:Class."
AGENT_HELP = "A name from `mcts list` or file.py:Class, with settings as in uct:cp=0.5,simulations=2000."

GameArgument = Annotated[str, typer.Argument(metavar="GAME", help=GAME_HELP, show_default=False)]
Simulations = Annotated[
    int | None, typer.Option("--simulations", metavar="N", min=1, help="Simulations a move.")
]
Seconds = Annotated[
    float | None, typer.Option("--seconds", metavar="S", callback=positive_time, help="Seconds a move.")
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", min=0, help="Makes the run repeatable.")]
Textbook = Annotated[
    bool, typer.Option("--textbook", help="The algorithm of the papers: no proofs, reuse or game knowledge.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, and nothing else, to stdout.")]
Position = Annotated[
    str | None, typer.Option("--position", metavar="TEXT", help="Start from this position (chess: a FEN).")
]
Moves = Annotated[str | None, typer.Option("--moves", metavar='"M1 M2 ..."', help="Play these moves first.")]


def printable(text: str) -> str:
    """Text from a file or an engine must not drive the terminal, so its control characters are spelt out."""
    return "".join(
        letter if letter.isprintable() or letter in "\n\t" else ascii(letter)[1:-1] for letter in text
    )


def print_json(document: Any) -> None:
    """Print strict JSON. NumPy values become plain ones; NaN and infinity, which JSON lacks, become null."""
    print(json.dumps(_plain(document), indent=2, allow_nan=False), flush=True)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def progress_bar(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """A bar on standard error, if that is a terminal. It vanishes at the end.

    Yields `update(advance=, completed=, total=, description=)`. With no total, the bar pulses.
    """
    from rich import progress

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=error_console,
        transient=True,
        redirect_stdout=False,
        disable=not error_console.is_terminal,
    )
    task = bar.add_task(description, total=total)
    with bar:
        yield lambda **changes: bar.update(task, **changes)
