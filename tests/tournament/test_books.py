from collections import Counter

import pytest

from games.chess import Chess
from mcts.catalog import load_game
from mcts.tournament import books, run

FEN = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
PGN = '[Event "One"]\n[Result "1-0"]\n\n1. e4 {café} e5\n2. Nf3 1-0\n\n[Event "Two"]\n\n1. d4 (1. c4) d5 *\n'
LINES = [(None, ("e4", "e5", "Nf3")), (None, ("d4", "d5"))]

AS_SAVED = {
    "clean": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n \n")).encode(),
    "no blank lines": lambda text: text.replace("\n\n", "\n").rstrip().encode(),
    "padded": lambda text: text.replace("\n", " \t\n  ").encode(),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, state=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return books.read_book(state or Chess(), tmp_path / name)

    return write_and_read


@pytest.mark.parametrize("saved", AS_SAVED.values(), ids=AS_SAVED)
def test_a_book_reads_the_same_however_it_was_saved(read, toy, saved):
    assert read("book.PGN", saved(PGN)) == read("pgn.txt", saved(PGN)) == LINES
    assert read("lines.txt", saved("# café\n1.e4 e5 2. Nf3\nd2d4, d7d5\n")) == LINES
    epd = f'{FEN} 3 9\n{FEN} bm e5; id "café; hmvc 7";\n{FEN} hmvc 3; fmvn 9;\n{FEN}; x\n'
    assert read("book.EPD", saved(epd)) == [(f"{FEN} {counters}", ()) for counters in ("3 9", "0 1") * 2]
    assert read("any.txt", saved("4 0 8\n1. 0, 1 # a remark\n"), load_game(toy("Noughts"))) == [
        (None, ("4", "0", "8")),
        (None, ("0", "1")),
    ]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("b.pgn", "1. d4 *\n\n1. e4 e5 2. Ke3 Nc6 *", r"b\.pgn, game 2: move 2\. Ke3"),
        pytest.param("b.pgn", PGN.encode("utf-16"), "save it as UTF-8", id="utf-16"),
        ("b.txt", "Nf3 Nf6 Ng1 Ng8 " * 2 + "e4", "line 1: the game is already over"),
        ("b.epd", f"{FEN} 0 {10**20}", "line 1.*move counter"),
        ("b.pgn", "1. e4 e5 2. Sf3 Sc6 *", "Sf3 is not a move"),
        ("b.pgn", "1. e4 e5 2. Nf9 *", "Nf9 is not a move"),
        ("b.pgn", "1. e4 { e5 2. Nf3 *", "not closed"),
        ("b.pgn", "1. e4 -- 2. d4 *", "pass the turn"),
        ("b.pgn", "1. f3 e5 2. g4 Qh4# 0-1", "already over"),
        ("b.pgn", '[Variant "Atomic"]\n\n1. e4 *', "standard chess"),
        ("b.pgn", "\n", "no openings"),
        ("b.epd", f"{FEN}\n8/8/8/8/8/8/8/K7 w - - 0 1", "line 2.*no black king"),
        ("b.epd", FEN[:30], "line 1.*four fields"),
        ("b.txt", "e4 e4", r"line 1: move 1\.\.\. e4"),
    ],
)
def test_a_bad_book_is_refused_with_the_place(read, name, text, words):
    with pytest.raises(ValueError, match=words):
        read(name, text)


def test_a_bad_line_of_any_game_is_refused_with_the_place(read, toy):
    with pytest.raises(ValueError, match="line 2: move 2: 4 is not a legal move"):
        read("b.txt", "0\n4 4\n", load_game(toy("Noughts")))


def test_a_huge_book_is_refused(read, monkeypatch):
    monkeypatch.setattr(books, "MOST_BOOK_BYTES", 10)
    with pytest.raises(ValueError, match="larger than"):
        read("b.pgn", PGN)


def test_a_book_is_used_up_before_it_repeats_and_cannot_be_swapped(toy, tmp_path, stored):
    (book := tmp_path / "book.txt").write_text("\n".join("012345678"))
    options = {"games": 18, "jobs": 1, "openings": book, "out": tmp_path / "run"}
    run(toy("Noughts"), ["random", "random"], **options)
    assert Counter(game["moves"][0] for game in stored(tmp_path / "run")) == dict.fromkeys("012345678", 2)
    with pytest.raises(ValueError, match="overwrite"):
        run(toy("Noughts"), ["random", "random"], csv=book, **options)
    book.write_text("4\n")
    with pytest.raises(ValueError, match="openings were not these"):
        run(toy("Noughts"), ["random", "random"], **options)


def test_a_record_reads_back_whatever_the_names(tmp_path):
    names = ['a "b" \\ ]\n[Result "0-1"]', "c"]
    text = Chess.write_record(
        f"{FEN} 0 1", ["e5", "g1f3"], names=names, rewards=(1, 0), comment="} 2... a6 {"
    )
    (tmp_path / "game.pgn").write_text(text)
    assert Chess.read_record(tmp_path / "game.pgn") == (f"{FEN} 0 1", ("e5", "Nf3"))
    assert '\n[Result "1-0"]' in text


@pytest.mark.parametrize(
    ("name", "plies"),
    [
        ("openings/fastchess_openings.epd", [0] * 100),
        ("openings/fastchess_test.epd", [0] * 3),
        ("openings/fastchess_test.pgn", [16, 16, 16, 0, 0, 0]),
        ("openings/8moves_v3_500.pgn", [16] * 500),
        ("tactics/wacnew.epd", [0] * 300),
        ("pgn/utf8-bom.pgn", [0, 0]),
        ("pgn/variations-nags-and-comments.pgn", [13]),
        ("pgn/kasparov-deep-blue-1997.pgn", [89, 89, 95, 111, 98, 37]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_real_books(shared, name, plies):
    assert [len(moves) for _, moves in Chess.read_book(shared / name)] == plies


@pytest.mark.parametrize(
    ("name", "plies"), [("chessbase-empty-line", 134), ("stockfish-learning", 154), ("uci-moves", 113)]
)
def test_real_records(shared, name, plies):
    assert len(Chess.read_record(shared / f"pgn/{name}.pgn")[1]) == plies


def test_fens_in_an_epd_file_keep_their_counters(shared):
    path = shared / "openings/fastchess_openings.epd"
    expected = [line.split()[4:] for line in path.read_text().splitlines()]
    assert [fen.split()[4:] for fen, _ in Chess.read_book(path)] == expected


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("openings/fastchess_test_invalid.pgn", r"game 1: move 4\. Ka1"),
        ("pgn/anastasian-lewis.pgn", r"41\.\.\. Z0"),
    ],
)
def test_real_bad_books(shared, name, words):
    with pytest.raises(ValueError, match=words):
        Chess.read_book(shared / name)
