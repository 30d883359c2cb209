"""The `mcts` command. Each command is one module, which imports heavy libraries only when it runs."""

from __future__ import annotations

import io
import sys

import typer

from mcts.cli import analyse, check, experiment, listing, play, report, tournament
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
app.command("play")(play.command)
app.command("analyse")(analyse.command)
app.command("tournament")(tournament.command)
app.command("report")(report.command)
app.add_typer(experiment.app, name="experiment")
app.command("check")(check.command)
app.command("list")(listing.command)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and exit."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    app(arguments, prog_name="mcts")
