"""The squares that each side attacks."""

from typing import NamedTuple

from games.chess.attacks import (
    BISHOP,
    KING_ATTACKS,
    KNIGHT,
    QUEEN,
    ROOK,
    attacks_down,
    attacks_up,
    piece_attacks,
    upside_down,
)
from games.chess.board import Board, our_king, pieces, their_king, turned
from mcts import Bits, bit_count, lowest_bit

_FREEDOM = [round(4 * squares**0.5) - 9 for squares in range(32)]  # a piece's first squares matter most


class Coverage(NamedTuple):
    by_pawn: Bits
    by_knight: Bits
    by_bishop: Bits
    by_rook: Bits
    by_queen: Bits
    once: Bits
    twice: Bits
    freedom: tuple[int, int, int, int]
    """How freely the knights, bishops, rooks and queens move. Zero is usual."""
    besiegers: int
    """How many of them attack the other king's zone."""


def king_zone(board: Board) -> int:
    """The squares around their king, and three more towards us."""
    around = KING_ATTACKS[their_king(board)]
    return around | around >> 8


def _add_officers(board: Board, piece: int, once: int, twice: int) -> tuple[int, int, int, int, int]:
    """For our pieces of one kind: their attacks, `once` and `twice` with those, freedom and besiegers."""
    occupied, men = board.us | board.them, pieces(board, piece) & board.us
    barred = board.us & (board.kings | board.pawns & occupied >> 8) | attacks_down(board.pawns & board.them)
    covered = freedom = besiegers = 0
    while men:
        attacks = piece_attacks(piece, lowest_bit(men) & 63, occupied)
        men &= men - 1
        freedom += _FREEDOM[bit_count(attacks & ~barred) & 31]
        besiegers += int(attacks & king_zone(board) != 0)
        twice |= once & attacks
        once |= attacks
        covered |= attacks
    return covered, once, twice, freedom, besiegers


def our_coverage(board: Board) -> Coverage:
    by_pawn, by_king = attacks_up(board.pawns & board.us), KING_ATTACKS[our_king(board)]
    once, twice = by_pawn | by_king, by_pawn & by_king
    by_knight, once, twice, free_knights, knights = _add_officers(board, KNIGHT, once, twice)
    by_bishop, once, twice, free_bishops, bishops = _add_officers(board, BISHOP, once, twice)
    by_rook, once, twice, free_rooks, rooks = _add_officers(board, ROOK, once, twice)
    by_queen, once, twice, free_queens, queens = _add_officers(board, QUEEN, once, twice)
    freedom = free_knights, free_bishops, free_rooks, free_queens
    besiegers = knights + bishops + rooks + queens
    return Coverage(by_pawn, by_knight, by_bishop, by_rook, by_queen, once, twice, freedom, besiegers)


def from_across(coverage: Coverage) -> Coverage:
    """The same squares on the turned board."""
    return coverage._replace(
        by_pawn=upside_down(coverage.by_pawn),
        by_knight=upside_down(coverage.by_knight),
        by_bishop=upside_down(coverage.by_bishop),
        by_rook=upside_down(coverage.by_rook),
        by_queen=upside_down(coverage.by_queen),
        once=upside_down(coverage.once),
        twice=upside_down(coverage.twice),
    )


def their_coverage(board: Board) -> Coverage:
    return from_across(our_coverage(turned(board)))


def outranked(board: Board, attacker: Coverage) -> int:
    """The pieces, of either side, that stand where a lesser piece of `attacker` could take them."""
    return (
        (board.knights | board.diagonal | board.straight) & attacker.by_pawn
        | board.straight & (attacker.by_knight | attacker.by_bishop)
        | pieces(board, QUEEN) & attacker.by_rook
    )
