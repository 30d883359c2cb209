"""Opening books: PGN, or lines that each hold an EPD, a FEN or moves."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import chess

from games.chess.records import RESULTS, Line, position_text, push_move, read_games
from mcts.catalog.loading import blamed_on
from mcts.tournament.books import book_lines, moves_of
from mcts.tournament.openings import Opening

_COUNTERS = re.compile(r"(\d+)(?:\s+(\d+))?(?![^\s;])")


def read_book(path: Path | str) -> list[Opening]:
    """Every opening is legal and leaves a game to play, or the error says which is not."""
    openings = []
    for where, (opening, board) in read_games(path) if _is_pgn(path) else _read_lines(path):
        if board.is_game_over() or _passes_a_draw(board):
            raise ValueError(f"{where}: the game is already over")
        openings.append(opening)
    return openings


def _passes_a_draw(board: chess.Board) -> bool:
    """Whether the fifty-move rule or a repetition ends the game at any point. It takes the moves back."""
    while not (board.halfmove_clock >= 100 or board.is_repetition()):
        if not board.move_stack:
            return False
        board.pop()
    return True


def _is_pgn(path: Path | str) -> bool:
    return Path(path).suffix.lower() == ".pgn" or next(book_lines(path), ("", ""))[1].startswith("[")


def _read_lines(path: Path | str) -> Iterator[tuple[str, Line]]:
    for where, text in book_lines(path):
        with blamed_on(where):
            line = _read_position(text) if "/" in text.split()[0] else _read_moves(text)
        yield where, line


def _read_position(text: str) -> Line:
    """Files named .epd often hold FENs, so the counters are taken from wherever they are."""
    *fields, rest = (*text.replace(";", " ;", 1).split(maxsplit=4), "")[:5]
    if len(fields) < 4 or not fields[3]:
        raise ValueError("a position needs four fields: pieces, side to move, castling and en passant")
    if counters := _COUNTERS.match(rest):
        clock, number = counters[1], counters[2] or "1"
    else:
        clock, number = _operation(rest, "hmvc") or "0", _operation(rest, "fmvn") or "1"
    board = chess.Board(" ".join([*fields, clock, number]))
    return Line((position_text(board), ()), board)


def _operation(operations: str, name: str) -> str | None:
    match = re.search(rf"(?:^|;)\s*{name}\s+(\d+)", re.sub(r'"[^"]*"', "", operations))
    return match and match[1]


def _read_moves(text: str) -> Line:
    board = chess.Board()
    moves = tuple(push_move(board, move) for move in moves_of(text) if move not in RESULTS)
    return Line((None, moves), board)
