"""What the leaf search keeps from one leaf to the next: its results by position, and which quiet moves work.

All of it lies in one array of 16-bit integers, the game's workspace. Zeros are an empty memo.
"""

from typing import Any

from games.chess.attacks import ALL
from games.chess.board import Board

AT_LEAST, AT_MOST, EXACTLY = 1, 2, 3
"""What a stored score says of the true one."""

_RESULTS = 1 << 17
_CHECK, _MOVE, _SCORE, _DEPTH_AND_BOUND = range(4)
_BY_SQUARES = 4 * _RESULTS  # [side, origin and target]
_AS_SEQUEL = _BY_SQUARES + 2 * 4096  # [side, plies between, the earlier arrival, the arrival]
_ARRIVALS = 7 * 64
SIZE = _AS_SEQUEL + 4 * _ARRIVALS * _ARRIVALS
_MOST_MERIT = 16_384


def position_key(board: Board) -> int:
    """63 bits. A board is seen from the side to move, so a position and its colour-swapped twin share one."""
    occupied = _stirred(_stirred(board.us) ^ board.them)
    pawns_and_kings = _stirred(_stirred(board.pawns ^ board.en_passant) ^ board.kings ^ board.castling)
    sliders = _stirred(_stirred(board.diagonal) ^ board.straight)
    return _stirred(occupied + 3 * pawns_and_kings + 5 * sliders & ALL) >> 1


def _stirred(bits: int) -> int:
    bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15 & ALL
    return bits ^ bits >> 33


def look_up(memo: Any, key: int) -> tuple[int, int, int, int]:
    """A position's best move, score, depth and bound; zeros if it is unknown. Rarely, those of another."""
    at = 4 * (key & _RESULTS - 1)
    if memo[at + _CHECK] != key >> 48:
        return 0, 0, 0, 0
    depth_and_bound = int(memo[at + _DEPTH_AND_BOUND])
    return int(memo[at + _MOVE]), int(memo[at + _SCORE]), depth_and_bound >> 2, depth_and_bound & 3


def store(memo: Any, key: int, move: int, score: int, depth: int, bound: int) -> None:
    at = 4 * (key & _RESULTS - 1)
    memo[at + _CHECK], memo[at + _MOVE], memo[at + _SCORE] = key >> 48, move, score
    memo[at + _DEPTH_AND_BOUND] = depth << 2 | bound


def arrival(piece: int, move: int) -> int:
    """A move as its piece and target. 0 stands for none."""
    return piece * 64 + (move >> 6 & 63)


def merit_rows(side: int, their_arrival: int, our_arrival: int) -> tuple[int, int, int]:
    """Where the merits of a side's moves start: by their squares, and as sequels to the last two moves."""
    return (
        _BY_SQUARES + side * 4096,
        _AS_SEQUEL + (2 * side * _ARRIVALS + their_arrival) * _ARRIVALS,
        _AS_SEQUEL + ((2 * side + 1) * _ARRIVALS + our_arrival) * _ARRIVALS,
    )


def _places(rows: tuple[int, int, int], piece: int, move: int) -> tuple[int, int, int]:
    return rows[0] + (move & 4095), rows[1] + arrival(piece, move), rows[2] + arrival(piece, move)


def merit(memo: Any, rows: tuple[int, int, int], piece: int, move: int) -> int:
    """How often a quiet move has refuted others of late, within three times `_MOST_MERIT` of zero."""
    by_squares, as_reply, as_follow_up = _places(rows, piece, move)
    return int(memo[by_squares]) + int(memo[as_reply]) + int(memo[as_follow_up])


def credit(memo: Any, rows: tuple[int, int, int], piece: int, move: int, amount: int) -> None:
    """Move a merit towards its limit, on the side of `amount`."""
    for at in _places(rows, piece, move):
        memo[at] += amount - int(memo[at]) * abs(amount) // _MOST_MERIT
