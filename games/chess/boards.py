"""A python-chess `Board` in, a `chess.Move` out, for standard chess and for its variants."""

from __future__ import annotations

from typing import Any

import chess

import mcts
from games.chess.history import FIFTY_MOVES
from games.chess.state import Chess

_REWARDS = {chess.WHITE: (1.0, 0.0), chess.BLACK: (0.0, 1.0), None: (0.5, 0.5)}


class BoardGame:
    """Any python-chess board as a plain game, whose actions are `chess.Move` objects. White is player 0."""

    reward_range = (0.0, 1.0)
    seat_names = ("White", "Black")

    def __init__(self, board: chess.Board) -> None:
        self.board = board.copy()

    def player(self) -> int:
        return int(self.board.turn == chess.BLACK)

    def legal_actions(self) -> list[chess.Move]:
        return list(self.board.generate_legal_moves())

    def copy(self) -> BoardGame:
        return BoardGame(self.board)

    def apply(self, action: chess.Move) -> None:
        self.board.push(action)

    def rewards(self) -> tuple[float, float] | None:
        if outcome := self.board.outcome():
            return _REWARDS[outcome.winner]
        return _REWARDS[None] if self.board.is_fifty_moves() or self.board.is_repetition() else None

    def format_action(self, action: chess.Move) -> str:
        return self.board.san(action)

    def parse_action(self, text: str) -> chess.Move:
        return self.board.parse_san(text)

    def __str__(self) -> str:
        return str(self.board)

    def __repr__(self) -> str:
        return f"BoardGame({self.board!r})"


def best_move(
    board: chess.Board,
    simulations: int | None = None,
    seconds: float | None = None,
    *,
    agent: mcts.Agent | None = None,
    **settings: Any,
) -> chess.Move:
    """The move to play on `board`, which is left as it is.

    `settings` are those of a new `Agent`. Pass your own `agent` instead to keep its tree between moves.
    """
    if agent is not None and settings:
        raise ValueError(f"give {', '.join(settings)} to the Agent, or leave the agent out")
    if not any(board.generate_legal_moves()):
        raise ValueError("the game is over, so there is no move to search for")
    agent = agent or mcts.Agent(**settings)
    if board.is_fifty_moves() or board.is_repetition():  # a draw that nobody has claimed
        board = board.copy(stack=False)
        board.halfmove_clock = 0 if board.halfmove_clock >= FIFTY_MOVES else board.halfmove_clock
    if board.is_insufficient_material():  # no move matters
        return next(board.generate_legal_moves())
    if board.uci_variant != "chess" or board.chess960:
        return agent.search(BoardGame(board), simulations, seconds).action
    state = Chess.from_board(board)
    return state.to_move(agent.search(state, simulations, seconds).action)
