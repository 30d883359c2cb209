"""Squares and what each piece attacks. A bitboard has bit 0 for a1, bit 7 for h1 and bit 63 for h8."""

from collections.abc import Iterable

from mcts import highest_bit

ALL = 0xFFFFFFFFFFFFFFFF
FILE_A = 0x0101010101010101
FILE_H = FILE_A << 7
RANK_1 = 0xFF
RANK_3 = RANK_1 << 16
RANK_8 = RANK_1 << 56
DARK_SQUARES = 0xAA55AA55AA55AA55

# The same numbers as python-chess uses.
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(1, 7)


def _reach(square: int, steps: Iterable[tuple[int, int]], longest: int) -> int:
    bits = 0
    for right, up in steps:
        for length in range(1, longest + 1):
            file, rank = square % 8 + right * length, square // 8 + up * length
            if 0 <= file < 8 and 0 <= rank < 8:
                bits |= 1 << (8 * rank + file)
    return bits


_LINES = ((1, 0), (0, 1), (1, 1), (-1, 1))  # rank, file and the two diagonals, each towards h8
_STEPS = _LINES + tuple((-right, -up) for right, up in _LINES)
_JUMPS = [(right, up) for right in range(-2, 3) for up in range(-2, 3) if abs(right * up) == 2]

KNIGHT_ATTACKS = [_reach(square, _JUMPS, 1) for square in range(64)]
KING_ATTACKS = [_reach(square, _STEPS, 1) for square in range(64)]
STRAIGHT_LINES = [_reach(square, _STEPS[0:2] + _STEPS[4:6], 7) for square in range(64)]
DIAGONAL_LINES = [_reach(square, _STEPS[2:4] + _STEPS[6:8], 7) for square in range(64)]
_RAYS = [_reach(square, [step], 7) for square in range(64) for step in _STEPS]


def _slide(square: int, line: int, occupied: int) -> int:
    """Obstruction difference: one subtraction spans the line between its two nearest blockers."""
    above = _RAYS[(square & 63) * 8 + line]
    below = _RAYS[(square & 63) * 8 + line + 4]
    blockers = occupied & above
    return (blockers ^ (blockers - (1 << highest_bit(occupied & below | 1)))) & (above | below)


def rook_attacks(square: int, occupied: int) -> int:
    return _slide(square, 0, occupied) | _slide(square, 1, occupied)


def bishop_attacks(square: int, occupied: int) -> int:
    return _slide(square, 2, occupied) | _slide(square, 3, occupied)


def piece_attacks(piece: int, square: int, occupied: int) -> int:
    """What a piece of the side that moves up the board attacks."""
    if piece == PAWN:
        return attacks_up(1 << square)
    if piece == KNIGHT:
        return KNIGHT_ATTACKS[square & 63]
    if piece == BISHOP:
        return bishop_attacks(square, occupied)
    if piece == ROOK:
        return rook_attacks(square, occupied)
    if piece == QUEEN:
        return bishop_attacks(square, occupied) | rook_attacks(square, occupied)
    return KING_ATTACKS[square & 63]


def beside(bits: int) -> int:
    """The squares to the left and right."""
    return (bits & ~FILE_A) >> 1 | (bits & ~FILE_H) << 1


def attacks_up(pawns: int) -> int:
    return beside(pawns) << 8 & ALL


def attacks_down(pawns: int) -> int:
    return beside(pawns) >> 8


def between(first: int, second: int) -> int:
    """The squares strictly between two that share a line, else none."""
    ends = 1 << first | 1 << second
    if STRAIGHT_LINES[first & 63] & ends:
        return rook_attacks(first, ends) & rook_attacks(second, ends)
    if DIAGONAL_LINES[first & 63] & ends:
        return bishop_attacks(first, ends) & bishop_attacks(second, ends)
    return 0


def distance(first: int, second: int) -> int:
    """How many king's steps apart two squares are."""
    return max(abs((first & 7) - (second & 7)), abs((first >> 3) - (second >> 3)))


def upside_down(bits: int) -> int:
    """Rank 1 and rank 8 change places, and so on. The compiler turns this into one byte swap."""
    bits = bits >> 8 & 0x00FF00FF00FF00FF | (bits & 0x00FF00FF00FF00FF) << 8
    bits = bits >> 16 & 0x0000FFFF0000FFFF | (bits & 0x0000FFFF0000FFFF) << 16
    return bits >> 32 | (bits & 0xFFFFFFFF) << 32
