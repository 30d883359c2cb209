"""Reading and writing PGN."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import chess
import chess.pgn

from games.chess.notation import read_move, to_bitboards
from mcts.catalog.loading import blamed_on
from mcts.tournament.books import book_text
from mcts.tournament.openings import Opening

RESULTS = ("*", "1-0", "0-1", "1/2-1/2")

_COMMENTS = re.compile(r"(?P<tag>^[ \t]*\[.*)|\{[^{}]*\}|;.*|^[%#].*", re.MULTILINE)
_FIRST_MOVE = re.compile(r"1\.(?!\.)")
_SQUARE = re.compile(r"[a-z]\d|[A-H][1-8]\b|o-o")


def push_move(board: chess.Board, text: str) -> str:
    """Play a move given in SAN or UCI, and return its SAN."""
    with blamed_on(f"move {board.fullmove_number}{'.' if board.turn else '...'} {text}"):
        return board.san_and_push(read_move(board, text))


def position_text(board: chess.Board) -> str | None:
    """The FEN, or None for the usual start. Raises ValueError for a board that cannot be played from."""
    to_bitboards(board)
    return None if (fen := board.fen()) == chess.STARTING_FEN else fen


class Line(NamedTuple):
    """A game's main line, and the board at its end."""

    opening: Opening
    board: chess.Board


class _MainLine(chess.pgn.BaseVisitor[Line]):
    """Raises at a bad move, where the usual reader cuts the game short. Variations are skipped unread."""

    def begin_game(self) -> None:
        self._moves: list[str] = []

    def visit_board(self, board: chess.Board) -> None:
        if not board.move_stack:
            self._board, self._position = board, position_text(board)

    def begin_variation(self) -> chess.pgn.SkipType:
        return chess.pgn.SKIP

    def begin_parse_san(self, board: chess.Board, san: str) -> chess.pgn.SkipType:
        self._moves.append(push_move(board, san))
        return chess.pgn.SKIP

    def result(self) -> Line:
        return Line((self._position, tuple(self._moves)), self._board)


def read_games(path: Path | str) -> Iterator[tuple[str, Line]]:
    """Each game of a PGN file, after words that say where it is."""
    for number, (tags, moves) in enumerate(_split_games(path), 1):
        where = f"{path}, game {number}"
        with blamed_on(where):
            _check_movetext(moves)
            line = chess.pgn.read_game(io.StringIO(f"{tags}\n{moves} *"), Visitor=_MainLine)
        assert line
        yield where, line


def _split_games(path: Path | str) -> Iterator[tuple[str, str]]:
    """Each game's tags and moves. python-chess goes by blank lines alone, which people add and leave out."""
    text = _COMMENTS.sub(lambda match: match["tag"] or " ", book_text(path))
    tags: dict[str, str] = {}
    moves: list[str] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        tag = line.split()[0] if line.startswith("[") else None
        if tag in tags or (moves and (tag or moves[-1].endswith(RESULTS) or _FIRST_MOVE.match(line))):
            yield "\n".join(tags.values()), " ".join(moves)
            tags, moves = {}, []
        if tag:
            tags[tag] = line
        elif tags or moves or _SQUARE.search(line):  # else a title between games
            moves.append(line)
    if tags or moves:
        yield "\n".join(tags.values()), " ".join(moves)


def _check_movetext(moves: str) -> None:
    """python-chess skips what it does not know: it would read the German Sf3 as the pawn move f3."""
    if "{" in moves or moves.count("(") != moves.count(")"):
        raise ValueError("a comment or a variation is not closed")
    for word in re.split(r"[\s().$,!?]+", moves):
        if _SQUARE.search(word) and word != "Z0" and not chess.SAN_REGEX.match(word.rstrip("+#=-/")):
            raise ValueError(f"{word[:40]} is not a move in English algebraic notation")


def read_record(path: Path | str) -> Opening:
    """The starting position and the moves of a PGN file's first game."""
    for _, line in read_games(path):
        return line.opening
    raise ValueError(f"{path} holds no game")


def write_record(
    position: str | None,
    moves: Sequence[str],
    *,
    names: Sequence[str],
    rewards: Sequence[float] | None = None,
    tags: Mapping[str, str] | None = None,
    comment: str | None = None,
) -> str:
    """One game as PGN. `comment` follows its last move."""
    board = chess.Board(position or chess.STARTING_FEN)
    for text in moves:
        push_move(board, text)
    game = chess.pgn.Game.from_board(board)
    for tag, value in {"White": names[0], "Black": names[1], **(tags or {})}.items():
        game.headers[tag] = " ".join(value.split())
    lead = None if rewards is None else rewards[0] - rewards[1]
    game.headers["Result"] = "*" if lead is None else "1-0" if lead > 0 else "0-1" if lead < 0 else "1/2-1/2"
    if comment:
        game.end().comments.append(" ".join(comment.split()))
    return game.accept(chess.pgn.StringExporter()) + "\n"
