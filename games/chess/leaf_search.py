"""The shallow alpha-beta search, ending in quiescence, that values a leaf of the tree."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from games.chess import memo as memos
from games.chess import network
from games.chess.attacks import PAWN
from games.chess.board import Board, after, piece_on, turned
from games.chess.evaluation import evaluate
from games.chess.exchange import exchange, material_gain
from games.chess.line import (
    ARRIVAL,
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
from games.chess.memo import AT_LEAST, AT_MOST, EXACTLY, position_key
from games.chess.moves import MOST_MOVES, has_move, is_legal
from games.chess.ordering import OTHERS, REMEMBERED, is_noisy, list_stage, rank_others, take_best
from mcts import scratch

if TYPE_CHECKING:
    from games.chess.state import Chess

MATE = 30_000
"""Less one for each ply until the mate."""
MATE_FOUND = MATE - 1000

_MOST_TRIED = 32
_LATENESS = [
    int(64 * math.log(max(depth, 1)) * math.log(tried + 1)) for depth in range(32) for tried in range(32)
]
# Margins, in centipawns: a base, and more for each ply of depth.
_SURE, _SURE_A_PLY = 42, 58
_FUTILE, _FUTILE_A_PLY = 63, 38
_FUTILE_CAPTURE = 150
_QUIET_RISK_A_PLY, _CAPTURE_RISK_A_PLY = 84, 112
# These count 64ths: of a ply that a late move or a pass is reduced by, and of a quiet move that is tried.
_LATE, _LATE_SLOPE, _MERIT_SLOPE = 132, 37, 44
_PASS, _PASS_A_PLY = 232, 29
_WIDTH, _WIDTH_SLOPE = 266, 70
_WINDOW = 25  # centipawns on each side of the score expected
_HARD_LIMIT = 3  # times the nodes that were asked for
_LEAST_HARD_LIMIT = 2000


def _plies_later(score: int, plies: int) -> int:
    """The same mate, counted from a position that many plies on."""
    return score + plies * (int(score >= MATE_FOUND) - int(score <= -MATE_FOUND))


def _settles(bound: int, score: int, alpha: int, beta: int) -> bool:
    return bound == EXACTLY or (bound == AT_LEAST and score >= beta) or (bound == AT_MOST and score <= alpha)


def _learn(board: Board, memo: Any, rows: Any, refutation: int, failed: Any, count: int, depth: int) -> None:
    """Credit the quiet move that ended a node's search, and debit those tried before it."""
    amount = min(300 * depth - 100, 2000)
    memos.credit(memo, rows, piece_on(board, refutation & 63), refutation, amount)
    for index in range(count):
        move = int(failed[index])
        memos.credit(memo, rows, piece_on(board, move & 63), move, -amount)


def search(
    board: Board, change: int, before: Any, line: Any, memo: Any, ply: int, depth: int, alpha: int, beta: int
) -> int:
    """The mover's score in centipawns. It means nothing once the nodes are used up.

    `change` leads here from the board whose network sums are `before`. At depth 0 only captures are tried.
    """
    line[NODES] += 1
    key = line[KEY + ply] = position_key(board)
    if ply > 0 and is_drawn(board, line, ply):
        return 0
    if MATE - ply - 1 <= alpha:
        return alpha
    in_check, is_main = board.checkers != 0, beta - alpha > 1
    remembered, known, known_depth, bound = memos.look_up(memo, key)
    known = _plies_later(known, -ply)
    if ply > 0 and known_depth >= depth and _settles(bound, known, alpha, beta):
        return known

    sums = scratch(network.UNITS, np.int16)
    network.sum_inputs(board, change, before, sums)
    standing = line[STANDING + ply] = evaluate(board, sums, int(line[CLOCK + ply]))
    if ply >= DEEPEST:
        return standing
    improving = int(not in_check and standing > line[STANDING + ply - 2])
    has_officers = board.us & ~(board.pawns | board.kings) != 0
    if not has_officers and not in_check and not has_move(board):
        return 0
    best, best_move, first_alpha = ply - MATE, 0, alpha
    if not in_check:
        hope = known if abs(known) < MATE_FOUND and _settles(bound, known, standing, standing) else standing
        if depth == 0:
            best, alpha = hope, max(alpha, hope)
            if hope >= beta:
                return hope
        elif not is_main and hope >= beta > -MATE_FOUND:
            if hope - _SURE - _SURE_A_PLY * (depth - improving) >= beta:
                return (hope + beta) >> 1
            if depth >= 2 and has_officers and line[ARRIVAL + ply]:
                step(line, ply, 0, True)
                left = max(depth - (_PASS + _PASS_A_PLY * depth >> 6) - min((hope - beta) // 200, 2), 0)
                passed = turned(board)
                score = -search(passed, network.UNCHANGED, sums, line, memo, ply + 1, left, -beta, 1 - beta)
                if score >= beta:
                    return score if score < MATE_FOUND else beta
    depth -= int(depth >= 4 and not remembered)

    rows = memos.merit_rows(line[SIDE] ^ ply & 1, line[ARRIVAL + ply], line[ARRIVAL + ply - 1])
    line[KILLER + ply + 1] = 0
    moves, quiets = scratch(MOST_MOVES), scratch(_MOST_TRIED)
    tried, quiets_tried, widest = 0, 0, (_WIDTH + _WIDTH_SLOPE * depth * depth) * (1 + improving) >> 6
    if depth == 0 and not in_check and not is_noisy(board, remembered):
        remembered = 0
    for stage in range(REMEMBERED + int(not remembered), OTHERS + int(depth > 0 or in_check)):
        is_futile = not in_check and standing + _FUTILE + _FUTILE_A_PLY * depth <= alpha
        count = list_stage(board, moves, stage, remembered)
        if stage == OTHERS:
            only_forcing = is_futile and not is_main and has_officers
            count = rank_others(board, moves, count, memo, rows, line[KILLER + ply], only_forcing)
            best = max(best, standing) if only_forcing else best
        for index in range(count):
            may_prune = ply > 0 and best > -MATE_FOUND
            if stage == OTHERS and may_prune and (depth == 0 or index >= widest + 3 * is_main):
                break
            move = take_best(moves, count - index)
            is_quiet, piece = not is_noisy(board, move), piece_on(board, move & 63)
            if (
                depth == 0
                and not in_check
                and standing + material_gain(board, move) + _FUTILE_CAPTURE <= alpha
            ):
                best = max(best, standing + material_gain(board, move) + _FUTILE_CAPTURE)
                continue
            risk = (_QUIET_RISK_A_PLY if is_quiet else _CAPTURE_RISK_A_PLY) * depth
            if stage == OTHERS and may_prune and exchange(board, move) < -risk:
                continue
            if not is_legal(board, move):
                continue
            child, child_change = after(board, move), network.change_by(board, move)
            checks = child.checkers != 0
            step(line, ply, memos.arrival(piece, move), is_quiet and piece != PAWN)
            left = max(depth - 1 + int(checks and depth > 0), 0)
            reduction = 0
            if stage == OTHERS and depth >= 2 and tried > is_main:
                late = _LATE + (_LATE_SLOPE * _LATENESS[min(depth, 31) * 32 + min(tried, 31)] >> 6)
                late -= _MERIT_SLOPE * memos.merit(memo, rows, piece, move) >> 12 if is_quiet else 64
                reduction = max(min((late >> 6) - is_main - improving, left - 1), 0)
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
    if best == ply - MATE and not in_check:
        return 0
    found = AT_LEAST if best >= beta else EXACTLY if best > first_alpha else AT_MOST
    if depth + 3 > known_depth or (found == EXACTLY and depth > 0):
        memos.store(memo, key, best_move or remembered, _plies_later(best, ply), depth, found)
    return best


def probe(leaf: Chess, memo: Any, depth: int, least: int, most: int) -> int:
    """The mover's score at one small depth, clipped to a range."""
    line, sums = scratch(LINE_LENGTH), scratch(network.UNITS, np.int16)
    start(line, leaf, _LEAST_HARD_LIMIT)
    score = search(leaf.board, network.UNKNOWN, sums, line, memo, 0, depth, least, most)
    return least if is_spent(line) else max(least, min(most, score))


def look_ahead(leaf: Chess, memo: Any, nodes: int) -> tuple[int, int]:
    """The mover's score and best move (0 for none), from ever deeper searches of about `nodes` in all."""
    board, line, sums = leaf.board, scratch(LINE_LENGTH), scratch(network.UNITS, np.int16)
    start(line, leaf, max(_HARD_LIMIT * nodes, _LEAST_HARD_LIMIT))
    _, score, depth, bound = memos.look_up(memo, position_key(board))
    if bound != EXACTLY:
        network.sum_inputs(board, network.UNKNOWN, sums, sums)
        score, depth = evaluate(board, sums, leaf.clock), 0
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
