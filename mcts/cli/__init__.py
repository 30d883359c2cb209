"""The `mcts` command. Each command is one module, which imports heavy libraries only when it runs."""

from __future__ import annotations

import importlib
import importlib.util
import io
import sys

import typer

from mcts.cli.errors import Commands

app = typer.Typer(
    cls=Commands,
    help="Monte-Carlo tree search: play against it, watch it think, and measure it.\n\n"
    "Example: mcts play connect4",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.callback()(lambda: None)

for _name in ("play", "analyse", "tournament", "report", "experiment", "check", "list"):
    if importlib.util.find_spec(f"mcts.cli.{_name}"):
        _module = importlib.import_module(f"mcts.cli.{_name}")
        if _name == "experiment":
            app.add_typer(_module.app, name=_name)
        else:
            app.command(_name)(_module.command)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and exit."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    app(arguments, prog_name="mcts")
