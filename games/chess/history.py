"""Repetition. The history is the moves since the last one that cannot be undone, packed into integers.

That keeps a state free of arrays, so that it is cheap to copy, hashable and exact. Each word holds up to five
moves, newest lowest, seen from White's side; the first word is the newest. Zero ends the history.
"""

from typing import Any

from games.chess.board import OTHER_SIDE, Board, relocated, turned
from games.chess.memo import position_key

History = tuple[int, ...]

FIFTY_MOVES = 100
"""The plies without a capture or a pawn move that end the game."""
NO_HISTORY: History = (0,) * (FIFTY_MOVES // 5)


def remembered(history: History, move: int) -> History:
    if history[0] >> 48:
        return (move,) + history[:-1]  # noqa: RUF005 (the compiler has no star in a tuple)
    return (history[0] * 4096 + move,) + history[1:]  # noqa: RUF005


def may_repeat(history: History, vacated: int) -> bool:
    """A position can have been here before only if the last two moves returned to squares that were left."""
    before_last = history[0] >> 12 or history[1]
    return vacated >> (history[0] >> 6 & 63) & vacated >> (before_last >> 6 & 63) & 1 != 0


def has_occurred(board: Board, turn: int, history: History, at_least: int) -> bool:
    """Whether this position has been on the board `at_least` times before."""
    changed, matches = 0, 0
    for word in history:
        if not word:
            break
        # Most of the time not even the same squares were occupied, which is far cheaper to see.
        for shift in range(0, 60, 12):
            move = word >> shift & 4095
            changed ^= 1 << (move & 63) ^ 1 << (move >> 6)
            matches += int(changed == 0) & int(move != 0)
    return matches >= at_least and _count_by_undoing(board, turn, history) >= at_least


def _undone(board: Board, mover: int, word: int) -> Board:
    """The board before `mover` made the newest move of `word`."""
    move = word & 4095 ^ mover * OTHER_SIDE
    return relocated(turned(board), move >> 6, move & 63)


def _count_by_undoing(board: Board, turn: int, history: History) -> int:
    earlier, mover, count = board, turn, 0
    for word in history:
        while word:
            mover ^= 1
            earlier, word = _undone(earlier, mover, word), word >> 12
            count += int(mover == turn and earlier[:7] == board[:7])
    return count


def list_earlier_keys(board: Board, turn: int, history: History, keys: Any, end: int) -> int:
    """Write the keys of the earlier positions into `keys`, backwards from `end`, and return their number."""
    count = 0
    for word in history:
        while word:
            count += 1
            board, word = _undone(board, (turn ^ count) & 1, word), word >> 12
            keys[end - count] = position_key(board)
    return count
