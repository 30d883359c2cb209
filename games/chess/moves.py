"""Move generation. A candidate obeys every rule but may leave its king attacked; `is_legal` decides."""

from typing import Any

from games.chess.attacks import (
    ALL,
    DIAGONAL_LINES,
    FILE_A,
    FILE_H,
    KING_ATTACKS,
    KNIGHT,
    KNIGHT_ATTACKS,
    QUEEN,
    RANK_3,
    RANK_8,
    STRAIGHT_LINES,
    attacks_down,
    beside,
    between,
    bishop_attacks,
    piece_attacks,
    rook_attacks,
)
from games.chess.board import Board, attackers, en_passant_capturers, is_castling, our_king, their_king
from mcts import bit_count, lowest_bit, nth_bit, scratch

MOST_MOVES = 320
"""Room for the candidates of any position with at most 16 men a side, all of them promotable."""

_PAWN_STEPS = (8, 16, 7, 9)


def _useful_squares(board: Board) -> int:
    """Where a piece other than the king may go: in check it must capture or block."""
    if not board.checkers:
        return ALL ^ board.us
    if board.checkers & (board.checkers - 1):
        return 0
    return board.checkers | between(our_king(board), lowest_bit(board.checkers))


def _pawn_targets(board: Board, useful: int) -> tuple[int, int, int, int]:
    """Where the pawns arrive, for each of `_PAWN_STEPS`."""
    pawns, empty = board.pawns & board.us, ALL ^ (board.us | board.them)
    pushed = pawns << 8 & empty
    prey = board.them & useful | board.en_passant
    return (
        pushed & useful,
        (pushed & RANK_3) << 8 & empty & useful,
        (pawns & ~FILE_A) << 7 & prey,
        (pawns & ~FILE_H) << 9 & prey,
    )


def _officer_targets(board: Board, square: int) -> int:
    """What a knight, bishop, rook or queen attacks. Masks are cheaper than a mispredicted branch."""
    occupied = board.us | board.them
    return (
        KNIGHT_ATTACKS[square & 63] * (board.knights >> square & 1)
        | bishop_attacks(square, occupied) * (board.diagonal >> square & 1)
        | rook_attacks(square, occupied) * (board.straight >> square & 1)
    )


def _king_targets(board: Board) -> int:
    guarded = attacks_down(board.pawns & board.them) | KING_ATTACKS[their_king(board)]
    targets = KING_ATTACKS[our_king(board)] & ~(board.us | guarded)
    if board.castling & board.us and not board.checkers:
        occupied = board.us | board.them
        if board.castling & 0b10000000 and not occupied & 0b01100000:
            targets |= 0b01000000
        if board.castling & 0b00000001 and not occupied & 0b00001110:
            targets |= 0b00000100
    return targets


def is_legal(board: Board, move: int) -> bool:
    """Whether a candidate leaves our king safe."""
    origin, target = move & 63, move >> 6 & 63
    occupied = (board.us | board.them) ^ 1 << origin | 1 << target
    if board.en_passant & (board.pawns >> origin & 1) << target:
        return en_passant_capturers(board, board.en_passant) >> origin & 1 != 0
    if is_castling(board, move) and attackers(board, (origin + target) >> 1, occupied) & board.them:
        return False
    king = our_king(board)
    king += (target - king) * int(origin == king)
    return attackers(board, king, occupied) & board.them & ~(1 << target) == 0


def _list_targets(moves: Any, count: int, origin: int, targets: int) -> int:
    while targets:
        moves[count] = origin | lowest_bit(targets) << 6
        count += 1
        targets &= targets - 1
    return count


def list_candidates(board: Board, moves: Any, officers: int, wanted: int, wanted_by_pawns: int) -> int:
    """Write the candidates that land on the wanted squares into `moves`, and return their number.

    Knights, bishops, rooks and queens move only from the squares in `officers`.
    """
    count = 0
    useful = _useful_squares(board)
    pawn_targets = _pawn_targets(board, useful)
    for kind in range(4):
        targets = pawn_targets[kind] & wanted_by_pawns
        while targets:
            target = lowest_bit(targets)
            targets &= targets - 1
            move = target - _PAWN_STEPS[kind] | target << 6
            if target < 56:
                moves[count] = move
                count += 1
            else:
                for promotion in range(QUEEN, KNIGHT - 1, -1):
                    moves[count] = move | promotion << 12
                    count += 1
    officers &= board.us & ~(board.pawns | board.kings)
    while officers:
        origin = lowest_bit(officers)
        officers &= officers - 1
        count = _list_targets(moves, count, origin, _officer_targets(board, origin) & useful & wanted)
    return _list_targets(moves, count, our_king(board), _king_targets(board) & wanted)


def list_legal(board: Board, moves: Any) -> int:
    """Write the legal moves into `moves`, and return their number."""
    king = our_king(board)
    suspects = ALL if board.checkers | board.en_passant else _maybe_pinned(board, king) | 1 << king
    count = 0
    for index in range(list_candidates(board, moves, ALL, ALL, ALL)):
        move = int(moves[index])
        if not suspects >> (move & 63) & 1 or is_legal(board, move):
            moves[count] = move
            count += 1
    return count


def _maybe_pinned(board: Board, king: int) -> int:
    """The king's lines that have an enemy slider of their kind on them."""
    straight, diagonal = STRAIGHT_LINES[king & 63], DIAGONAL_LINES[king & 63]
    return straight * int(straight & board.straight & board.them != 0) | diagonal * int(
        diagonal & board.diagonal & board.them != 0
    )


def has_move(board: Board) -> bool:
    """Whether any move is legal. Nearly always an unpinned pawn or slider settles it at once."""
    king = our_king(board)
    if not board.checkers:
        free = board.us & ~_maybe_pinned(board, king)
        sliders = beside(free & board.diagonal) | free & board.straight
        pushes = (free & board.pawns) << 8 & ~board.them
        if (pushes | sliders << 8 & ALL | sliders >> 8) & ~board.us:
            return True
    steps = _king_targets(board)
    while steps:
        if is_legal(board, king | lowest_bit(steps) << 6):
            return True
        steps &= steps - 1
    return list_legal(board, scratch(MOST_MOVES)) > 0


def _offer(
    choice: tuple[int, int, int, int, int], origin: int, targets: int, count: int
) -> tuple[int, int, int, int, int]:
    """Reservoir sampling: a group of `count` moves takes over in proportion to its size.

    A choice is (random bits, moves seen, origin, targets, index among the group's moves).
    """
    noise, seen, kept_origin, kept_targets, kept_index = choice
    noise = (noise * 0xD1342543DE82EF95 + 1) & ALL
    seen += count
    index = (noise >> 24) * seen >> 40 & 0xFFFF
    takes = index < count
    return (
        noise,
        seen,
        origin if takes else kept_origin,
        targets if takes else kept_targets,
        index if takes else kept_index,
    )


def random_move(board: Board, draw: int) -> int:
    """A uniformly random legal move, without listing any: draw among the candidates until one is legal."""
    useful = _useful_squares(board)
    pawn_targets = _pawn_targets(board, useful)
    noise = draw & ALL
    suspects = ALL if board.en_passant else _maybe_pinned(board, our_king(board)) | board.kings
    king_targets = _king_targets(board)
    while True:
        choice = _offer((noise, 0, 0, useful, 0), our_king(board), king_targets, bit_count(king_targets))
        for kind in range(4):
            targets = pawn_targets[kind]
            count = bit_count(targets) + 3 * bit_count(targets & RANK_8)
            choice = _offer(choice, -_PAWN_STEPS[kind], targets, count)
        for kind, of_kind in enumerate((board.knights, board.diagonal, board.straight)):
            officers = of_kind & board.us  # a queen is offered twice, once for each way that it moves
            while officers:
                origin = lowest_bit(officers)
                officers &= officers - 1
                targets = piece_attacks(KNIGHT + kind, origin, board.us | board.them) & useful
                choice = _offer(choice, origin, targets, bit_count(targets))
        noise, _, origin, targets, index = choice
        target, promotion = nth_bit(targets, index), 0
        if (origin < 0) & (target >= 56):
            promotion = QUEEN
            if target == 64:  # the indexes past the targets stand for the underpromotions
                index -= bit_count(targets)
                target, promotion = nth_bit(targets & RANK_8, index // 3), KNIGHT + index % 3
        move = origin + target * int(origin < 0) | target << 6 | promotion << 12
        if not suspects >> (move & 63) & 1 or is_legal(board, move):
            return move
        king_targets &= ~(int(origin == our_king(board)) << target)
