"""Between our bitboards and python-chess, which reads and writes positions and moves."""

import re

import chess

from games.chess.attacks import upside_down
from games.chess.board import OTHER_SIDE, Board, turned
from mcts.diagram import Cell, Diagram

LARGEST_COUNTER = 1_000_000


def read_position(text: str) -> chess.Board:
    """A board from FEN, EPD or "startpos"."""
    fields = text.split()
    if fields == ["startpos"]:
        return chess.Board()
    try:
        if len(fields) > 4 and fields[4][0].isalpha():
            return chess.Board.from_epd(" ".join(fields))[0]
        return chess.Board(" ".join(fields))
    except ValueError as error:
        raise ValueError(f"not a FEN: {error}") from None


def _fault(position: chess.Board) -> str | None:
    for colour in chess.COLORS:
        name, kings = chess.COLOR_NAMES[colour], len(position.pieces(chess.KING, colour))
        if kings != 1:
            return f"there is {'more than one' if kings else 'no'} {name} king"
        if position.occupied_co[colour].bit_count() > 16:
            return f"there are more than 16 {name} men"
    if max(position.halfmove_clock, position.fullmove_number) > LARGEST_COUNTER:
        return f"a move counter is above {LARGEST_COUNTER:,}"
    if position.pawns & chess.BB_BACKRANKS:
        return "a pawn stands on the first or last rank"
    return "the side that is not to move is in check" if position.was_into_check() else None


def to_bitboards(position: chess.Board) -> Board:
    """Refuses what the rules cannot play from; drops castling and en passant rights that cannot be used."""
    if position.chess960 or position.uci_variant != "chess":
        raise ValueError("only standard chess is played, not Chess960 or other variants")
    if fault := _fault(position):
        raise ValueError(f"{position.fen()} is not a legal position: {fault}")
    board = Board(
        position.occupied_co[chess.WHITE],
        position.occupied_co[chess.BLACK],
        position.pawns,
        position.knights,
        position.bishops | position.queens,
        position.rooks | position.queens,
        position.kings,
        position.clean_castling_rights(),
        0,
        0,
    )
    checkers, skipped = position.checkers_mask(), 0
    possible = not position.status() & chess.STATUS_INVALID_EP_SQUARE
    if position.ep_square and possible and position.has_legal_en_passant():
        skipped = chess.BB_SQUARES[position.ep_square]
    if position.turn == chess.WHITE:
        return board._replace(en_passant=skipped, checkers=checkers)
    return turned(board)._replace(en_passant=upside_down(skipped), checkers=upside_down(checkers))


def to_position(board: Board, turn: int) -> chess.Board:
    position = chess.Board(None)
    position.turn = turn == 0
    if board.en_passant:
        position.ep_square = chess.lsb(board.en_passant) ^ 56 * turn
    if turn:
        board = turned(board)
    position.occupied_co[chess.WHITE], position.occupied_co[chess.BLACK] = board.us, board.them
    position.occupied = board.us | board.them
    position.pawns, position.knights, position.kings = board.pawns, board.knights, board.kings
    position.queens = board.diagonal & board.straight
    position.bishops, position.rooks = board.diagonal ^ position.queens, board.straight ^ position.queens
    position.castling_rights = board.castling
    return position


def to_move(action: int, turn: int) -> chess.Move:
    action ^= OTHER_SIDE * turn
    return chess.Move(action & 63, action >> 6 & 63, action >> 12 or None)


def to_action(move: chess.Move, turn: int) -> int:
    return (move.from_square | move.to_square << 6 | (move.promotion or 0) << 12) ^ OTHER_SIDE * turn


def read_move(position: chess.Board, text: str) -> chess.Move:
    """The legal move that SAN or UCI text names, in either case. Raises ValueError with the reason."""
    text = text.strip()
    typed = text.rstrip("!?").removesuffix("e.p.").strip()
    understood = False
    for spelling in _spellings(position, typed):
        try:
            move = position.parse_san(spelling)
        except chess.AmbiguousMoveError:
            raise ValueError(f"{text} is ambiguous: {' or '.join(_meanings(position, spelling))}?") from None
        except chess.IllegalMoveError:
            understood = True
        except chess.InvalidMoveError:
            continue
        else:
            if not move:
                raise ValueError(f"{text} would pass the turn, which chess does not allow")
            return move
    for move in position.legal_moves:
        if move.promotion and typed.lower().rstrip("+#") in (
            move.uci()[:4],
            position.san(move).split("=")[0],
        ):
            square = typed.rstrip("+#")
            raise ValueError(
                f"{text} promotes: add the piece, as in {square}Q, {square}R, {square}B or {square}N"
            )
    if understood:
        raise ValueError(
            f"{text} is not legal here" + (": the king is in check" if position.is_check() else "")
        )
    raise ValueError(f"{text!r} is not a move; write it like e4, Nf3, O-O or g1f3")


def _spellings(position: chess.Board, typed: str) -> list[str]:
    """Case is forgiven, unless it tells a bishop from a b-pawn that could be meant."""
    b_pawn_captures = position.generate_pseudo_legal_captures(position.pawns & chess.BB_FILE_B)
    if typed[:1] in ("b", "B") and any(
        chess.square_name(move.to_square) in typed for move in b_pawn_captures
    ):
        return [typed]
    return [typed, typed.capitalize(), typed.lower(), typed.upper()]


def _meanings(position: chess.Board, san: str) -> list[str]:
    """The moves of the named kind of piece to the named square."""
    square = chess.parse_square(re.findall("[a-h][1-8]", san)[-1])
    names = (position.san(move) for move in position.legal_moves if move.to_square == square)
    return sorted(name for name in names if name[0] == san[0] or not (name[0].isupper() or san[0].isupper()))


def draw(position: chess.Board, notes: list[str]) -> Diagram:
    """The board from White's side."""

    def cell(square: int) -> Cell:
        piece = position.piece_at(square)
        if piece is None:
            return Cell()
        in_check = square == position.king(position.turn) and position.is_check()
        solid = chess.UNICODE_PIECE_SYMBOLS[piece.symbol().lower()]
        return Cell(piece.symbol(), int(piece.color == chess.BLACK), solid, "danger" if in_check else None)

    rows = [[cell(8 * rank + file) for file in range(8)] for rank in reversed(range(8))]
    return Diagram(rows, chess.RANK_NAMES[::-1], chess.FILE_NAMES, "checkered", notes)
