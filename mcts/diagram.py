"""A board as plain data. A game's `diagram(viewer)` returns one, and the terminal chooses the colours.

A game need not remember its last move: the terminal marks the cells that differ from the board before.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Cell(NamedTuple):
    """One square of a board."""

    text: str = "."
    """What stands there, readable without colour: "X", "n", "." for nothing."""
    owner: int | None = None
    """The player in whose colour it is drawn."""
    symbol: str | None = None
    """Drawn in place of `text` where there is colour, such as "♞" for either side's knight."""
    mark: Literal["win", "danger"] | None = None
    """Part of the winning line, or under threat like a king in check."""


class Diagram(NamedTuple):
    """A grid of cells with coordinates, and lines of text below it. Either part may be empty."""

    rows: Sequence[Sequence[Cell]] = ()
    """Top row first, as the viewer sees it."""
    row_labels: Sequence[str] = ()
    column_labels: Sequence[str] = ()
    look: Literal["grid", "checkered", "rack", "hexagonal"] = "grid"
    """Ruled squares, a chessboard, discs in a rack, or black and white stones on rows that slant."""
    notes: Sequence[str | Sequence[Cell]] = ()
    """Scores, a hand of cards, "Check". A line given as cells is drawn in their owners' colours."""

    def turned(self) -> Diagram:
        """The board from the other side of the table."""
        return self._replace(
            rows=[row[::-1] for row in self.rows[::-1]],
            row_labels=self.row_labels[::-1],
            column_labels=self.column_labels[::-1],
        )

    def __str__(self) -> str:
        """The board without colour, so that a game's `__str__` can be `str(self.diagram())`."""
        texts = [[cell.text for cell in row] for row in self.rows]
        labels = list(self.row_labels) or [""] * len(texts)
        if self.column_labels:
            texts.append(list(self.column_labels))
            labels.append("")
        width = max((len(text) for row in texts for text in row), default=0)
        margin = max(map(len, self.row_labels), default=-1) + 1
        slant = (width + 1) // 2 if self.look == "hexagonal" else 0
        lines = [
            " " * slant * index + f"{label and label + ' ':>{margin}}" + " ".join(t.ljust(width) for t in row)
            for index, (label, row) in enumerate(zip(labels, texts, strict=True))
        ]
        lines += [note if isinstance(note, str) else " ".join(c.text for c in note) for note in self.notes]
        return "\n".join(line.rstrip() for line in lines)
