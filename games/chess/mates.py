"""Short mates, found at full width: the leaf search prunes the quiet moves that many of them start with."""

from games.chess.attacks import KING_ATTACKS
from games.chess.board import Board, after, their_king
from games.chess.evaluation import activity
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


def _is_mated_next(board: Board) -> bool:
    moves = scratch(MOST_MOVES)
    count = list_legal(board, moves)
    for index in range(count):
        if not mate_in_one(after(board, int(moves[index]))):
            return False
    return count > 0


def mate_in_two(board: Board) -> int:
    """A move after which every reply allows mate, or 0. To save time, it looks only at a hemmed-in king."""
    around, attacked = KING_ATTACKS[their_king(board)], activity(board, None)[1].once
    if bit_count(around & attacked) < 2 or bit_count(around & ~(attacked | board.them)) > 2:
        return 0
    moves = scratch(MOST_MOVES)
    for index in range(list_legal(board, moves)):
        if _is_mated_next(after(board, int(moves[index]))):
            return int(moves[index])
    return 0


def lets_king_off(board: Board) -> bool:
    """Whether the mover, a bare king, is stalemated or can take one of the last two men."""
    moves = scratch(MOST_MOVES)
    count = list_legal(board, moves)
    for index in range(count):
        if bit_count(board.them) <= 3 and board.them >> (int(moves[index]) >> 6 & 63) & 1:
            return True
    return count == 0 and not board.checkers
