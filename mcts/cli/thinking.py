"""Runs one player's search, and shows it live."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.panel import Panel
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from mcts import display
from mcts.actions import child_for
from mcts.cli.common import FAINT, error_console, progress_bar
from mcts.game import SIMULTANEOUS, changes_in_place, seen_by

LIVE_ROWS = 5
_NARROWEST_PANEL = 44


class Budget(NamedTuple):
    """How long one search may run. With neither limit, the player decides."""

    simulations: int | None = None
    seconds: float | None = None

    def unless_set_by(self, spec: Any) -> Budget:
        """A budget in an agent's name replaces the shared one."""
        return Budget(spec.simulations, spec.seconds) if spec.simulations or spec.seconds else self


def is_tree_search(player: Any) -> bool:
    """Whether the player is an `Agent`. Asked this way, other players need not load Numba."""
    return hasattr(player, "policy_for")


def is_result(answer: Any) -> bool:
    """Whether a player answered with a `Result` and not a bare action."""
    return hasattr(answer, "children") and hasattr(answer, "action")


def prepare(player: Any, state: Any) -> None:
    """Have the player compile or start up, and say so if that will take a while."""
    if is_tree_search(player) and not player.is_prepared(state):
        what = "Compiling the search for this game (first time only)"
        if not error_console.is_terminal:
            error_console.print(f"{what}...", soft_wrap=True)
        with progress_bar(what):
            player.prepare(state)
    elif hasattr(player, "prepare"):
        player.prepare(state)


def think(
    console: Console,
    player: Any,
    state: Any,
    seat: int,
    budget: Budget,
    seed: int,
    show: Callable[[Any], RenderableType],
) -> Any:
    """The player's answer, from what `seat` may know.

    Meanwhile a terminal shows `show(result so far)`, which is given None until there is one.
    """
    state = seen_by(state.copy() if changes_in_place(state) else state, seat, seed)
    prepare(player, state)
    options: dict[str, Any] = budget._asdict()
    if state.player() == SIMULTANEOUS:
        options["player"] = seat
    with Live(show(None), console=console, transient=True, refresh_per_second=10) as live:
        if is_tree_search(player):
            options["progress"] = lambda result: live.update(show(result))
        return player.search(state, **options)


def waiting(text: str) -> RenderableType:
    """A spinner, for a search that has nothing to show."""
    return Spinner("dots", Text(text), style="color(32)")


@dataclass
class _Bar:
    share: float
    style: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(("#" if options.ascii_only else "■") * round(self.share * options.max_width), self.style)


def search_panel(result: Any, title: str, rows: int = LIVE_ROWS, term: str | None = None) -> Panel:
    """The best `rows` moves and the main line. `term` heads a column for the policy's own term."""
    columns = display.columns(result, rows, term)
    table = Table(box=None, pad_edge=False, expand=True, header_style=FAINT)
    for heading in columns:
        table.add_column(Text(heading), justify="left" if heading == "move" else "right", no_wrap=True)
    table.add_column(ratio=1)
    most = max((child.visits for child in result.children), default=0) or 1
    best = child_for(result, result.action)
    for child, *cells in zip(result.children, *columns.values(), strict=False):
        chosen = child is best
        bar = _Bar(child.visits / most, "color(32)" if chosen else FAINT)
        table.add_row(*(Text(cell, "bold" if chosen else "") for cell in cells), bar)
    if len(result.children) > rows:
        table.caption = Text(f"and {len(result.children) - rows:,} more", FAINT)
        table.caption_justify = "left"
    line = Text.assemble(("main line  ", FAINT), display.main_line(result), no_wrap=True, overflow="ellipsis")
    return Panel(
        Group(table, line),
        box.ROUNDED,
        title=Text(title, "bold default"),
        title_align="left",
        subtitle=Text(display.effort(result)),
        subtitle_align="right",
        border_style=FAINT,
    )


def beside(console: Console, board: Text, panel: RenderableType) -> RenderableType:
    """The panel to the right of the board where there is room, else below it."""
    width = max(map(cell_len, board.plain.split("\n")))
    if width + 2 + _NARROWEST_PANEL > console.width:
        return Group(board, panel)
    pair = Table.grid(padding=(0, 2))
    pair.add_column(width=width, no_wrap=True)
    pair.add_column(width=min(console.width - width - 2, 60))
    pair.add_row(board, panel)
    return pair
