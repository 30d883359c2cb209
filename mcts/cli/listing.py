"""`mcts list`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rich.text import Text

from mcts.cli.common import FAINT, Json, console, print_json
from mcts.cli.play.levels import LEVELS


def command(as_json: Json = False) -> None:
    """Show the games, the agents and the levels, with their settings.

    Example: mcts list
    """
    from mcts.catalog import agent_names, game_names

    games, agents = game_names(), agent_names()
    if as_json:
        print_json({"games": games, "agents": agents, "levels": LEVELS})
        return
    _section(
        "Games",
        {name: _settings(defaults) for name, defaults in games.items()},
        "Set with pgame:branching=3,depth=8. Name one of OpenSpiel's as openspiel:NAME, and your own as "
        "file.py:Class or package.module:Class.",
    )
    _section(
        "Agents",
        {name: _settings(defaults) for name, defaults in agents.items()},
        "Set with uct:cp=0.5,simulations=2000. Every agent takes simulations and seconds, and every policy "
        "takes the settings of default. Your own: file.py:Class.",
    )
    levels = {level: agent.partition(":")[2].replace(",", "  ") for level, agent in LEVELS.items()}
    _section("Levels", levels, "For mcts play --level: the default agent with these settings.")


def _settings(defaults: Mapping[str, Any]) -> str:
    """A setting with no fixed default is listed by its name alone."""
    return "  ".join(key if value is None else f"{key}={_spelt(value)}" for key, value in defaults.items())


def _spelt(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _section(title: str, rows: Mapping[str, str], note: str) -> None:
    from rich.padding import Padding
    from rich.table import Table

    table = Table.grid(padding=(0, 2))
    table.add_column(style="color(32)", no_wrap=True, min_width=14)
    table.add_column(overflow="fold")
    for name, settings in rows.items():
        table.add_row(Text(name), Text(settings))
    console.print(Text(title, "bold"))
    console.print(Padding(table, (0, 0, 0, 2), expand=False))
    console.print(Padding(Text(note, FAINT), (0, 0, 1, 2), expand=False))
