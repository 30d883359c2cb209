import chess
import chess.variant
import pytest

from games.chess import Chess

CASTLES = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
PROMOTES = "8/4P1k1/8/8/8/8/8/4K3 w - - 0 1"
TWO_KNIGHTS = "4k3/8/8/8/8/8/8/1N2KN2 w - - 0 1"
PAWN_OR_BISHOP = "4k3/8/8/8/8/2n5/1P1B4/4K3 w - - 0 1"


@pytest.mark.parametrize(
    ("fen", "texts", "uci", "san"),
    [
        (CASTLES, "e1g1 e1h1 O-O 0-0 o-o E1G1", "e1g1", "O-O"),
        (CASTLES.replace(" w ", " b "), "e8c8 e8a8 O-O-O 0-0-0", "e8c8", "O-O-O"),
        (chess.STARTING_FEN, "Nf3 nf3 NF3 g1f3 g1-f3 Ng1-f3 Nf3!?", "g1f3", "Nf3"),
        (chess.STARTING_FEN, "b4 B4 b2b4 B2B4", "b2b4", "b4"),
        (PROMOTES, "e7e8n e8=N e8N e8n E8=N e8=N+", "e7e8n", "e8=N+"),
        (TWO_KNIGHTS, "Nbd2 nbd2 b1d2", "b1d2", "Nbd2"),
        (PAWN_OR_BISHOP, "bxc3", "b2c3", "bxc3"),
        (PAWN_OR_BISHOP, "Bxc3 Bc3", "d2c3", "Bxc3"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2", "exd6 exd6e.p. e5d6", "e5d6", "exd6"),
    ],
)
def test_spellings_of_one_move(fen, texts, uci, san):
    state = Chess.from_text(fen)
    for text in texts.split():
        action = state.parse_action(f" {text}\r\n")
        assert action in state.legal_actions()
        assert (state.to_move(action).uci(), state.format_action(action)) == (uci, san)


@pytest.mark.parametrize(
    ("fen", "text", "reason"),
    [
        *((chess.STARTING_FEN, null, "pass the turn") for null in ["--", "Z0", "0000"]),
        (chess.STARTING_FEN, "abc", "not a move"),
        (chess.STARTING_FEN, "", "not a move"),
        (chess.STARTING_FEN, "e5", "not legal"),
        (chess.STARTING_FEN, "e2e4q", "not legal"),
        (chess.STARTING_FEN, "O-O", "not legal"),
        ("4k3/8/8/8/8/8/P3r3/4K3 w - - 0 1", "a3", "in check"),
        ("4k3/8/8/8/8/2n5/rP2K3/4B3 w - - 0 1", "bxc3", "not legal"),
        (PROMOTES, "e8", "add the piece"),
        (PROMOTES, "e7e8", "add the piece"),
        (PROMOTES, "e8=K", "not legal"),
        (TWO_KNIGHTS, "Nd2", "ambiguous: Nbd2 or Nfd2"),
    ],
)
def test_a_bad_move_is_refused_with_the_reason(fen, text, reason):
    with pytest.raises(ValueError, match=reason):
        Chess.from_text(fen).parse_action(text)


@pytest.mark.parametrize(
    ("fen", "reason"),
    [
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "no black king"),
        ("4k3/8/8/8/8/8/4R3/4K3 w - - 0 1", "not to move is in check"),
        ("P3k3/8/8/8/8/8/8/4K3 w - - 0 1", "pawn stands"),
        ("hello", "not a FEN"),
        ("", "not a FEN"),
    ],
)
def test_a_bad_position_is_refused_with_the_reason(fen, reason):
    with pytest.raises(ValueError, match=reason):
        Chess.from_text(fen)


@pytest.mark.parametrize("board", [chess.Board(chess960=True), chess.variant.AtomicBoard()])
def test_variants_are_refused(board):
    with pytest.raises(ValueError, match="standard chess"):
        Chess.from_board(board)


@pytest.mark.parametrize(
    ("text", "fen"),
    [
        ("4k3/8/8/8/8/8/P7/4K3 w KQkq - 0 1", "4k3/8/8/8/8/8/P7/4K3 w - - 0 1"),
        ("4k3/8/8/4P3/8/8/8/4K3 w - d6 0 1", "4k3/8/8/4P3/8/8/8/4K3 w - - 0 1"),
        (' 4k3/8/8/8/8/8/P7/4K3  b - - id "x";\n', "4k3/8/8/8/8/8/P7/4K3 b - - 0 1"),
        ("startpos", chess.STARTING_FEN),
    ],
)
def test_untidy_positions_read_as_clean_ones(text, fen):
    assert Chess.from_text(text) == Chess.from_text(fen)
    assert Chess.from_text(text).to_board().fen() == fen


def test_from_board_leaves_the_board_alone_and_passes_over_null_moves():
    board = chess.Board()
    for move in ["Nf3", "--", "Ng1", "Nf6"]:
        board.push_san(move)
    assert Chess.from_board(board).to_board().fen() == board.fen()
    assert len(board.move_stack) == 4


def test_the_diagram_shows_the_board_from_the_viewer_and_how_the_game_ended():
    state = Chess.from_text("rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3")
    assert str(state).splitlines()[0] == "8 r n b . k b n r"
    assert str(state).splitlines()[-1] == "Checkmate"
    king = state.diagram(1).rows[0][3]
    assert (king.text, king.owner, king.mark) == ("K", 0, "danger")
