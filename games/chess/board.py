"""The pieces, always seen from the side to move, and what a move does to them.

The board is turned upside down after each move, so that the mover's pawns always go up and no rule is
written twice. A move is `origin | target << 6 | promotion << 12`; castling is the king's two steps.
"""

from typing import NamedTuple

from games.chess.attacks import (
    BISHOP,
    DARK_SQUARES,
    KING,
    KING_ATTACKS,
    KNIGHT,
    KNIGHT_ATTACKS,
    PAWN,
    QUEEN,
    RANK_1,
    ROOK,
    attacks_down,
    attacks_up,
    beside,
    bishop_attacks,
    rook_attacks,
    upside_down,
)
from mcts import Bits, lowest_bit

OTHER_SIDE = 56 | 56 << 6
"""XOR with this turns a move upside down."""


class Board(NamedTuple):
    us: Bits
    them: Bits
    pawns: Bits
    knights: Bits
    diagonal: Bits
    """Bishops and queens."""
    straight: Bits
    """Rooks and queens."""
    kings: Bits
    castling: Bits
    """The rooks that may still castle."""
    en_passant: Bits
    """The square that a pawn has just skipped, only if the capture is legal."""
    checkers: Bits


def our_king(board: Board) -> int:
    return lowest_bit(board.kings & board.us) & 63


def their_king(board: Board) -> int:
    return lowest_bit(board.kings & board.them) & 63


def mirror(board: Board) -> int:
    """XOR a square with this to see the board as if our king stood on the king's side."""
    return 7 * int(our_king(board) & 7 < 4)


def piece_on(board: Board, square: int) -> int:
    """The kind of piece, or 0. A queen is both diagonal and straight."""
    diagonal, straight = board.diagonal >> square & 1, board.straight >> square & 1
    return (
        (board.pawns >> square & 1) * PAWN
        + (board.knights >> square & 1) * KNIGHT
        + diagonal * BISHOP
        + straight * ROOK
        + (diagonal & straight) * (QUEEN - BISHOP - ROOK)
        + (board.kings >> square & 1) * KING
    )


def pieces(board: Board, piece: int) -> int:
    """Both sides' pieces of one kind."""
    if piece == PAWN:
        return board.pawns
    if piece == KNIGHT:
        return board.knights
    if piece == BISHOP:
        return board.diagonal & ~board.straight
    if piece == ROOK:
        return board.straight & ~board.diagonal
    if piece == QUEEN:
        return board.diagonal & board.straight
    return board.kings


def attackers(board: Board, square: int, occupied: int) -> int:
    """Both sides' pieces that attack a square, with sliders stopped by `occupied`."""
    return (
        (attacks_up(1 << square) & board.them | attacks_down(1 << square) & board.us) & board.pawns
        | KNIGHT_ATTACKS[square & 63] & board.knights
        | KING_ATTACKS[square & 63] & board.kings
        | bishop_attacks(square, occupied) & board.diagonal
        | rook_attacks(square, occupied) & board.straight
    )


def en_passant_capturers(board: Board, skipped: int) -> int:
    """Our pawns that may legally capture on the bit `skipped`."""
    legal = 0
    candidates = attacks_down(skipped) & board.pawns & board.us
    while candidates:
        pawn = 1 << lowest_bit(candidates)
        candidates ^= pawn
        occupied = (board.us | board.them) ^ pawn ^ skipped ^ skipped >> 8
        if not attackers(board, our_king(board), occupied) & board.them & occupied:
            legal |= pawn
    return legal


def turned(board: Board) -> Board:
    """The same pieces from the other side, as after a pass by a mover who is not in check."""
    return Board(
        upside_down(board.them),
        upside_down(board.us),
        upside_down(board.pawns),
        upside_down(board.knights),
        upside_down(board.diagonal),
        upside_down(board.straight),
        upside_down(board.kings),
        upside_down(board.castling),
        0,
        0,
    )


def _carried(bits: int, origin: int, target: int) -> int:
    return bits & ~(1 << origin | 1 << target) | (bits >> origin & 1) << target


def relocated(board: Board, origin: int, target: int) -> Board:
    """Our piece goes from one square to another, and replaces what stood there."""
    touched = 1 << origin | 1 << target
    return Board(
        board.us ^ touched,
        board.them & ~touched,
        _carried(board.pawns, origin, target),
        _carried(board.knights, origin, target),
        _carried(board.diagonal, origin, target),
        _carried(board.straight, origin, target),
        _carried(board.kings, origin, target),
        board.castling & ~(touched | (board.kings >> origin & 1) * RANK_1),
        0,
        0,
    )


def is_castling(board: Board, move: int) -> bool:
    return (board.kings >> (move & 63) & 1) * abs((move & 63) - (move >> 6 & 63)) == 2


def after(board: Board, move: int) -> Board:
    """The board that the opponent faces after a legal move."""
    origin, target, promotion = move & 63, move >> 6 & 63, move >> 12 & 7
    is_pawn = board.pawns >> origin & 1
    moved = relocated(board, origin, target)
    if promotion:
        moved = moved._replace(
            pawns=moved.pawns ^ 1 << target,
            knights=moved.knights | int(promotion == KNIGHT) << target,
            diagonal=moved.diagonal | int(promotion in (BISHOP, QUEEN)) << target,
            straight=moved.straight | int(promotion >= ROOK) << target,
        )
    elif board.en_passant & is_pawn << target:
        captured = board.en_passant >> 8
        moved = moved._replace(them=moved.them ^ captured, pawns=moved.pawns ^ captured)
    elif is_castling(board, move):
        rook = 0b10100000 if target > origin else 0b00001001
        moved = moved._replace(us=moved.us ^ rook, straight=moved.straight ^ rook)
    board = turned(moved)
    checkers = attackers(board, our_king(board), board.us | board.them) & board.them
    skipped = 0
    if beside((is_pawn & int(target - origin == 16)) << target) & moved.pawns & moved.them:
        skipped = 1 << ((target - 8) ^ 56)
        if not en_passant_capturers(board, skipped):
            skipped = 0
    return board._replace(en_passant=skipped, checkers=checkers)


def insufficient_material(board: Board) -> bool:
    """Neither side can ever mate: a lone knight at most, or only bishops on squares of one colour."""
    if board.pawns | board.straight:
        return False
    if board.knights:
        return board.diagonal | board.knights & (board.knights - 1) == 0
    return board.diagonal & DARK_SQUARES == 0 or board.diagonal & ~DARK_SQUARES == 0
