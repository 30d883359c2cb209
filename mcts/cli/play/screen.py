"""What the people at the table are shown. Whatever a seat must not see is held back here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rich.console import RenderableType
from rich.table import Table as Grid
from rich.text import Text

from mcts import display
from mcts.cli import board, thinking
from mcts.cli.common import FAINT, console, printable
from mcts.cli.play.levels import display_name
from mcts.cli.play.review import Mistake
from mcts.cli.play.saved import HUMAN
from mcts.cli.play.table import Table
from mcts.game import CHANCE
from mcts.notation import action_name


def say(text: str, style: str = "", has_path: bool = False) -> None:
    """Print a line. One with a path in it is not wrapped, so that the path can be copied whole."""
    console.print(Text(printable(text), style), soft_wrap=has_path or not console.is_terminal)


class Screen:
    """The view from one seat at a time."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.viewer = table.humans[0] if table.humans else 0

    @property
    def has_secrets(self) -> bool:
        """Whether someone at the keyboard plays a game with hidden information."""
        return self._table.hidden and bool(self._table.humans)

    def board(self) -> Text:
        """The position as the viewer sees it."""
        return board.draw(console, self._table.state, self.viewer, self._table.history.previous)

    def show_board(self, panel: RenderableType | None = None) -> None:
        """Print the position, with a panel beside it if one is given."""
        console.print()
        if panel is None:
            console.print(self.board(), soft_wrap=True)
        else:
            console.print(thinking.beside(console, self.board(), panel))
        console.print()

    def introduce(self) -> None:
        """Say who sits where."""
        table = self._table
        human = "you" if len(table.humans) == 1 else "human"
        seats = [
            f"{table.name(seat)}: {human if name == HUMAN else display_name(name)}"
            for seat, name in enumerate(table.setup.seats)
        ]
        console.print()
        say("   ".join(seats), "bold")
        if table.humans:
            say("Type a move, or: undo, hint, moves, why, resign, save, help, quit", FAINT)

    def announce_last_step(self) -> None:
        """Say what was just played, unless it may have been played face down."""
        table = self._table
        before, written = table.history.previous, table.history.written[-1]
        if before.player() == CHANCE:
            if not self.has_secrets:
                say(f"Chance: {written}")
            return
        is_open = not self.has_secrets or getattr(before, "public_actions", False)
        moves = [written] if isinstance(written, str) else written
        for seat, move in zip(table.movers(-2), moves, strict=True):
            if len(moves) > 1 or table.humans != [seat]:
                say(f"{table.name(seat)} plays {move}" if is_open else f"{table.name(seat)} has moved")

    def show_outcome(self) -> None:
        """Print the last position and who won."""
        table = self._table
        if not (self.has_secrets and len(table.humans) > 1):
            self.show_board()
        rewards = table.rewards() or []
        if table.setup.resigned is not None:
            say(f"{table.name(table.setup.resigned)} resigns.")
        elif len(rewards) == 1 or not set(rewards) <= {-1, 0, 0.5, 1}:
            say("Rewards: " + ", ".join(f"{table.name(seat)} {r:g}" for seat, r in enumerate(rewards)))
        say(table.outcome(), "bold")

    def show_mistakes(self, seat: int, mistakes: Sequence[Mistake]) -> None:
        """Print the review of one seat's moves."""
        whose = "your" if len(self._table.humans) == 1 else f"{self._table.name(seat)}'s"
        console.print()
        if not mistakes:
            say(f"A quick search finds no clear mistake in {whose} moves.")
            return
        say(f"The worst of {whose} moves, by a quick search:")
        value = display.value_name(mistakes[0].result)
        grid = Grid(box=None, header_style=FAINT)
        for heading in ("turn", "played", value, "better", value):
            grid.add_column(Text(heading), justify="left" if heading in ("played", "better") else "right")
        for mistake in mistakes:
            cells = [Text(str(mistake.number))]
            for child, style in ((mistake.played, "bold color(167)"), (mistake.better, "bold color(71)")):
                cells.append(Text(action_name(mistake.result.state, child.action), style))
                cells.append(Text(display.worth(mistake.result, child)))
            grid.add_row(*cells)
        console.print(grid)


def explain(result: Any, who: str) -> None:
    """Print why a search chose its move."""
    move = action_name(result.state, result.action)
    if len(result.children) == 1:
        say(f"{who}: {move} was the only legal move.")
        return
    say(f"{who} chose {move}: {display.verdict(result)}.")
    console.print(thinking.search_panel(result, f"Why {move}"), width=min(console.width, 72))
