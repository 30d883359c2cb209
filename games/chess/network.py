"""A small network that corrects the linear evaluation.

Each side's view of the board (768 inputs: a piece on a square) goes through the same layer of `HIDDEN` units,
clipped to 0..1 and squared. The output weights are tapered like all the others.
"""

import numpy as np

from games.chess.attacks import PAWN
from games.chess.board import Board, mirror, piece_on, turned
from games.chess.weights import paired, stored, tapered
from mcts import lowest_bit, scratch

INPUTS = 768
HIDDEN = 32
ONE = 128
"""A hidden unit's 1.0, in integers."""
LARGEST_WEIGHT = 3.5
"""With this, the sum over 32 men and the bias stays within a lane."""

# Four units share an integer, 16 bits each, so that one addition serves four. Zero is the middle of 15 bits.
_WORDS = HIDDEN // 4
_BOTH_VIEWS = 2 * _WORDS
_ZERO = 2**14
_LANES = 2 ** np.arange(0, 64, 16, dtype=np.int64)
_FIRST_LAYER = (stored("hidden", np.zeros((INPUTS, HIDDEN), np.int16)).reshape(-1, 4) @ _LANES).tolist()
_BIASES = ((stored("biases", np.zeros(HIDDEN, np.int16)) + _ZERO).reshape(-1, 4) @ _LANES).tolist()
_OUTPUT = paired(stored("output", np.zeros((2 * HIDDEN, 2))).tolist())


def inputs(board: Board, square: int) -> tuple[int, int]:
    """The input that the man on a square sets in our view, and in theirs."""
    kind, is_theirs = piece_on(board, square) - PAWN, board.them >> square & 1
    return (
        64 * (kind + 6 * is_theirs) + (square ^ mirror(board)),
        64 * (kind + 6 - 6 * is_theirs) + (square ^ 56 ^ mirror(turned(board))),
    )


def correction(board: Board, phase: int) -> int:
    """Centipawns for the side to move."""
    sums = scratch(_BOTH_VIEWS)
    for word in range(_WORDS):
        sums[word] = sums[_WORDS + word] = _BIASES[word]
    men = board.us | board.them
    while men:
        ours, theirs = inputs(board, lowest_bit(men) & 63)
        men &= men - 1
        # The compiler can then see that no index is out of range.
        ours, theirs = min(ours & 1023, INPUTS - 1), min(theirs & 1023, INPUTS - 1)
        for word in range(_WORDS):
            sums[word] += _FIRST_LAYER[_WORDS * ours + word]
            sums[_WORDS + word] += _FIRST_LAYER[_WORDS * theirs + word]
    total = 0
    for word in range(_BOTH_VIEWS):
        for lane in range(4):
            unit = min(max((int(sums[word]) >> 16 * lane & 0xFFFF) - _ZERO, 0), ONE)
            total += unit * unit * _OUTPUT[4 * word + lane]
    return (tapered(total, phase) + ONE * ONE // 2) // (ONE * ONE)
