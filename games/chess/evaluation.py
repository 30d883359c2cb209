"""The static evaluation, in centipawns for the side to move: weighted features, and the network."""

from typing import NamedTuple

from games.chess.attacks import (
    ALL,
    BISHOP,
    DARK_SQUARES,
    FILE_A,
    KING,
    KING_ATTACKS,
    KNIGHT,
    KNIGHT_ATTACKS,
    PAWN,
    QUEEN,
    RANK_3,
    ROOK,
    attacks_down,
    attacks_up,
    beside,
    bishop_attacks,
    distance,
    piece_attacks,
    rook_attacks,
    upside_down,
)
from games.chess.board import Board, insufficient_material, mirror, our_king, pieces, their_king, turned
from games.chess.network import correction
from games.chess.weights import OPENING_PHASE, Terms, Trace, record, tapered
from mcts import Bits, bit_count, lowest_bit

CENTRALITY = [min(square % 8, 7 - square % 8) + min(square // 8, 7 - square // 8) for square in range(64)]
FULL_SCALE = 16


def _central(*slopes: float) -> list[float]:
    return [slope * (steps - 3) for slope in slopes for steps in CENTRALITY]


def _mobile(*pieces: tuple[float, int]) -> list[float]:
    return [slope * (count**0.5 - usual**0.5) for slope, usual in pieces for count in range(32)]


TERMS = Terms("evaluation")
TEMPO = TERMS.add([15])
MATERIAL = TERMS.add([80, 330, 350, 450, 1000], [110, 330, 350, 590, 1100]) - PAWN
PLACEMENT = TERMS.add_boards(_central(3, 8, 3, 1, 0, -15), _central(0, 7, 3, 0, 5, 10)) - 64 * PAWN
MOBILITY = TERMS.add(_mobile((22, 4), (22, 6), (18, 7), (14, 12)), row=32) - 32 * KNIGHT
KING_DISTANCE = TERMS.add([0] * 32, row=8) - 8 * KNIGHT
BISHOP_PAIR = TERMS.add([25], [55])
PAWNS_ON_BISHOP_COLOUR = TERMS.add([-2, -3], [-4, -6])  # all of them, the blocked ones
ROOK_FILE = TERMS.add([12, 18], [8, 0])  # without our pawn, without any
OUTPOST = TERMS.add([25, 20], [15, 5])  # knight, bishop
MINOR_BEHIND_PAWN = TERMS.add([6])
PAWNS_WITH_PIECE = TERMS.add([0] * 4) - KNIGHT
DOUBLED = TERMS.add([-8], [-18])
ISOLATED = TERMS.add([-5, -8], [-8, -4])  # all of them, those on a half-open file
BACKWARD = TERMS.add([-6])
SUPPORTED = TERMS.add([0, 0, 10, 8, 10, 25, 50, 0], row=8)
PHALANX = TERMS.add([0, 2, 5, 10, 25, 60, 100, 0], row=8)
PASSED = TERMS.add([0, 0, 0, 0, 15, 40, 90, 0], [0, 5, 10, 25, 50, 95, 150, 0])
PASSED_BLOCKED = TERMS.add([0] * 8, [0, 0, 0, -8, -15, -35, -60, 0])
PASSED_SAFE_STEP = TERMS.add([0] * 8, [0, 0, 0, 8, 18, 40, 80, 0])
PASSED_OUR_KING = TERMS.add([0] * 8, [0, 0, -2, -5, -9, -12, -12, 0])  # for each step of distance
PASSED_THEIR_KING = TERMS.add([0] * 8, [0, 0, 2, 7, 14, 22, 26, 0])
UNSTOPPABLE = TERMS.add([0], [250])
KING_TO_PAWNS = TERMS.add([0, 0], [0, 15])  # our pawns next to the king, their undefended ones
SHELTER = TERMS.add([14, 8, -12, -8, -6], [0] * 5)
KING_LINES = TERMS.add([8 - 3 * count for count in range(16)], [0] * 16, row=16)
ZONE_ATTACKS = TERMS.add([7, 7, 7, 5], [0] * 4) - KNIGHT
ZONE_ATTACKERS = TERMS.add([0, 0, 0, 5, 10, 10, 0, 0, 15, 45, 80, 110], [0] * 12, row=6)  # then with a queen
WEAK_ZONE = TERMS.add([0, 3, 6, 9, 12, 15, 0, 10, 25, 50, 80, 110], [0] * 12, row=6)  # then with a queen
# From here on each group comes twice: for the side to move, then for the side that waits.
SAFE_CHECKS = TERMS.add([50, 20, 50, 30] * 2, [5, 15, 10, 15] * 2) - KNIGHT
THREATS = TERMS.add([50, 40, 40, 25, 12, 12, 12, 12] * 2)
WEIGHTS = TERMS.load()


class Coverage(NamedTuple):
    """The squares that one side attacks."""

    by_pawn: Bits
    by_knight: Bits
    by_bishop: Bits
    by_rook: Bits
    by_queen: Bits
    once: Bits
    twice: Bits


def seen_from_across(cover: Coverage) -> Coverage:
    return Coverage(
        upside_down(cover.by_pawn),
        upside_down(cover.by_knight),
        upside_down(cover.by_bishop),
        upside_down(cover.by_rook),
        upside_down(cover.by_queen),
        upside_down(cover.once),
        upside_down(cover.twice),
    )


def _term(trace: Trace, index: int, count: int) -> int:
    record(trace, index, count)
    return WEIGHTS[index] * count


def _each(trace: Trace, index: int, bits: int) -> int:
    return _term(trace, index, bit_count(bits))


def _and_below(bits: int) -> int:
    bits |= bits >> 8
    bits |= bits >> 16
    return bits | bits >> 32


def _and_above(bits: int) -> int:
    bits |= bits << 8
    bits |= bits << 16
    return (bits | bits << 32) & ALL


def game_phase(board: Board) -> int:
    queens = bit_count(board.diagonal & board.straight)
    phase = bit_count(board.knights | board.diagonal) + 2 * bit_count(board.straight) + queens
    return min(phase, OPENING_PHASE)


def king_zone(king: int) -> int:
    """The squares round the enemy king, and three more towards us."""
    return KING_ATTACKS[king & 63] | KING_ATTACKS[king & 63] >> 8


def passing_squares(board: Board) -> int:
    """Where a pawn of ours has no enemy pawn ahead on its own or the next file."""
    stoppers = board.pawns & board.them
    return ALL ^ _and_below((stoppers | beside(stoppers)) >> 8)


def _officers(
    board: Board, piece: int, once: int, twice: int, trace: Trace
) -> tuple[int, int, int, int, int]:
    """For our pieces of one kind: score, attacks, `once` and `twice` with them, attackers of the king."""
    occupied, enemy_king = board.us | board.them, their_king(board)
    stuck = board.us & (board.kings | board.pawns & occupied >> 8)
    roaming = ALL ^ (stuck | attacks_down(board.pawns & board.them))
    left = pieces(board, piece) & board.us
    score = _each(trace, MATERIAL + piece, left)
    score += _term(trace, PAWNS_WITH_PIECE + piece, bit_count(left) * (bit_count(board.pawns) - 10))
    covered, besiegers = 0, 0
    while left:
        square = lowest_bit(left) & 63
        left &= left - 1
        attacks = piece_attacks(piece, square, occupied)
        score += _term(trace, PLACEMENT + 64 * piece + (square ^ mirror(board)), 1)
        score += _term(trace, MOBILITY + 32 * piece + (bit_count(attacks & roaming) & 31), 1)
        score += _term(trace, KING_DISTANCE + 8 * piece + distance(square, enemy_king), 1)
        score += _each(trace, ZONE_ATTACKS + piece, attacks & king_zone(enemy_king))
        besiegers += int(attacks & king_zone(enemy_king) != 0)
        covered |= attacks
        twice |= once & attacks
        once |= attacks
    return score, covered, once, twice, besiegers


def activity(board: Board, trace: Trace) -> tuple[int, Coverage]:
    """The score of our knights, bishops, rooks and queens, and all that we attack."""
    by_pawn, by_king = attacks_up(board.pawns & board.us), KING_ATTACKS[our_king(board)]
    once, twice = by_pawn | by_king, by_pawn & by_king
    knights, by_knight, once, twice, near_knights = _officers(board, KNIGHT, once, twice, trace)
    bishops, by_bishop, once, twice, near_bishops = _officers(board, BISHOP, once, twice, trace)
    rooks, by_rook, once, twice, near_rooks = _officers(board, ROOK, once, twice, trace)
    queens, by_queen, once, twice, near_queens = _officers(board, QUEEN, once, twice, trace)
    besiegers = min(near_knights + near_bishops + near_rooks + near_queens, 5)
    siege = _term(trace, ZONE_ATTACKERS + 6 * int(by_queen != 0) + besiegers, 1)
    cover = Coverage(by_pawn, by_knight, by_bishop, by_rook, by_queen, once, twice)
    return knights + bishops + rooks + queens + siege, cover


def _pawn_structure(board: Board, trace: Trace) -> int:
    ours, theirs = board.pawns & board.us, board.pawns & board.them
    our_files, their_files = _and_above(_and_below(ours)), _and_above(_and_below(theirs))
    isolated, supported, abreast = ours & ~beside(our_files), attacks_up(ours), beside(ours)
    score = _each(trace, MATERIAL + PAWN, ours)
    score += _each(trace, DOUBLED, ours & _and_below(ours >> 8))
    score += _each(trace, ISOLATED, isolated) + _each(trace, ISOLATED + 1, isolated & ~their_files)
    score += _each(trace, BACKWARD, ours & ~_and_above(abreast) & attacks_down(theirs) >> 8)
    left = ours
    while left:
        square = lowest_bit(left) & 63
        left &= left - 1
        score += _term(trace, PLACEMENT + 64 * PAWN + (square ^ mirror(board)), 1)
        score += _term(trace, SUPPORTED + (square >> 3), supported >> square & 1)
        score += _term(trace, PHALANX + (square >> 3), abreast >> square & 1)

    rooks, bishops = pieces(board, ROOK) & board.us, pieces(board, BISHOP) & board.us
    score += _each(trace, ROOK_FILE, rooks & ~our_files)
    score += _each(trace, ROOK_FILE + 1, rooks & ~(our_files | their_files))
    outposts = board.us & supported & ~_and_below(attacks_down(theirs)) & 0x0000FFFFFF000000
    score += _each(trace, OUTPOST, outposts & board.knights) + _each(trace, OUTPOST + 1, outposts & bishops)
    score += _each(trace, MINOR_BEHIND_PAWN, (bishops | board.knights & board.us) & board.pawns >> 8)
    dark, light = int(bishops & DARK_SQUARES != 0), int(bishops & ~DARK_SQUARES != 0)
    hampering = ours & (DARK_SQUARES * dark | (ALL ^ DARK_SQUARES) * light)
    score += _term(trace, BISHOP_PAIR, dark & light)
    score += _each(trace, PAWNS_ON_BISHOP_COLOUR, hampering)
    score += _each(trace, PAWNS_ON_BISHOP_COLOUR + 1, hampering & (board.us | board.them) >> 8)

    king = our_king(board)
    row = 1 << king | beside(1 << king)
    score += _term(trace, PLACEMENT + 64 * KING + (king ^ mirror(board)), 1)
    score += _each(trace, SHELTER, ours & (row | row << 8)) + _each(trace, SHELTER + 1, ours & row << 16)
    score += _each(trace, SHELTER + 2, row & ~our_files) + _each(trace, SHELTER + 3, row & ~their_files)
    score += _each(trace, SHELTER + 4, theirs & (row << 16 | row << 24))
    score += _each(trace, KING_TO_PAWNS, KING_ATTACKS[king] & ours)
    score += _each(trace, KING_TO_PAWNS + 1, KING_ATTACKS[king] & theirs & ~attacks_down(theirs))
    lines = piece_attacks(QUEEN, king, board.us | board.pawns) & ~board.us & ~0xFF
    return score + _term(trace, KING_LINES + min(bit_count(lines), 15), 1)


def _passed_pawns(board: Board, theirs: Coverage, waiting: int, trace: Trace) -> int:
    occupied, pawns = board.us | board.them, board.pawns & board.us
    left = pawns & passing_squares(board) & ~_and_below(pawns >> 8)
    score, unstoppable = 0, 0
    while left:
        square = lowest_bit(left) & 63
        left &= left - 1
        rank, ahead = square >> 3, square + 8
        score += _term(trace, PASSED + rank, 1)
        score += _term(trace, PASSED_BLOCKED + rank, occupied >> ahead & 1)
        score += _term(trace, PASSED_SAFE_STEP + rank, 1 - ((occupied | theirs.once) >> ahead & 1))
        score += _term(trace, PASSED_OUR_KING + rank, min(distance(our_king(board), ahead), 5) - 3)
        score += _term(trace, PASSED_THEIR_KING + rank, min(distance(their_king(board), ahead), 5) - 3)
        if not board.them & ~(board.pawns | board.kings) and not FILE_A << ahead & occupied:
            unstoppable |= int(min(7 - rank, 5) < distance(their_king(board), square | 56) - waiting)
    return score + _term(trace, UNSTOPPABLE, unstoppable)


def _pressure(board: Board, ours: Coverage, theirs: Coverage, waiting: int, trace: Trace) -> int:
    """Threats to their king and pieces."""
    occupied, king = board.us | board.them, their_king(board)
    weak = ours.once & ~theirs.twice & (~theirs.once | KING_ATTACKS[king] | theirs.by_queen)
    weak_near_king = min(bit_count(weak & KING_ATTACKS[king]), 5)
    score = _term(trace, WEAK_ZONE + 6 * int(ours.by_queen != 0) + weak_near_king, 1)

    safe = ~board.us & (~theirs.once | weak & ours.twice)
    diagonal, straight = bishop_attacks(king, occupied) & safe, rook_attacks(king, occupied) & safe
    checks = SAFE_CHECKS + 4 * waiting
    score += _term(trace, checks + KNIGHT, int(KNIGHT_ATTACKS[king] & safe & ours.by_knight != 0))
    score += _term(trace, checks + BISHOP, int(diagonal & ours.by_bishop != 0))
    score += _term(trace, checks + ROOK, int(straight & ours.by_rook != 0))
    score += _term(trace, checks + QUEEN, int((diagonal | straight) & ours.by_queen != 0))

    officers = board.them & ~(board.pawns | board.kings)
    by_minor = ours.by_knight | ours.by_bishop
    loose = ours.once & (~theirs.once | ours.twice & ~theirs.twice & ~theirs.by_pawn)
    pushed = (board.pawns & board.us) << 8 & ~occupied
    pushed = (pushed | (pushed & RANK_3) << 8 & ~occupied) & ~theirs.by_pawn & (ours.once | ~theirs.once)
    threats = THREATS + 8 * waiting
    score += _each(trace, threats, officers & ours.by_pawn)
    score += _each(trace, threats + 1, officers & board.straight & by_minor)
    score += _each(trace, threats + 2, officers & pieces(board, QUEEN) & ours.by_rook)
    score += _each(trace, threats + 3, officers & loose)
    score += _each(trace, threats + 4, board.them & board.pawns & loose)
    score += _each(trace, threats + 5, officers & attacks_up(pushed))
    score += _each(trace, threats + 6, officers & ~board.straight & by_minor)
    return score + _each(trace, threats + 7, officers & ~board.straight & ours.by_rook & ~theirs.by_pawn)


def weighted_sum(board: Board, our_trace: Trace, their_trace: Trace) -> int:
    """The linear part of the evaluation."""
    other = turned(board)
    our_score, ours = activity(board, our_trace)
    their_score, theirs = activity(other, their_trace)
    theirs_here, ours_there = seen_from_across(theirs), seen_from_across(ours)
    our_score += _term(our_trace, TEMPO, 1) + _pawn_structure(board, our_trace)
    our_score += _passed_pawns(board, theirs_here, 0, our_trace)
    our_score += _pressure(board, ours, theirs_here, 0, our_trace)
    their_score += _pawn_structure(other, their_trace)
    their_score += _passed_pawns(other, ours_there, 1, their_trace)
    their_score += _pressure(other, theirs, ours_there, 1, their_trace)
    return tapered(our_score - their_score, game_phase(board))


def _officer_points(board: Board, side: int) -> int:
    return 3 * bit_count((board.knights | board.diagonal) & side) + 5 * bit_count(board.straight & side)


def winning_chances(board: Board, leader: int) -> int:
    """How much of its lead a side can expect to use, out of `FULL_SCALE`."""
    pawns = bit_count(board.pawns & leader)
    points, against = _officer_points(board, leader), _officer_points(board, ALL ^ leader)
    if pawns == 0:
        two_knights = points == 6 and not leader & ~(board.knights | board.kings)
        if points <= 3 or two_knights:
            return 0
        if points - against <= 2 or (points - against == 3 and not board.straight & board.diagonal):
            return 3
        return FULL_SCALE
    if points == 3 and against == 3 and not board.knights and bit_count(board.diagonal & DARK_SQUARES) == 1:
        return min(4 + pawns, FULL_SCALE)  # opposite bishops
    return min(10 + 2 * pawns, FULL_SCALE) if points <= against else FULL_SCALE


def _mating_net(board: Board) -> int:
    """Against their bare king: drive it to a corner, one that a lone bishop covers, and come close."""
    king = their_king(board)
    cornered = 40 * (6 - CENTRALITY[king])
    if not board.straight and bit_count(board.diagonal) == 1:
        file = king & 7 if board.diagonal & DARK_SQUARES else 7 - (king & 7)
        cornered = 60 * abs(7 - file - (king >> 3))
    apart = abs((king & 7) - (our_king(board) & 7)) + abs((king >> 3) - (our_king(board) >> 3))
    material = 100 * _officer_points(board, board.us) + 100 * bit_count(board.pawns)
    return 600 + material + cornered - 20 * apart


def evaluate(board: Board) -> int:
    if insufficient_material(board):
        return 0
    score = weighted_sum(board, None, None) + correction(board, game_phase(board))
    leader = board.us if score > 0 else board.them
    chances = winning_chances(board, leader)
    if bit_count((board.us | board.them) ^ leader) == 1 and chances and _officer_points(board, leader) >= 5:
        return _mating_net(board) if score > 0 else -_mating_net(turned(board))
    return score * chances // FULL_SCALE
