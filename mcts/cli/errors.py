"""Turns a user's mistake into one message and exit status 2."""

from __future__ import annotations

import sysconfig
import traceback
from pathlib import Path
from typing import Any

import typer
from rich.text import Text
from typer.core import TyperGroup

from mcts.cli.common import error_console, printable
from mcts.extras import MissingExtra
from mcts.game import GameError


class Commands(TyperGroup):
    """Runs a command. Only a fault of this package itself ends in a traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (typer.Exit, typer.Abort, BrokenPipeError):
            raise
        except Exception as error:
            message = explain(error)
            if message is None:
                raise
            error_console.print(Text.assemble(("Error: ", "bold red"), printable(message)), soft_wrap=True)
            raise typer.Exit(2) from None


def explain(error: Exception) -> str | None:
    """What to tell the user, or None if the error is not theirs."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_users(frame.filename)]
    if frames and not isinstance(error, GameError):
        frame = frames[-1]
        place = f"{frame.filename}, line {frame.lineno}, in {frame.name}"
        return f"{type(error).__name__}: {error}\n  {place}\n    {frame.line}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, ValueError | OSError | GameError | MissingExtra):
        return str(error)
    return None


def _is_users(filename: str) -> bool:
    """Whether a source file is neither Python's, nor an installed library's, nor this project's."""
    package = Path(__file__).parents[1]
    known: list[Path | str] = [
        package,
        package.with_name("games"),
        *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
    ]
    path = Path(filename)
    return path.is_file() and "site-packages" not in path.parts and not any(map(path.is_relative_to, known))
