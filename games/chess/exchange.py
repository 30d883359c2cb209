"""Static exchange evaluation: what a move wins or loses if both sides keep capturing on its square."""

from games.chess.attacks import KING, PAWN, bishop_attacks, rook_attacks
from games.chess.board import Board, attackers, piece_on, pieces
from mcts import lowest_bit

WORTH = [0, 100, 320, 320, 500, 950, 20_000, 0]


def victim(board: Board, move: int) -> int:
    """The kind of piece that a move captures, or 0."""
    target = move >> 6 & 63
    return piece_on(board, target) + (board.en_passant >> target & board.pawns >> (move & 63) & 1)


def material_gain(board: Board, move: int) -> int:
    """What a move wins before any reply."""
    promotion = move >> 12 & 7
    return WORTH[victim(board, move) & 7] + (WORTH[promotion] - WORTH[PAWN] if promotion else 0)


def exchange(board: Board, move: int) -> int:
    """The mover's gain in centipawns, when either side may stop at any time. Pins are ignored."""
    origin, target = move & 63, move >> 6 & 63
    balance = material_gain(board, move)
    exposed = WORTH[(move >> 12 or piece_on(board, origin)) & 7]
    at_least, at_most = -WORTH[KING], balance
    occupied = (board.us | board.them) & ~(1 << origin)
    contenders = attackers(board, target, occupied) & occupied
    side, ours = board.them, False
    while contenders & side and at_least < at_most:
        piece = PAWN
        while not contenders & side & pieces(board, piece):
            piece += 1
        occupied ^= 1 << lowest_bit(contenders & side & pieces(board, piece))
        contenders |= bishop_attacks(target, occupied) & board.diagonal
        contenders |= rook_attacks(target, occupied) & board.straight
        contenders &= occupied
        if ours:
            balance += exposed
            at_most = max(at_least, min(at_most, balance))
        else:
            balance -= exposed
            at_least = min(at_most, max(at_least, balance))
        exposed = WORTH[piece & 7]
        side, ours = side ^ board.us ^ board.them, not ours
    return max(at_least, min(at_most, balance))


def loses_more_than(board: Board, move: int, allowance: int) -> bool:
    risked = WORTH[(move >> 12 or piece_on(board, move & 63)) & 7]
    return risked - material_gain(board, move) > allowance and exchange(board, move) < -allowance
