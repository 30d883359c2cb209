"""The shallow alpha-beta search, ending in quiescence, that values a leaf of the tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from games.chess import memo as memos
from games.chess import network, pruning
from games.chess.attacks import PAWN
from games.chess.board import Board, after, piece_on, turned
from games.chess.evaluation import evaluate, faded
from games.chess.exchange import loses_more_than, material_gain
from games.chess.line import (
    ARRIVAL,
    BARRED,
    BEST_MOVE,
    BEST_SCORE,
    CLOCK,
    DEEPEST,
    KEY,
    KILLER,
    LINE_LENGTH,
    NODES,
    SIDE,
    STANDING,
    is_drawn,
    is_spent,
    start,
    step,
)
from games.chess.memo import AT_LEAST, AT_MOST, EXACTLY, UNSEEN, position_key
from games.chess.moves import MOST_MOVES, has_move, is_legal
from games.chess.ordering import OTHERS, REMEMBERED, WINNING, is_noisy, list_stage, rank_others, take_best
from games.chess.pruning import FUTILE_CAPTURE
from mcts import scratch

if TYPE_CHECKING:
    from games.chess.state import Chess

MATE = 30_000
"""Less one for each ply until the mate."""
MATE_FOUND = MATE - 1000

_MOST_TRIED = 32
_CAPTURE_MERIT = 5500  # what a losing capture counts as, where late moves are reduced
_WINDOW = 15  # centipawns on each side of the score expected
_HARD_LIMIT = 3  # times the nodes that were asked for
_LEAST_HARD_LIMIT = 2000


def _plies_later(score: int, plies: int) -> int:
    """The same mate, counted from a position that many plies on."""
    return score + plies * (int(score >= MATE_FOUND) - int(score <= -MATE_FOUND))


def _settles(bound: int, score: int, alpha: int, beta: int) -> bool:
    return bound == EXACTLY or (bound == AT_LEAST and score >= beta) or (bound == AT_MOST and score <= alpha)


def _learn(board: Board, memo: Any, rows: Any, refutation: int, failed: Any, count: int, depth: int) -> None:
    """Credit the quiet move that ended a node's search, and debit those tried before it."""
    amount = min(400 * depth - 100, 2400)
    memos.credit(memo, rows, piece_on(board, refutation & 63), refutation, amount)
    for index in range(count):
        move = int(failed[index])
        memos.credit(memo, rows, piece_on(board, move & 63), move, -amount)


def _standing(board: Board, line: Any, memo: Any, ply: int, evaluation: int) -> int:
    """What a position is taken to be worth before any move. In check, what it was two plies earlier."""
    if board.checkers:
        return int(line[STANDING + ply - 2])
    return faded(board, evaluation, int(line[CLOCK + ply])) + memos.usual_error(memo, board)


def search(
    board: Board, change: int, before: Any, line: Any, memo: Any, ply: int, depth: int, alpha: int, beta: int
) -> int:
    """The mover's score in centipawns. It means nothing once the nodes are used up.

    `change` leads here from the board whose network sums are `before`. At depth 0 only captures are tried.
    """
    line[NODES] += 1
    sums = scratch(network.UNITS, np.int16)
    network.sum_inputs(board, change, before, sums)  # first, while the memo's bucket is on its way
    if ply > 0 and is_drawn(board, line, ply):
        return 0
    if MATE - ply - 1 <= alpha:
        return alpha
    key, barred = int(line[KEY + ply]), int(line[BARRED + ply])
    in_check, is_main = board.checkers != 0, beta - alpha > 1
    remembered, known, known_depth, bound, evaluation = memos.look_up(memo, key)
    known, bound = _plies_later(known, -ply), 0 if barred else bound
    if ply > 0 and known_depth >= depth and _settles(bound, known, alpha, beta):
        return known

    if evaluation == UNSEEN and not in_check:
        evaluation = evaluate(board, sums)
        memos.store(memo, key, 0, 0, 0, 0, evaluation)
    standing = line[STANDING + ply] = _standing(board, line, memo, ply, evaluation)
    if ply >= DEEPEST:
        return standing
    improving = int(standing > line[STANDING + ply - 2])
    has_officers = board.us & ~(board.pawns | board.kings) != 0
    if not has_officers and not in_check and not has_move(board):
        return 0
    best, best_move, first_alpha, is_finite = ply - MATE, 0, alpha, abs(known) < MATE_FOUND
    if not in_check:
        hope = known if is_finite and _settles(bound, known, standing, standing) else standing
        if depth == 0:
            best, alpha = hope, max(alpha, hope)
            if hope >= beta:
                return hope
        elif not is_main and not barred and hope >= beta > -MATE_FOUND:
            if hope - pruning.sure_margin(depth, improving) >= beta:
                return (hope + beta) >> 1
            if depth >= 2 and has_officers and line[ARRIVAL + ply]:
                passed, left = turned(board), pruning.depth_after_pass(depth, hope - beta)
                step(line, ply, position_key(passed), 0, True)
                score = -search(passed, network.UNCHANGED, sums, line, memo, ply + 1, left, -beta, 1 - beta)
                if score >= beta:
                    return score if score < MATE_FOUND else beta
    depth -= int(depth >= 3 and not remembered)

    # The remembered move gets another ply if all others fall well short of it.
    is_singular = False
    if depth >= 8 and 0 < ply < DEEPEST // 3 and bound & AT_LEAST and known_depth >= depth - 3 and is_finite:
        line[BARRED + ply], bar = remembered, known - 2 * depth
        score = search(board, change, before, line, memo, ply, depth - 1 >> 1, bar - 1, bar)
        line[BARRED + ply], is_singular = 0, score < bar
        if score >= bar >= beta:
            return bar

    rows = memos.merit_rows(line[SIDE] ^ ply & 1, line[ARRIVAL + ply], line[ARRIVAL + ply - 1])
    line[KILLER + ply + 1] = 0
    moves, quiets = scratch(MOST_MOVES), scratch(_MOST_TRIED)
    tried, quiets_tried, widest = 0, 0, pruning.most_late_moves(depth, improving, is_main)
    is_quiescent = depth == 0 and not in_check
    if is_quiescent and not is_noisy(board, remembered):
        remembered = 0
    for stage in range(REMEMBERED + int(barred != 0 or not remembered), OTHERS + int(not is_quiescent)):
        count = list_stage(board, moves, stage, barred or remembered)
        if stage == OTHERS:
            is_futile = not in_check and standing + pruning.futile_margin(depth) <= alpha
            only_forcing = is_futile and not is_main and has_officers
            count = rank_others(board, moves, count, memo, rows, line[KILLER + ply], only_forcing)
            best = max(best, standing) if only_forcing else best
        for index in range(count):
            may_prune = stage == OTHERS and ply > 0 and best > -MATE_FOUND
            if may_prune and (depth == 0 or index >= widest):
                break
            move = take_best(moves, count - index)
            is_quiet, piece = not is_noisy(board, move), piece_on(board, move & 63)
            if is_quiescent and (most := standing + material_gain(board, move) + FUTILE_CAPTURE) <= alpha:
                best = max(best, most)
                continue
            allowance = pruning.allowed_loss(depth, is_quiet) if may_prune else 0
            if (may_prune or stage == WINNING) and loses_more_than(board, move, allowance):
                continue
            if not is_legal(board, move):
                continue
            child, child_change = after(board, move), network.change_by(board, move)
            step(line, ply, position_key(child), memos.arrival(piece, move), is_quiet and piece != PAWN)
            memos.expect(memo, int(line[KEY + ply + 1]))
            is_extended = child.checkers != 0 or (is_singular and stage == REMEMBERED)
            left, reduction = depth if is_extended else max(depth - 1, 0), 0
            if stage == OTHERS and depth >= 2 and tried > is_main:
                merit = memos.merit(memo, rows, piece, move) if is_quiet else _CAPTURE_MERIT
                reduction = max(
                    min(pruning.reduction(depth, tried, merit) - is_main - improving, left - 1), 0
                )
            # A later move must first beat `alpha` in a reduced search, and then in a narrow one.
            ceiling = alpha + 1 if tried and depth else beta
            while True:
                score = -search(
                    child, child_change, sums, line, memo, ply + 1, left - reduction, -ceiling, -alpha
                )
                if is_spent(line):
                    return 0
                if score <= alpha or (not reduction and (ceiling == beta or score >= beta)):
                    break
                ceiling, reduction = ceiling if reduction else beta, 0
            tried += 1
            best = max(best, score)
            if score > alpha:
                alpha, best_move = score, move
                if ply == 0:
                    line[BEST_MOVE], line[BEST_SCORE] = move, score
            if score >= beta:
                if is_quiet and depth > 0:
                    line[KILLER + ply] = move
                    _learn(board, memo, rows, move, quiets, quiets_tried, depth)
                break
            if is_quiet and quiets_tried < _MOST_TRIED:
                quiets[quiets_tried] = move
                quiets_tried += 1
        if best >= beta:
            break
    if barred:
        return max(best, first_alpha)
    if best == ply - MATE and not in_check:
        return 0
    found = AT_LEAST if best >= beta else EXACTLY if best > first_alpha else AT_MOST
    if depth + 3 > known_depth or (found == EXACTLY and depth > 0):
        memos.store(memo, key, best_move or remembered, _plies_later(best, ply), depth, found, evaluation)
    is_calm = not in_check and not (best_move and is_noisy(board, best_move))
    if depth > 0 and is_calm and _settles(found, best, standing, standing):
        memos.note_error(memo, board, best - standing, depth)
    return best


def probe(leaf: Chess, memo: Any, depth: int, nodes: int, least: int, most: int) -> int:
    """The mover's score at one depth, clipped to a range; `least` if that takes too many nodes."""
    line, sums = scratch(LINE_LENGTH), scratch(network.UNITS, np.int16)
    start(line, leaf, max(nodes, _LEAST_HARD_LIMIT))
    score = search(leaf.board, network.UNKNOWN, sums, line, memo, 0, depth, least, most)
    return least if is_spent(line) else max(least, min(most, score))


def is_known(leaf: Chess, memo: Any) -> bool:
    """Whether `look_ahead` would start from the result of an earlier search."""
    return memos.look_up(memo, position_key(leaf.board))[3] == EXACTLY


def look_ahead(leaf: Chess, memo: Any, nodes: int) -> tuple[int, int]:
    """The mover's score and best move (0 for none), from ever deeper searches of about `nodes` in all."""
    board, line, sums = leaf.board, scratch(LINE_LENGTH), scratch(network.UNITS, np.int16)
    start(line, leaf, max(_HARD_LIMIT * nodes, _LEAST_HARD_LIMIT))
    _, score, depth, bound, _ = memos.look_up(memo, int(line[KEY]))
    if bound != EXACTLY:
        network.sum_inputs(board, network.UNKNOWN, sums, sums)
        score, depth = faded(board, evaluate(board, sums), leaf.clock), 0
    line[BEST_SCORE], depth = score, max(depth, min(nodes, 1))
    margin = _WINDOW
    while depth < 32:
        margin = margin if depth >= 4 and abs(score) < 1000 else 2 * MATE
        alpha, beta = max(score - margin, -MATE), min(score + margin, MATE)
        score = search(board, network.UNKNOWN, sums, line, memo, 0, depth, alpha, beta)
        if is_spent(line):
            break
        line[BEST_SCORE] = score
        if not alpha < score < beta:
            margin *= 3
        elif line[NODES] >= nodes or abs(score) >= MATE - depth:
            break
        else:
            depth, margin = depth + 1, _WINDOW
    return int(line[BEST_SCORE]), int(line[BEST_MOVE])
