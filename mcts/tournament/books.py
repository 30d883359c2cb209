"""Opening books that any game can use: one line of moves an opening."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcts.catalog.loading import blamed_on
from mcts.notation import split_moves
from mcts.tournament.openings import Opening, replay

MOST_BOOK_BYTES = 64 * 2**20


def read_book(state: Any, path: Path) -> list[Opening]:
    """The openings in a file, read by the game itself if it has `read_book`."""
    if hasattr(state, "read_book"):
        openings = [(position, tuple(moves)) for position, moves in state.read_book(path)]
    else:
        openings = []
        for where, line in book_lines(path):
            moves = moves_of(line)
            with blamed_on(where):
                if replay(state, moves).rewards() is not None:
                    raise ValueError("the game is already over")
            openings.append((None, moves))
    if not openings:
        raise ValueError(f"{path} holds no openings")
    return openings


def book_text(path: Path | str) -> str:
    """Moves are ASCII, so a comment in another encoding does no harm."""
    if Path(path).stat().st_size > MOST_BOOK_BYTES:
        raise ValueError(f"{path} is larger than {MOST_BOOK_BYTES // 2**20} MB, the most that is read")
    text = Path(path).read_text(encoding="utf-8", errors="replace")
    if "\0" in text[:4]:
        raise ValueError(f"{path} is UTF-16 or not text at all: save it as UTF-8")
    # Files joined end to end keep their byte-order marks; DOS ends a file with Ctrl-Z.
    return re.sub("[\ufeff\u200b\x1a]", "", text)


def book_lines(path: Path | str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank or a comment, after words that say where it is."""
    for number, line in enumerate(map(str.strip, book_text(path).split("\n")), 1):
        if line and not line.startswith("#"):
            yield f"{path}, line {number}", line


def moves_of(line: str) -> tuple[str, ...]:
    """A move with spaces in it stands in double quotes. A comment may close the line."""
    parts = re.split(r"\s#\s", line)[0].split('"')
    return tuple(
        move for index, part in enumerate(parts) for move in ([part] if index % 2 else split_moves(part))
    )
