"""The value network. Its first layer is kept up to date from move to move, not computed anew.

An input is a man on a square. Each side's view of the board, mirrored so that its king stands on the king's
side, goes through the same `HIDDEN` units, which are clipped to 0..1 and squared. So are the `TRAIT_UNITS`,
which see the counts of `traits.py`. The output weights are tapered between a middlegame and an endgame set.
"""

from typing import Any

import numpy as np

from games.chess.attacks import KING, PAWN
from games.chess.board import Board, is_castling, mirror, piece_on, pieces, their_king
from games.chess.traits import TRAITS, describe
from games.chess.weights import OPENING_PHASE, stored
from mcts import lowest_bit, scratch

INPUTS = 768
HIDDEN = 128
UNITS = 2 * HIDDEN
TRAIT_UNITS = 32
ONE = 255
"""A hidden unit's 1.0, in integers."""
TRAIT_SHIFT = 2
"""The sums over traits have this many more bits."""
LARGEST_HIDDEN_WEIGHT = 3.5
"""With this, the sum over 32 men and the bias fits in 16 bits."""
OUTPUT_STEP = 2
"""The centipawns that one step of an output weight stands for."""
LARGEST_OUTPUT_WEIGHT = 127
"""In steps. With this, a unit times its weight fits in 16 bits, and the whole output in 32."""

NOBODY = INPUTS
"""An input with no weights."""
UNCHANGED = NOBODY | NOBODY << 10 | NOBODY << 20
UNKNOWN = 1 << 30
"""A change is three inputs of ten bits (a man lifted, one placed, one captured), or this."""

_ACROSS = 64 | 56  # XOR with this gives the same man as the other side sees him
_ALL_ACROSS = _ACROSS | _ACROSS << 10 | _ACROSS << 20
_SHARES = np.linspace(0, 1, OPENING_PHASE + 1)
# Without fitted weights the network is faint noise, which gives the first games of training their variety.
_NOISE = np.random.default_rng(0).integers(-9, 10, (INPUTS, HIDDEN), np.int16)
_FIRST_LAYER = np.pad(stored("hidden", _NOISE), ((0, 1024 - INPUTS), (0, 0)))
_BIASES = stored("biases", np.full(HIDDEN, 80, np.int16))
_TRAIT_LAYER = stored("traits", np.zeros((TRAITS, TRAIT_UNITS), np.int16))
_TRAIT_BIASES = stored("trait_biases", np.zeros(TRAIT_UNITS, np.int16))
_ENDS = stored("output", np.c_[_NOISE[:2], -_NOISE[:2], _NOISE[:2, :TRAIT_UNITS]])
_OUTPUT = np.rint(np.c_[_SHARES, 1 - _SHARES] @ _ENDS).astype(np.int16)


def _input(piece: int, is_theirs: int, square: int) -> int:
    return (piece - PAWN) * 128 + is_theirs * 64 + square


def list_inputs(board: Board, inputs: Any) -> int:
    """Write each man's input into `inputs`, and return their number."""
    count = 0
    for piece in range(PAWN, KING + 1):
        men = pieces(board, piece)
        while men:
            square = lowest_bit(men) & 63
            men &= men - 1
            inputs[count] = _input(piece, board.them >> square & 1, square)
            count += 1
    return count


def views(board: Board) -> tuple[int, int]:
    """XOR an input with the first for our view of it, and with the second for theirs."""
    return mirror(board), _ACROSS | 7 * int(their_king(board) & 7 < 4)


def change_by(board: Board, move: int) -> int:
    """What a move changes, in the inputs of the board that follows it."""
    origin, target = move & 63, move >> 6 & 63
    piece = piece_on(board, origin)
    if piece == KING and ((origin ^ target) & 4 or is_castling(board, move)):
        return UNKNOWN
    if piece == PAWN and board.en_passant >> target & 1:
        return UNKNOWN
    captured = _input(piece_on(board, target), 1, target) if board.them >> target & 1 else NOBODY
    change = _input(piece, 0, origin) | _input(move >> 12 or piece, 0, target) << 10 | captured << 20
    return (change ^ _ALL_ACROSS) & 0x3FFFFFFF


def _sum_anew(board: Board, sums: Any) -> None:
    inputs, (ours, theirs) = scratch(32), views(board)
    for unit in range(HIDDEN):
        sums[unit] = sums[HIDDEN + unit] = _BIASES[unit]
    for index in range(list_inputs(board, inputs)):
        for unit in range(HIDDEN):
            sums[unit] += _FIRST_LAYER[(inputs[index] ^ ours) & 1023, unit]
            sums[HIDDEN + unit] += _FIRST_LAYER[(inputs[index] ^ theirs) & 1023, unit]


def sum_inputs(board: Board, change: int, before: Any, sums: Any) -> None:
    """Fill `sums`, of `UNITS` 16-bit items, from those of the board one change earlier."""
    if change == UNKNOWN:
        _sum_anew(board, sums)
        return
    for side in range(2):
        view = views(board)[side]
        lifted, placed, captured = (change ^ view) & 1023, (change >> 10 ^ view) & 1023, change >> 20 ^ view
        for unit in range(HIDDEN):
            sums[side * HIDDEN + unit] = (
                before[(1 - side) * HIDDEN + unit]
                - _FIRST_LAYER[lifted, unit]
                + _FIRST_LAYER[placed, unit]
                - _FIRST_LAYER[captured & 1023, unit]
            )


def _weigh_units(sums: Any, count: int, phase: int, first: int) -> int:
    total = np.int32(0)
    for unit in range(count):
        # The casts change no value. They let the compiler work on many units at once.
        activation = int(min(max(sums[unit], np.int16(0)), np.int16(ONE)))
        weight = int(_OUTPUT[phase, first + unit])
        total = np.int32(total + int(np.int16(activation * weight)) * activation)
    return int(total)


def _sum_traits(board: Board, sums: Any) -> None:
    traits = scratch(TRAITS, np.int16)
    describe(board, traits)
    for unit in range(TRAIT_UNITS):
        sums[unit] = _TRAIT_BIASES[unit]
    # In this order of loops, the compiler unrolls the innermost and works on all units at once.
    for first in range(0, TRAITS, 16):
        for unit in range(TRAIT_UNITS):
            total = sums[unit]
            for trait in range(16):
                total = np.int16(total + traits[first + trait] * _TRAIT_LAYER[first + trait, unit])
            sums[unit] = total
    for unit in range(TRAIT_UNITS):
        sums[unit] >>= TRAIT_SHIFT


def output(board: Board, sums: Any, phase: int) -> int:
    """Centipawns for the side to move."""
    trait_sums = scratch(TRAIT_UNITS, np.int16)
    _sum_traits(board, trait_sums)
    total = _weigh_units(sums, UNITS, phase, 0) + _weigh_units(trait_sums, TRAIT_UNITS, phase, UNITS)
    return (total * OUTPUT_STEP + ONE * ONE // 2) // (ONE * ONE)
