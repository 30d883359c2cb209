"""How promising a move looks before any search: a linear model, in units of 1/`LOGIT` of a logit."""

from typing import NamedTuple

from games.chess.attacks import (
    DIAGONAL_LINES,
    KING,
    KING_ATTACKS,
    KNIGHT,
    PAWN,
    QUEEN,
    STRAIGHT_LINES,
    attacks_down,
    between,
    distance,
    piece_attacks,
)
from games.chess.board import Board, is_castling, mirror, piece_on, pieces, their_king
from games.chess.coverage import Coverage, king_zone, our_coverage, outranked, their_coverage
from games.chess.evaluation import game_phase
from games.chess.exchange import exchange, material_gain, victim
from games.chess.traits import passing_squares
from games.chess.weights import Terms, Trace, record, tapered
from mcts import Bits, bit_count, lowest_bit

LOGIT = 128
_KING_WALKS = 8  # the phase from which the king heads for pawns

TERMS = Terms("priors")
# Most groups have a row for each kind of piece, or for each "mover": the six kinds when the move is safe,
# then the six when it loses material.
MOVER = TERMS.add([0] * 6 + [-250] * 6)
ORIGIN = TERMS.add_boards([0] * 384)
TARGET = TERMS.add_boards([0] * 384)
CAPTURE = TERMS.add([0, 100, 200, 200, 250, 300] * 12)
EXCHANGE = TERMS.add([-150, -100, -50, 0, 0, 100, 200, 300])
PROMOTION = TERMS.add([-500, -600, -600, 100]) - KNIGHT
CASTLING = TERMS.add([200])
CHECK = TERMS.add([100] * 12)
CHECK_FLIGHTS = TERMS.add([200, 50, 0, 0] * 2)  # by the king's free squares; safe, then losing
DISCOVERED_CHECK = TERMS.add([150] * 2)
ESCAPE = TERMS.add([0, 50, 100, 250] * 12)  # by the danger on the square that is left
NEGLECT = TERMS.add([0, -20, -100, -150] * 2)  # by the best other piece in danger; quiet, then forcing
DEFENCE = TERMS.add([50, 80] * 6)  # of a pawn in danger, of another piece
THREAT = TERMS.add([20] * 12 * 10)  # new attacks on each kind of piece, defended and then not
FORK = TERMS.add([80] * 2)
LINE_UP = TERMS.add([0] * 12)  # with their king, with their queen
UNVEILING = TERMS.add([0] * 2)
MOBILITY = TERMS.add([0] * 6)
ZONE_ATTACKS = TERMS.add([0] * 12)
KING_DISTANCE = TERMS.add([0] * 12 * 8, row=8)
APPROACH = TERMS.add([0] * 6)
PASSED_PUSH = TERMS.add([0] * 16, row=8)
PAWN_SUPPORT = TERMS.add([0] * 12)  # on arrival, before leaving
CONTESTED = TERMS.add([0] * 6)
ABANDONS = TERMS.add([0] * 6)
KICKABLE = TERMS.add([0] * 6)
BLOCKADE = TERMS.add([0] * 6)
EVASION = TERMS.add([0] * 6)
TO_PAWNS = TERMS.add([0] * 2)
WEIGHTS = TERMS.load()


class Outlook(NamedTuple):
    """What all the moves of a position share."""

    ours: Coverage
    theirs: Coverage
    outranked: Bits
    """Our pieces that a lesser one attacks."""
    endangered: Bits
    """Those, and our pieces that are attacked and not defended."""
    check_screens: Bits
    queen_screens: Bits
    passing: Bits
    phase: int


def _screens(board: Board, square: int) -> int:
    """The pieces that alone stand between a slider of ours and a square."""
    sliders = STRAIGHT_LINES[square & 63] & board.straight | DIAGONAL_LINES[square & 63] & board.diagonal
    sliders &= board.us
    screens = 0
    while sliders:
        blockers = between(square, lowest_bit(sliders)) & (board.us | board.them)
        sliders &= sliders - 1
        screens |= blockers * int(bit_count(blockers) == 1)
    return screens


def outlook(board: Board) -> Outlook:
    ours, theirs = our_coverage(board), their_coverage(board)
    in_peril = board.us & outranked(board, theirs)
    endangered = in_peril | board.us & ~board.kings & theirs.once & ~ours.once
    queens = pieces(board, QUEEN) & board.them
    return Outlook(
        ours,
        theirs,
        in_peril,
        endangered,
        _screens(board, their_king(board)),
        _screens(board, lowest_bit(queens)) if queens else queens,
        passing_squares(board),
        game_phase(board),
    )


def _attacks_after(board: Board, move: int) -> int:
    origin = move & 63
    piece = move >> 12 & 7 or piece_on(board, origin)
    return piece_attacks(piece, move >> 6 & 63, (board.us | board.them) ^ 1 << origin)


def _term(trace: Trace, index: int, count: int) -> int:
    record(trace, index, count)
    return WEIGHTS[index] * count


def _nearest(square: int, bits: int) -> int:
    nearest = 7
    while bits:
        nearest = min(nearest, distance(square, lowest_bit(bits)))
        bits &= bits - 1
    return nearest


def promise(board: Board, view: Outlook, move: int, trace: Trace) -> int:
    origin, target, promotion = move & 63, move >> 6 & 63, move >> 12 & 7
    ours, theirs, king = view.ours, view.theirs, their_king(board)
    piece, captured = piece_on(board, origin), victim(board, move)
    contested = theirs.once >> target & 1
    gain = exchange(board, move) if contested and piece != KING else material_gain(board, move)
    losing = int(gain < 0)
    kind = piece - PAWN
    mover = kind + 6 * losing
    before, attacks = piece_attacks(piece, origin, board.us | board.them), _attacks_after(board, move)

    score = _term(trace, MOVER + mover, 1)
    score += _term(trace, ORIGIN + 64 * kind + (origin ^ mirror(board)), 1)
    score += _term(trace, TARGET + 64 * kind + (target ^ mirror(board)), 1)
    score += _term(trace, CAPTURE + 6 * mover + captured, int(captured > 0))
    band = int(gain > -600) + int(gain > -300) + int(gain > -150) + int(gain >= 0)
    score += _term(trace, EXCHANGE + band + int(gain > 0) + int(gain > 150) + int(gain > 400), 1)
    score += _term(trace, CONTESTED + kind, contested)
    score += _term(trace, EVASION + kind, int(board.checkers != 0))

    checks = attacks >> king & 1
    if checks:
        flights = KING_ATTACKS[king] & ~(board.them | attacks | ours.twice | ours.once & ~before)
        score += _term(trace, CHECK + mover, 1)
        score += _term(trace, CHECK_FLIGHTS + 4 * losing + min(bit_count(flights), 3), 1)
    score += _term(trace, DISCOVERED_CHECK + losing, view.check_screens >> origin & 1)
    score += _term(trace, UNVEILING + losing, view.queen_screens >> origin & 1)

    danger = (theirs.once >> origin & 1) + (view.endangered >> origin & 1) + (view.outranked >> origin & 1)
    score += _term(trace, ESCAPE + 4 * mover + danger, 1)
    others = view.endangered & ~(1 << origin)
    at_stake = int(others != 0) + int(others & ~board.pawns != 0) + int(others & board.straight != 0)
    score += _term(trace, NEGLECT + 4 * int(checks + captured > 0) + at_stake, 1)
    rescued = attacks & others & ~view.outranked
    score += _term(trace, DEFENCE + 2 * kind, int(rescued & board.pawns != 0))
    score += _term(trace, DEFENCE + 2 * kind + 1, int(rescued & ~board.pawns != 0))
    score += _term(trace, ABANDONS + kind, int(before & ~attacks & board.us & theirs.once & ~ours.twice != 0))

    threatened = attacks & ~before & board.them & ~board.kings
    worthwhile = attacks & board.them & ~board.pawns & (board.kings | board.straight | ~theirs.once)
    score += _term(trace, FORK + losing, int(bit_count(worthwhile) > 1))
    while threatened:
        square = lowest_bit(threatened) & 63
        threatened &= threatened - 1
        undefended = 1 - (theirs.once >> square & 1)
        score += _term(trace, THREAT + 10 * mover + 5 * undefended + piece_on(board, square) - PAWN, 1)

    free = ~(board.us | theirs.by_pawn)
    score += _term(trace, MOBILITY + kind, bit_count(attacks & free) - bit_count(before & free))
    zone = king_zone(board)
    score += _term(trace, ZONE_ATTACKS + mover, bit_count(attacks & zone) - bit_count(before & zone))
    score += _term(trace, KING_DISTANCE + 8 * mover + distance(target, king), 1)
    score += _term(trace, APPROACH + kind, distance(origin, king) - distance(target, king))
    lines = DIAGONAL_LINES[target] * (board.diagonal >> origin & 1)
    lines |= STRAIGHT_LINES[target] * (board.straight >> origin & 1)
    lines &= board.them & ~attacks
    score += _term(trace, LINE_UP + 2 * kind, int(lines & board.kings != 0))
    score += _term(trace, LINE_UP + 2 * kind + 1, int(lines & pieces(board, QUEEN) != 0))
    score += _term(trace, PAWN_SUPPORT + 2 * kind, ours.by_pawn >> target & 1)
    score += _term(trace, PAWN_SUPPORT + 2 * kind + 1, ours.by_pawn >> origin & 1)
    enemy_pawns = board.pawns & board.them
    kicked = attacks_down(enemy_pawns >> 8 & ~(board.us | board.them))
    score += _term(trace, KICKABLE + kind, kicked >> target & 1)
    score += _term(trace, BLOCKADE + kind, enemy_pawns >> 8 >> target & 1)

    if piece == PAWN:
        score += _term(trace, PASSED_PUSH + 8 * losing + (target >> 3), view.passing >> target & 1)
        if promotion:
            score += _term(trace, PROMOTION + promotion, 1)
    elif piece == KING:
        score += _term(trace, CASTLING, int(is_castling(board, move)))
        if view.phase <= _KING_WALKS:
            prey, passers = enemy_pawns & ~theirs.by_pawn, board.pawns & board.us & view.passing
            score += _term(trace, TO_PAWNS, _nearest(origin, prey) - _nearest(target, prey))
            score += _term(trace, TO_PAWNS + 1, _nearest(origin, passers) - _nearest(target, passers))
    return tapered(score, view.phase)
