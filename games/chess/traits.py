"""Counts that describe a board to the network: what it would take far more games to learn from squares."""

from typing import Any

from games.chess.attacks import (
    ALL,
    BISHOP,
    DARK_SQUARES,
    FILE_A,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    RANK_3,
    ROOK,
    attacks_down,
    attacks_up,
    beside,
    bishop_attacks,
    distance,
    rook_attacks,
    upside_down,
)
from games.chess.board import Board, our_king, pieces, their_king, turned
from games.chess.coverage import Coverage, from_across, king_zone, our_coverage, outranked
from mcts import bit_count, lowest_bit

TRAITS = 96
"""Half of them are the mover's, and half the other side's."""

_ADVANCE = [0, 0, 0, 1, 2, 4, 6, 0]  # how much a passed pawn counts, by its rank
_MOST_RUNNING = 16  # more would win no more surely, and could overflow the network's sums
_FAR_HALF, _FAR_QUEEN_SIDE, _FROM_RANK_4 = 0xFFFFFFFF00000000, 0x0F0F0F0F00000000, 0xFFFFFFFFFF000000


def _and_below(bits: int) -> int:
    bits |= bits >> 8
    bits |= bits >> 16
    return bits | bits >> 32


def _files(bits: int) -> int:
    return _and_below(upside_down(_and_below(bits)))


def passing_squares(board: Board) -> int:
    """Where a pawn of ours has no enemy pawn ahead on its own or the next file."""
    stoppers = board.pawns & board.them
    return ALL ^ _and_below((stoppers | beside(stoppers)) >> 8)


def _siege(board: Board, ours: Coverage, theirs: Coverage) -> tuple[int, ...]:
    """Our attack on their king."""
    occupied, king = board.us | board.them, their_king(board)
    weak = ours.once & ~theirs.twice & (~theirs.once | KING_ATTACKS[king] | theirs.by_queen)
    safe = ~board.us & (~theirs.once | weak & ours.twice)
    diagonal, straight = bishop_attacks(king, occupied) & safe, rook_attacks(king, occupied) & safe
    wing = _FAR_QUEEN_SIDE << (king & 4)
    return (
        ours.besiegers,
        int(ours.by_queen != 0),
        bit_count(KING_ATTACKS[king] & weak),
        bit_count(KING_ATTACKS[king] & ~(board.them | ours.once)),  # flights
        bit_count(king_zone(board) & ours.once),
        bit_count(king_zone(board) & ours.twice & ~theirs.by_pawn),
        bit_count(wing & ours.once) + bit_count(wing & ours.twice) - bit_count(wing & theirs.twice),
        int(KNIGHT_ATTACKS[king] & safe & ours.by_knight != 0),  # safe checks
        int(diagonal & ours.by_bishop != 0),
        int(straight & ours.by_rook != 0),
        int((diagonal | straight) & ours.by_queen != 0),
    )


def _threats(board: Board, ours: Coverage, theirs: Coverage) -> tuple[int, ...]:
    empty, officers = ALL ^ (board.us | board.them), board.them & ~(board.pawns | board.kings)
    won = ours.once & ~theirs.by_pawn & (~theirs.once | ours.twice & ~theirs.twice)
    pushed = (board.pawns & board.us) << 8 & empty
    pushed = (pushed | (pushed & RANK_3) << 8 & empty) & ~theirs.by_pawn & (ours.once | ~theirs.once)
    by_lesser_officer = ours.by_knight | ours.by_bishop | ours.by_rook
    return (
        bit_count(officers & ours.by_pawn),
        bit_count(officers & outranked(board, ours)),
        bit_count(officers & won),
        bit_count(officers & attacks_up(pushed)),
        bit_count(officers & ~board.straight & by_lesser_officer & ~theirs.by_pawn),
        bit_count(board.pawns & board.them & won),
        bit_count(_FAR_HALF & won),
    )


def _structure(board: Board) -> tuple[int, ...]:
    """Our pawns, and how our pieces suit them."""
    ours, theirs = board.pawns & board.us, board.pawns & board.them
    rooks, bishops = pieces(board, ROOK) & board.us, pieces(board, BISHOP) & board.us
    dark, light = int(bishops & DARK_SQUARES != 0), int(bishops & ~DARK_SQUARES != 0)
    on_dark = bit_count(pieces(board, BISHOP) & DARK_SQUARES)
    by_king = 1 << our_king(board) | beside(1 << our_king(board))
    return (
        bit_count(ours),
        bit_count(ours & _and_below(ours >> 8)),  # doubled
        bit_count(ours & ~beside(_files(ours))),  # isolated
        bit_count(ours & attacks_up(ours)),
        bit_count(ours & beside(ours)),
        bit_count(ours & (board.us | board.them) >> 8),  # blocked
        bit_count(ours & _FROM_RANK_4 & ~_and_below(theirs) & _and_below(attacks_down(theirs))),  # candidates
        bit_count(ours & (by_king | by_king << 8 | by_king << 16)),  # the king's shelter
        bit_count(theirs & (by_king << 16 | by_king << 24)),  # the storm against it
        bit_count(by_king & ~_files(ours)),
        bit_count(board.knights & board.us),
        bit_count(bishops),
        dark & light,
        (dark ^ light) & int(on_dark == 1) & int(bit_count(pieces(board, BISHOP)) == 2),  # opposite bishops
        dark * bit_count(ours & DARK_SQUARES) + light * bit_count(ours & ~DARK_SQUARES),
        bit_count(rooks),
        bit_count(rooks & ~_files(ours)),
        bit_count(rooks & ~_files(board.pawns)),
    )


def _passed_pawns(board: Board, ours: Coverage, theirs: Coverage, waits: int) -> tuple[int, ...]:
    occupied, pawns = board.us | board.them, board.pawns & board.us
    left = pawns & passing_squares(board) & ~_and_below(pawns >> 8)
    count = bit_count(left)
    advance = blocked = may_step = may_run = escorted = chased = unstoppable = 0
    while left:
        square = lowest_bit(left) & 63
        left &= left - 1
        weight, ahead = _ADVANCE[square >> 3], square + 8 & 63
        path = FILE_A << ahead & ALL
        advance += weight
        blocked += weight * (occupied >> ahead & 1)
        may_step += weight * (1 - ((occupied | theirs.once) >> ahead & 1))
        may_run += weight * int(not path & (board.them | theirs.once & ~ours.once))
        escorted += weight * (3 - min(distance(our_king(board), ahead), 5))
        chased += weight * (3 - min(distance(their_king(board), ahead), 5))
        if not board.them & ~(board.pawns | board.kings) and not path & occupied:
            unstoppable |= int(min(7 - (square >> 3), 5) < distance(their_king(board), square | 56) - waits)
    may_step, may_run = min(may_step, _MOST_RUNNING), min(may_run, _MOST_RUNNING)
    return count, advance, blocked, may_step, may_run, escorted, chased, unstoppable


def _put(traits: Any, at: int, counts: tuple[int, ...]) -> int:
    for index in range(len(counts)):
        traits[at + index] = counts[index]
    return at + len(counts)


def _describe_side(board: Board, ours: Coverage, theirs: Coverage, waits: int, traits: Any) -> None:
    at = _put(traits, (waits & 1) * TRAITS // 2, ours.freedom)
    at = _put(traits, at, _siege(board, ours, theirs))
    at = _put(traits, at, _threats(board, ours, theirs))
    at = _put(traits, at, _structure(board))
    _put(traits, at, _passed_pawns(board, ours, theirs, waits))


def describe(board: Board, traits: Any) -> None:
    """Fill `traits`."""
    other = turned(board)
    ours, theirs = our_coverage(board), our_coverage(other)
    _describe_side(board, ours, from_across(theirs), 0, traits)
    _describe_side(other, theirs, from_across(ours), 1, traits)
