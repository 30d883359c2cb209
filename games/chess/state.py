"""The game of chess, as the search and the commands see it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import chess
import numpy as np

import mcts
from games.chess import memo as memos
from games.chess import notation
from games.chess.board import OTHER_SIDE, Board, after, insufficient_material
from games.chess.engine import leaf_reward, weigh_moves
from games.chess.history import FIFTY_MOVES, NO_HISTORY, has_occurred, may_repeat, remembered
from games.chess.mates import mate_in_one
from games.chess.moves import MOST_MOVES, has_move, list_legal, random_move
from games.chess.tree_policy import ChessPUCT
from mcts.diagram import Diagram


class _ChessFields(NamedTuple):
    board: Board = notation.to_bitboards(chess.Board())
    ply: int = 0
    """Half-moves since White's first move; Black moves when it is odd."""
    clock: int = 0
    """Half-moves since the last capture or pawn move."""
    history: tuple[int, ...] = NO_HISTORY
    vacated: mcts.Bits = 0
    """The squares that the moves of the history started from."""


@mcts.compiled
class Chess(_ChessFields):
    """Standard chess. `Chess()` is the starting position, and White is player 0."""

    __slots__ = ()
    reward_range = (0.0, 1.0)
    search_defaults = {"policy": ChessPUCT(), "minimax": 0.5}  # noqa: RUF012
    workspace = (memos.SIZE, np.int16)
    seat_names = ("White", "Black")
    record_suffix = ".pgn"

    def player(self) -> int:
        return self.ply & 1

    def legal_actions(self) -> Iterator[int]:
        moves = mcts.scratch(MOST_MOVES)
        for index in range(list_legal(self.board, moves)):
            yield int(moves[index])

    def random_action(self, draw: int) -> int:
        return random_move(self.board, draw)

    def play(self, action: int) -> Chess:
        old, new = self.board, after(self.board, action)
        if (old.pawns >> (action & 63) | old.them >> (action >> 6 & 63)) & 1:
            return Chess(new, self.ply + 1, 0, NO_HISTORY)
        if old.en_passant or mcts.bit_count(old.castling) != mcts.bit_count(new.castling):
            return Chess(new, self.ply + 1, self.clock + 1, NO_HISTORY)
        move = (action ^ OTHER_SIDE * self.player()) & 4095
        return Chess(
            new, self.ply + 1, self.clock + 1, remembered(self.history, move), self.vacated | 1 << (move & 63)
        )

    def rewards(self) -> tuple[float, float] | None:
        if not has_move(self.board):
            white = float(self.player()) if self.board.checkers else 0.5
            return (white, 1.0 - white)
        if self.clock >= FIFTY_MOVES or insufficient_material(self.board) or self.has_occurred(2):
            return (0.5, 0.5)
        return None

    def winning_action(self) -> int | None:
        return move if (move := mate_in_one(self.board)) else None

    def evaluate(self, means: mcts.Means | None = None) -> tuple[float, float]:
        # Whoever could do better than repeat this position would have done so the first time.
        reward = 0.5 if self.has_occurred(1) else leaf_reward(self, means)
        return (1.0 - reward, reward) if self.player() else (reward, 1.0 - reward)

    def priors(self, means: mcts.Means | None = None) -> Iterator[tuple[int, float]]:
        moves, weights = mcts.scratch(MOST_MOVES), mcts.scratch(MOST_MOVES, np.float64)
        for index in range(weigh_moves(self, means, moves, weights)):
            yield int(moves[index]), float(weights[index])

    def has_occurred(self, times: int) -> bool:
        """Whether this position was on the board at least so many times before."""
        possible = (self.clock >= 4 * times) & may_repeat(self.history, self.vacated)
        return possible and has_occurred(self.board, self.player(), self.history, times)

    @classmethod
    def from_text(cls, text: str) -> Chess:
        """The position of a FEN or an EPD line."""
        return cls.from_board(notation.read_position(text))

    @classmethod
    def from_board(cls, board: chess.Board) -> Chess:
        """The position of a python-chess board, with the moves that count towards a repetition."""
        start, recent = board.copy(stack=min(board.halfmove_clock, FIFTY_MOVES)), []
        while start.move_stack and start.peek():  # nothing repeats across a null move
            recent.append(start.pop())
        state = cls(notation.to_bitboards(start), start.ply(), start.halfmove_clock)
        for move in reversed(recent):
            state = state.play(state.parse_action(move.uci()))
        return state

    def to_board(self) -> chess.Board:
        """A python-chess board with this position and its counters, but no move stack."""
        position = notation.to_position(self.board, self.player())
        position.halfmove_clock, position.fullmove_number = self.clock, self.ply // 2 + 1
        return position

    def to_move(self, action: int) -> chess.Move:
        return notation.to_move(action, self.player())

    def parse_action(self, text: str) -> int:
        """Reads SAN and UCI."""
        return notation.to_action(notation.read_move(self.to_board(), text), self.player())

    def format_action(self, action: int) -> str:
        return self.to_board().san(self.to_move(action))

    def can_win(self, player: int) -> bool:
        """Whether a player has the material to mate: if not, the opponent's fallen flag is a draw."""
        return not self.to_board().has_insufficient_material(player == 0)

    def diagram(self, viewer: int = 0) -> Diagram:
        drawn = notation.draw(self.to_board(), self._notes())
        return drawn.turned() if viewer == 1 else drawn

    def _notes(self) -> list[str]:
        if not has_move(self.board):
            return ["Checkmate" if self.board.checkers else "Stalemate"]
        if insufficient_material(self.board):
            return ["Neither side can mate"]
        if self.clock >= FIFTY_MOVES:
            return ["Fifty moves without a capture or a pawn move"]
        if self.has_occurred(2):
            return ["The same position for the third time"]
        return ["Check"] if self.board.checkers else []

    def __str__(self) -> str:
        return str(self.diagram())

    def __repr__(self) -> str:
        return f"Chess.from_text({self.to_board().fen()!r})"

    @classmethod
    def read_book(cls, path: Path) -> Any:
        from games.chess import books

        return books.read_book(path)

    @classmethod
    def read_record(cls, path: Path) -> Any:
        from games.chess import records

        return records.read_record(path)

    @classmethod
    def write_record(cls, position: str | None, moves: Any, **details: Any) -> str:
        from games.chess import records

        return records.write_record(position, moves, **details)
