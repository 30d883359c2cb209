"""The squares that each side attacks."""

from typing import NamedTuple

from games.chess.attacks import BISHOP, KING, KNIGHT, ROOK, attacks_up, piece_attacks, upside_down
from games.chess.board import Board, pieces, turned
from mcts import Bits, lowest_bit


class Coverage(NamedTuple):
    by_pawn: Bits
    by_minor: Bits
    """By a pawn, a knight or a bishop."""
    by_rook: Bits
    """By those, or a rook."""
    once: Bits
    twice: Bits


def our_coverage(board: Board) -> Coverage:
    by_pawn = by_minor = by_rook = once = attacks_up(board.pawns & board.us)
    twice = 0
    for piece in range(KNIGHT, KING + 1):
        men = pieces(board, piece) & board.us
        while men:
            attacks = piece_attacks(piece, lowest_bit(men) & 63, board.us | board.them)
            men &= men - 1
            twice |= once & attacks
            once |= attacks
        by_minor = once if piece == BISHOP else by_minor
        by_rook = once if piece == ROOK else by_rook
    return Coverage(by_pawn, by_minor, by_rook, once, twice)


def their_coverage(board: Board) -> Coverage:
    by_pawn, by_minor, by_rook, once, twice = our_coverage(turned(board))
    return Coverage(
        upside_down(by_pawn),
        upside_down(by_minor),
        upside_down(by_rook),
        upside_down(once),
        upside_down(twice),
    )
