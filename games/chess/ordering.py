"""The order in which the leaf search tries moves. It lists them in stages, as the first few often suffice."""

from typing import Any

from games.chess import memo as memos
from games.chess.attacks import (
    ALL,
    KNIGHT_ATTACKS,
    PAWN,
    QUEEN,
    RANK_8,
    attacks_down,
    bishop_attacks,
    rook_attacks,
)
from games.chess.board import Board, piece_on, their_king
from games.chess.exchange import loses_more_than, material_gain
from games.chess.moves import list_candidates

REMEMBERED, WINNING, OTHERS = range(3)
"""The stages: the best move of an earlier search, the captures and queenings that lose nothing, the rest."""

_RANK = 65_536  # a listed move is `rank * _RANK + move`, so that the largest number is the best move
_KILLER, _CHECK, _PAWN_THREAT, _LOSING_CAPTURE = 40_000, 12_000, 12_000, -2_000


def is_noisy(board: Board, move: int) -> bool:
    """A capture or a promotion."""
    prey = board.them | board.en_passant * (board.pawns >> (move & 63) & 1)
    return (prey >> (move >> 6 & 63) & 1) + (move >> 12) != 0


def _is_grasping(board: Board, move: int) -> bool:
    return is_noisy(board, move) and move >> 12 in (0, QUEEN)


def _checking_squares(board: Board) -> tuple[int, int, int, int, int, int, int, int]:
    """For each kind of piece, where it would attack their king."""
    king, occupied = their_king(board), board.us | board.them
    diagonal, straight, none = bishop_attacks(king, occupied), rook_attacks(king, occupied), occupied & 0
    by_pawn = attacks_down(board.kings & board.them)
    return none, by_pawn, KNIGHT_ATTACKS[king], diagonal, straight, diagonal | straight, none, none


def list_stage(board: Board, moves: Any, stage: int, remembered: int) -> int:
    """List a stage's candidates, and return their number. Those of the last stage are yet to be ranked.

    The winning stage lists losing captures too: most nodes end before each would have to be examined.
    """
    officers = wanted = by_pawns = ALL
    if stage == REMEMBERED:
        officers, wanted = 1 << (remembered & 63), 1 << (remembered >> 6 & 63)
        by_pawns = wanted
    elif stage == WINNING:
        wanted, by_pawns = board.them, board.them | board.en_passant | RANK_8
    count = 0
    for index in range(list_candidates(board, moves, officers, wanted, by_pawns)):
        move = int(moves[index])
        if move == remembered:
            if stage == REMEMBERED:
                moves[0] = move
                return 1
        elif stage == WINNING and _is_grasping(board, move):
            moves[count] = (material_gain(board, move) - piece_on(board, move & 63)) * _RANK + move
            count += 1
        elif stage == OTHERS and (not _is_grasping(board, move) or loses_more_than(board, move, 0)):
            moves[count] = move
            count += 1
    return count


def rank_others(
    board: Board, moves: Any, count: int, memo: Any, rows: tuple[int, int, int], killer: int, forcing: bool
) -> int:
    """Rank the moves of the last stage, keeping only the `forcing` ones if asked. Returns their number."""
    checking, by_pawn = _checking_squares(board), attacks_down(board.pawns & board.them)
    kept = 0
    for index in range(count):
        move = int(moves[index])
        origin, target = move & 63, move >> 6 & 63
        piece = piece_on(board, origin)
        checks, captures = checking[piece & 7] >> target & 1, board.them >> target & 1
        if forcing and not checks | captures:
            continue
        rank = _LOSING_CAPTURE if captures else memos.merit(memo, rows, piece, move)
        rank += _KILLER * int(move == killer) + _CHECK * checks
        rank += _PAWN_THREAT * int(piece != PAWN) * ((by_pawn >> origin & 1) - (by_pawn >> target & 1))
        moves[kept] = rank * _RANK + move
        kept += 1
    return kept


def take_best(moves: Any, count: int) -> int:
    """Remove the best of the first `count` listed moves, and return it."""
    best = int(moves[0])
    for index in range(1, count):
        best, moves[index - 1] = max(best, int(moves[index])), min(best, int(moves[index]))
    return best % _RANK
