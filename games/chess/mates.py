"""Short mates, found at full width: the leaf search prunes the quiet moves that many of them start with."""

from games.chess.attacks import KING_ATTACKS
from games.chess.board import Board, after, their_king
from games.chess.coverage import our_coverage
from games.chess.moves import MOST_MOVES, has_move, list_legal
from mcts import bit_count, scratch


def mate_in_one(board: Board) -> int:
    """A move that mates, or 0."""
    moves = scratch(MOST_MOVES)
    for index in range(list_legal(board, moves)):
        child = after(board, int(moves[index]))
        if child.checkers and not has_move(child):
            return int(moves[index])
    return 0


def mate_within(board: Board, length: int) -> int:
    """A move that forces mate in at most `length` moves, or 0."""
    if (key := mate_in_one(board)) or length == 1:
        return key
    moves, replies = scratch(MOST_MOVES), scratch(MOST_MOVES)
    for index in range(list_legal(board, moves)):
        child = after(board, int(moves[index]))
        count, met = list_legal(child, replies), 0
        while met < count and mate_within(after(child, int(replies[met])), length - 1):
            met += 1
        if met == count > 0:
            return int(moves[index])
    return 0


def is_hemmed_in(board: Board) -> bool:
    """Whether their king is short of squares, so that a mate is worth looking for."""
    around, attacked = KING_ATTACKS[their_king(board)], our_coverage(board).once
    return bit_count(around & attacked) >= 2 and bit_count(around & ~(attacked | board.them)) <= 2
