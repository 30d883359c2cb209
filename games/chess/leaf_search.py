"""The shallow alpha-beta search, ending in quiescence, that values a leaf of the tree."""

from typing import Any

from games.chess.attacks import ALL, QUEEN, RANK_8
from games.chess.board import Board, after, piece_on, turned
from games.chess.evaluation import evaluate
from games.chess.exchange import loses_material, material_gain
from games.chess.moves import MOST_MOVES, has_move, is_legal, list_candidates
from games.chess.priors import may_check, outlook, promise
from mcts import scratch

MATE = 30_000
"""Less one for each ply until the mate."""
DEEPEST = 20
MATE_FOUND = MATE - DEEPEST

_RANK = 65_536  # a listed move is `score * _RANK + move`, so that the largest number is the best move


def _take_best(moves: Any, count: int) -> int:
    """Remove the best of the first `count` listed moves, and return it."""
    best = 0
    for index in range(1, count):
        if moves[index] > moves[best]:
            best = index
    move = int(moves[best]) % _RANK
    moves[best] = moves[count - 1]
    return move


def _wins_material(board: Board, move: int) -> bool:
    """A capture or queening that the exchange does not refute."""
    promotion = move >> 12
    plain_or_queen = promotion == 0 or promotion == QUEEN
    return plain_or_queen and material_gain(board, move) > 0 and not loses_material(board, move)


def _list_captures(board: Board, moves: Any, worthwhile: int) -> int:
    """List the sound captures that gain more than `worthwhile`: biggest victim first, by the least piece."""
    count = 0
    for index in range(list_candidates(board, moves, board.them, board.them | board.en_passant | RANK_8)):
        move = int(moves[index])
        gain = material_gain(board, move)
        if gain > worthwhile and _wins_material(board, move):
            moves[count] = (gain - piece_on(board, move & 63)) * _RANK + move
            count += 1
    return count


def _list_others(board: Board, moves: Any, only_checks: bool) -> int:
    """List the other moves, ranked by their promise."""
    view = outlook(board)
    count = 0
    for index in range(list_candidates(board, moves, ALL, ALL)):
        move = int(moves[index])
        if (not only_checks or may_check(board, view, move)) and not _wins_material(board, move):
            moves[count] = promise(board, view, move, None) * _RANK + move
            count += 1
    return count


def search(board: Board, depth: int, alpha: int, beta: int, ply: int, deepest: int) -> tuple[int, int]:
    """The mover's score in centipawns, and the best move or 0. It knows nothing of repetition.

    At `ply` 0 no move is left out for its rank. At ply `deepest`, at most `DEEPEST`, even captures stop.
    """
    if ply >= deepest:
        return evaluate(board), 0
    in_check = board.checkers != 0
    has_officers = board.us & ~(board.pawns | board.kings) != 0
    best, best_move, standing = ply - MATE, 0, -MATE
    if not in_check:
        if not has_officers and not has_move(board):
            return 0, 0
        standing = evaluate(board)
        if depth <= 0:
            best, alpha = standing, max(alpha, standing)
        if standing - 70 * max(depth, 0) >= beta and (depth <= 0 or beta > -MATE_FOUND):
            return standing, 0
        if depth >= 2 and standing >= beta > -MATE_FOUND and has_officers:
            passed = -search(turned(board), depth - 4, -beta, 1 - beta, ply + 1, deepest)[0]
            if passed >= beta:
                return min(passed, standing), 0

    moves = scratch(MOST_MOVES)
    tried = 0
    for stage in range(2 if depth > 0 or in_check else 1):
        width = MOST_MOVES if in_check or ply == 0 else 2 + 2 * depth * depth
        if stage == 0:
            count = _list_captures(board, moves, alpha - standing - 150 if depth <= 0 and not in_check else 0)
        elif depth <= 0 and best > -MATE_FOUND:
            break
        else:
            if not in_check and standing + 60 + 70 * depth <= alpha:
                width, best = 0, max(best, standing)
            count = _list_others(board, moves, width == 0)
        for index in range(count):
            move = _take_best(moves, count - index)
            if stage == 1 and depth <= 0 and best > -MATE_FOUND:
                break  # one way out of check is enough for quiescence
            if not is_legal(board, move):
                continue
            child = after(board, move)
            checks = child.checkers != 0
            if stage == 1 and index >= width and not checks and best > -MATE_FOUND:
                continue
            left = depth - 1 + int(checks and depth > 0 and ply < 6 and not loses_material(board, move))
            score = alpha + 1
            if tried > 0 and left > 0:
                reduction = int(index >= 2) + int(index >= 7) if stage == 1 and not checks else 0
                score = -search(child, left - reduction, -alpha - 1, -alpha, ply + 1, deepest)[0]
            if score > alpha:
                score = -search(child, left, -beta, -alpha, ply + 1, deepest)[0]
            tried += 1
            if score > best:
                best, best_move, alpha = score, move, max(alpha, score)
                if score >= beta:
                    return best, best_move
    if best == ply - MATE and not in_check:
        return 0, 0
    return best, best_move
