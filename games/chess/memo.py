"""What the leaf search keeps from one leaf to the next.

That is its results by position, which quiet moves work, and where the evaluation errs.
All of it lies in one array of 16-bit integers, the game's workspace. Zeros are an empty memo.
"""

from typing import Any

from games.chess.attacks import ALL
from games.chess.board import Board
from mcts import prefetch

AT_LEAST, AT_MOST, EXACTLY = 1, 2, 3
"""What a stored score says of the true one."""

UNSEEN = -32_768
"""The evaluation of a position that is not in the table."""

_BUCKETS, _WAYS = 1 << 16, 3
# A bucket fills half a cache line: each of these fields, for each of its ways.
_CHECK, _MOVE, _SCORE, _EVALUATION, _FACTS = range(0, 5 * _WAYS, _WAYS)
_WORTH = 256  # the facts are `worth * _WORTH + depth * 4 + bound`; the way of least worth is replaced
_BY_SQUARES = 16 * _BUCKETS  # [side, origin and target]
_AS_SEQUEL = _BY_SQUARES + 2 * 4096  # [side, plies between, the earlier arrival, the arrival]
_ARRIVALS = 7 * 64
_ERRORS = _AS_SEQUEL + 4 * _ARRIVALS * _ARRIVALS  # [kind of likeness, its hash]
_LIKENESSES = 1 << 13
SIZE = _ERRORS + 3 * _LIKENESSES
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


def _bucket(key: int) -> int:
    return 16 * (key & _BUCKETS - 1)


def expect(memo: Any, key: int) -> None:
    """Say that a position is looked up soon."""
    prefetch(memo, _bucket(key))


def _way_of(memo: Any, key: int) -> int:
    """Where a position is stored, or -1. Rarely, where another is."""
    found = -1
    for way in range(_WAYS):
        at = _bucket(key) + way
        found = at if memo[at + _CHECK] == (key >> 47) - 32_768 else found
    return found


def look_up(memo: Any, key: int) -> tuple[int, int, int, int, int]:
    """A position's best move, score, depth, bound and evaluation."""
    at = _way_of(memo, key)
    if at < 0:
        return 0, 0, 0, 0, UNSEEN
    facts = int(memo[at + _FACTS]) % _WORTH
    return int(memo[at + _MOVE]), int(memo[at + _SCORE]), facts >> 2, facts & 3, int(memo[at + _EVALUATION])


def store(memo: Any, key: int, move: int, score: int, depth: int, bound: int, evaluation: int) -> None:
    """A deep result is worth more, but loses worth with each newcomer to its bucket."""
    at = _way_of(memo, key)
    if at < 0:
        least = 1 << 20
        for way in range(_WAYS):
            facts = int(memo[_bucket(key) + way + _FACTS])
            memo[_bucket(key) + way + _FACTS] = facts - _WORTH * int(facts >= _WORTH)
            least = min(least, facts * 4 + way)
        at = _bucket(key) + (least & 3)
    memo[at + _CHECK], memo[at + _MOVE], memo[at + _SCORE] = (key >> 47) - 32_768, move, score
    memo[at + _EVALUATION], memo[at + _FACTS] = (
        evaluation,
        min(2 + 3 * depth, 127) * _WORTH + depth * 4 + bound,
    )


def _likenesses(board: Board) -> tuple[int, int, int]:
    """Where the errors of boards with the same pawns, or the same other men of one side, are kept."""
    pawns = _stirred(board.pawns & board.us) ^ board.pawns
    ours, theirs = board.us & ~board.pawns, board.them & ~board.pawns
    return (
        _ERRORS + (_stirred(pawns) >> 51),
        _ERRORS + _LIKENESSES + (_stirred(ours) >> 51),
        _ERRORS + 2 * _LIKENESSES + (_stirred(theirs) >> 51),
    )


def usual_error(memo: Any, board: Board) -> int:
    """By how many centipawns searches of like boards have lately exceeded their evaluation."""
    by_pawns, by_ours, by_theirs = _likenesses(board)
    return (int(memo[by_pawns]) + int(memo[by_ours]) + int(memo[by_theirs])) * 40 >> 13


def note_error(memo: Any, board: Board, error: int, depth: int) -> None:
    for at in _likenesses(board):
        _nudge(memo, at, max(min(2 * error * depth, 4096), -4096))


def _nudge(memo: Any, at: int, amount: int) -> None:
    """Move an item towards `_MOST_MERIT`, on the side of `amount`."""
    memo[at] += amount - int(memo[at]) * abs(amount) // _MOST_MERIT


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
    for at in _places(rows, piece, move):
        _nudge(memo, at, amount)
