"""The static evaluation, in centipawns for the side to move: material, the network, and a few endings."""

from typing import Any

from games.chess import network
from games.chess.attacks import ALL, DARK_SQUARES
from games.chess.board import Board, our_king, their_king, turned
from games.chess.weights import OPENING_PHASE
from mcts import bit_count

MATING_NET = 1000
"""The least score against a bare king that can be mated by force."""

_CENTRALITY = [min(square % 8, 7 - square % 8) + min(square // 8, 7 - square // 8) for square in range(64)]
_FULL_SCALE = 16


def game_phase(board: Board) -> int:
    queens = bit_count(board.diagonal & board.straight)
    phase = bit_count(board.knights | board.diagonal) + 2 * bit_count(board.straight) + queens
    return min(phase, OPENING_PHASE)


def _officer_points(board: Board, side: int) -> int:
    """A queen counts as a rook and a bishop."""
    return 3 * bit_count((board.knights | board.diagonal) & side) + 5 * bit_count(board.straight & side)


def _material(board: Board, side: int) -> int:
    queens = bit_count(board.diagonal & board.straight & side)
    return 100 * (_officer_points(board, side) + queens + bit_count(board.pawns & side))


def material_lead(board: Board) -> int:
    """What the network corrects."""
    return _material(board, board.us) - _material(board, board.them)


def _chances_without_pawns(board: Board, leader: int) -> int:
    """How much of its lead a side can expect to use, out of `_FULL_SCALE`."""
    points, against = _officer_points(board, leader), _officer_points(board, ALL ^ leader)
    two_knights = points == 6 and not leader & ~(board.knights | board.kings)
    if points <= 3 or two_knights:
        return 0
    if points - against <= 2 or (points - against == 3 and not board.straight & board.diagonal):
        return 3
    return _FULL_SCALE


def _mating_net(board: Board) -> int:
    """Against their bare king: drive it to a corner, one that a lone bishop covers, and come close."""
    king = their_king(board)
    cornered = 40 * (6 - _CENTRALITY[king])
    if not board.straight and bit_count(board.diagonal) == 1:
        file = king & 7 if board.diagonal & DARK_SQUARES else 7 - (king & 7)
        cornered = 60 * abs(7 - file - (king >> 3))
    apart = abs((king & 7) - (our_king(board) & 7)) + abs((king >> 3) - (our_king(board) >> 3))
    return MATING_NET + material_lead(board) + cornered - 20 * apart


def evaluate(board: Board, sums: Any) -> int:
    """`sums` is the network's first layer for this board."""
    score = material_lead(board) + network.output(board, sums, game_phase(board))
    leader = board.us if score > 0 else board.them
    chances = _FULL_SCALE if board.pawns & leader else _chances_without_pawns(board, leader)
    if bit_count((board.us | board.them) ^ leader) == 1 and chances and _officer_points(board, leader) >= 5:
        return _mating_net(board) if score > 0 else -_mating_net(turned(board))
    return score * chances // _FULL_SCALE


def faded(board: Board, score: int, clock: int) -> int:
    """A lead fades as the fifty-move rule comes near, except against a bare king, where only mate helps."""
    return score if min(bit_count(board.us), bit_count(board.them)) == 1 else score * (256 - clock) >> 8
