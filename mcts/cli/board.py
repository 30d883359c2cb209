"""Draws a state for one seat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from mcts.catalog.syntax import unknown
from mcts.cli.common import FAINT
from mcts.diagram import Cell, Diagram
from mcts.game import player_count, seen_by
from mcts.notation import prints_as_address

# Mid-tones of the 256-colour palette, which themes leave alone and which read on dark and on light.
_SEAT_COLOURS = ("color(167)", "color(32)", "color(71)", "color(134)", "color(172)", "color(37)")
_MARKS = {"win": "bold color(231) on color(28)", "danger": "bold color(231) on color(160)"}
_MOST_RULED_ROWS = 9


def seat_name(state: Any, seat: int) -> str:
    """What the game calls a seat."""
    names = getattr(state, "seat_names", ())
    return str(names[seat]) if seat < len(names) else f"Player {seat + 1}"


def seat_number(state: Any, text: str) -> int:
    """The seat that `text` names, by name or by number from 1."""
    names = [seat_name(state, seat).lower() for seat in range(player_count(state))]
    for seat, name in enumerate(names):
        if text.strip().lower() in (name, str(seat + 1)):
            return seat
    raise unknown("a seat of this game", text, names)


def hides_information(state: Any) -> bool:
    """Whether some seat may not see all of the state."""
    return hasattr(state, "determinize")


def draw(console: Console, state: Any, viewer: int, before: Any = None) -> Text:
    """What `viewer` may see of `state`, with what changed since `before` marked."""
    if not hasattr(state, "diagram"):
        return Text(_plain(state, viewer))
    diagram = state.diagram(viewer)
    colourful = console.color_system in ("256", "truecolor") and not console.no_color
    if not colourful or console.options.ascii_only:
        return Text(str(diagram))
    changed = _changed(before.diagram(viewer), diagram) if before is not None else set()
    return Text("\n").join([*_board_lines(diagram, changed), *map(_note, diagram.notes)])


def _plain(state: Any, viewer: int) -> str:
    if not hides_information(state):
        return _described(state)
    if callable(getattr(state, "view", None)):
        return str(state.view(viewer))
    return _described(seen_by(state, viewer, 0)) + "\n(What is hidden from you is shown dealt at random.)"


def _described(state: Any) -> str:
    if prints_as_address(state):
        return "\n".join(f"{name}: {value}" for name, value in getattr(state, "__dict__", {}).items())
    return str(state).rstrip("\n")


def _changed(old: Diagram, new: Diagram) -> set[tuple[int, int]]:
    return {
        (row, column)
        for row, (old_cells, new_cells) in enumerate(zip(old.rows, new.rows, strict=False))
        for column, (was, now) in enumerate(zip(old_cells, new_cells, strict=False))
        if (was.text, was.owner) != (now.text, now.owner)
    }


def _seat_colour(owner: int | None) -> str:
    return "" if owner is None else "bold " + _SEAT_COLOURS[owner % len(_SEAT_COLOURS)]


def _on_paper(cell: Cell, _parity: int, changed: bool) -> tuple[str, str]:
    symbol = cell.symbol or ("·" if cell.text == "." else cell.text)
    if cell.mark:
        return symbol, _MARKS[cell.mark]
    colour = _seat_colour(cell.owner) or (FAINT if cell.text == "." else "")
    return symbol, f"{colour or 'color(16)'} on color(229)" if changed else colour


def _on_chessboard(cell: Cell, parity: int, changed: bool) -> tuple[str, str]:
    square = (143, 101)[parity] if changed else (110, 67)[parity]
    square = {None: square, "danger": 167, "win": 71}[cell.mark]
    piece = 231 if cell.owner == 0 else 16
    return cell.symbol or (" " if cell.text == "." else cell.text), f"color({piece}) on color({square})"


def _in_rack(cell: Cell, _parity: int, changed: bool) -> tuple[str, str]:
    disc = 17 if cell.owner is None else (203, 220, 83, 231)[cell.owner % 4]
    rack = 22 if cell.mark else 69 if changed else 25
    return cell.symbol or "●", f"color({disc}) on color({rack})"


def _on_wood(cell: Cell, _parity: int, changed: bool) -> tuple[str, str]:
    stone = 58 if cell.owner is None else (16, 231, 124, 19)[cell.owner % 4]
    wood = 71 if cell.mark else 179 if changed else 137
    return cell.symbol or ("∘" if cell.text == "." else cell.text), f"color({stone}) on color({wood})"


_PAINTERS: dict[str, Callable[[Cell, int, bool], tuple[str, str]]] = {
    "grid": _on_paper,
    "hexagonal": _on_wood,
    "checkered": _on_chessboard,
    "rack": _in_rack,
}


def _board_lines(diagram: Diagram, changed: set[tuple[int, int]]) -> list[Text]:
    if not diagram.rows:
        return []
    paint = _PAINTERS[diagram.look]
    painted = [
        [paint(cell, (row + column) % 2, (row, column) in changed) for column, cell in enumerate(cells)]
        for row, cells in enumerate(diagram.rows)
    ]
    widest = max(map(cell_len, [*(symbol for row in painted for symbol, _ in row), *diagram.column_labels]))
    width = widest + (3 if diagram.look == "hexagonal" else 2)
    ruled = diagram.look == "grid" and len(painted) <= _MOST_RULED_ROWS
    gap = "│" if ruled else ""
    slant = width // 2 if diagram.look == "hexagonal" else 0
    margin = max(map(len, diagram.row_labels), default=0) + 1

    def line(indent: int, label: str, cells: Sequence[tuple[str, str]], between: str) -> Text:
        squares = [Text.assemble((symbol.center(width), style)) for symbol, style in cells]
        start = (" " * indent + label.rjust(margin) + " ", FAINT)
        return Text.assemble(start, Text.assemble((between, FAINT)).join(squares))

    lines = []
    for row, cells in enumerate(painted):
        if ruled and row:
            lines.append(line(0, "", [("─" * width, FAINT)] * len(cells), "┼"))
        lines.append(line(slant * row, diagram.row_labels[row] if diagram.row_labels else "", cells, gap))
    if diagram.column_labels:
        labels = [(label, FAINT) for label in diagram.column_labels]
        lines.append(line(slant * len(painted), "", labels, " " * len(gap)))
        if slant:  # a slanting column is hard to follow from one end alone
            lines.insert(0, line(0, "", labels, gap)[slant:])
    return lines


def _note(note: str | Sequence[Cell]) -> Text:
    if isinstance(note, str):
        return Text(note)
    colours = {"danger": "bold color(167)", "win": "bold color(71)"}
    return Text(" ").join(
        Text(cell.symbol or cell.text, colours[cell.mark] if cell.mark else _seat_colour(cell.owner))
        for cell in note
    )
