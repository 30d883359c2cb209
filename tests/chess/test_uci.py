import os
import queue
import subprocess
import sys

import chess
import chess.engine
import pytest
from mangling import generators, mangled

from games.chess.uci.limits import Limits
from games.chess.uci.session import Session

COMMAND = [sys.executable, "-m", "games.chess.uci"]
PATIENCE = 120  # seconds; only so that a fault cannot hang the tests
STOCK_OPTIONS = {
    "Move Overhead": 100,
    "Threads": 4,
    "Hash": 512,
    "SyzygyPath": "./syzygy/",
    "UCI_ShowWDL": True,
}
FOOLS_MATE = "position startpos moves f2f3 e7e5 g2g4"


class Gui:
    """Talks to a session in this process."""

    def __init__(self):
        self.lines = queue.Queue()
        self.session = Session(self)

    def write(self, text):
        if text.strip():
            self.lines.put(text)

    def flush(self):
        pass

    def say(self, *commands):
        for command in commands:
            assert self.session.handle(command)

    def until(self, words):
        heard = [self.lines.get(timeout=PATIENCE)]
        while words not in heard[-1]:
            heard.append(self.lines.get(timeout=PATIENCE))
        return heard

    def move(self, *commands):
        self.say(*commands)
        return self.until("bestmove")[-1].split()[1]

    def has_not_moved(self):
        self.say("isready")
        return not any(line.startswith("bestmove") for line in self.until("readyok"))


@pytest.fixture
def gui():
    gui = Gui()
    yield gui
    gui.session.stop()


def is_legal(move, fen=chess.STARTING_FEN):
    return chess.Move.from_uci(move) in chess.Board(fen).legal_moves


def test_a_client_plays_and_ponders_with_lichess_bots_stock_options(gui):
    gui.say("isready")  # compiles once, for the program below as well
    board = chess.Board()
    with chess.engine.SimpleEngine.popen_uci(COMMAND, timeout=PATIENCE) as engine:
        engine.configure(STOCK_OPTIONS)
        for _ in range(4):
            clocks = chess.engine.Limit(white_clock=3, black_clock=3, white_inc=0, black_inc=0)
            played = engine.play(board, clocks, ponder=True, info=chess.engine.INFO_ALL)
            assert {"score", "wdl", "nodes", "nps", "pv", "depth"} <= played.info.keys()
            assert played.info["wdl"].relative.total() == 1000
            board.push(played.move)
            board.push(played.ponder or next(iter(board.legal_moves)))


def test_uci_is_answered_without_the_compiler_and_piped_commands_are_finished():
    program = "import sys, games.chess.uci as uci; uci.main(); print('numba' in sys.modules)"
    answer = subprocess.run(
        [sys.executable, "-c", program], input=b"\xef\xbb\xbfuci\r\n\xff\n", capture_output=True
    )
    assert b"uciok" in answer.stdout
    assert answer.stdout.split()[-1] == b"False"
    answer = subprocess.run(COMMAND, input="go nodes 500\n", capture_output=True, text=True, env=os.environ)
    assert is_legal(answer.stdout.splitlines()[-1].split()[1])


def test_an_infinite_search_holds_back_even_a_mate_until_stop(gui):
    gui.say(FOOLS_MATE, "go infinite")
    assert not any("bestmove" in line for line in gui.until(" score mate 1 "))
    assert gui.has_not_moved()
    assert gui.move("stop") == "d8h4"


@pytest.mark.parametrize("position", ["position startpos moves e2e4", FOOLS_MATE])
@pytest.mark.parametrize("release", ["ponderhit", "stop"])
def test_pondering_gives_exactly_one_move_and_only_when_released(gui, position, release):
    gui.say(position, "go ponder wtime 1 btime 1")
    gui.until("info depth")
    assert gui.has_not_moved()
    assert gui.move(release) != "0000"
    gui.say("stop", "ponderhit")
    assert gui.has_not_moved()


@pytest.mark.parametrize(
    "limits",
    [
        "wtime 1 btime 60000 winc 0 binc 0",
        "wtime -50 btime 0",
        "movetime 20",
        "movetime 0",
        "nodes 0",
        "depth 3",
        "nodes many",
        "mate 1",
        "wtime 200 btime 200 movestogo 1",
    ],
)
def test_every_limit_ends_in_a_legal_move(gui, limits):
    assert is_legal(gui.move("position startpos", f"go {limits}"))


@pytest.mark.parametrize(
    ("limits", "least", "most"),
    [
        ("wtime 866320 btime 852039 winc 14000 binc 14000 depth 5 movetime 2000", 1.8, 1.99),
        (f"movetime {10**30}", 1e6, 1e9),
        ("movetime 10000", 9, 9.99),
        ("wtime 1 btime 60000 winc 0 binc 0", 0, 0.001),
        ("wtime 60000 btime 1", 1, 6),
        ("wtime 500 btime 500 winc 10000 binc 10000", 0.05, 0.4),
        ("wtime 10000 btime 10000 movestogo 1", 5, 9),
    ],
)
def test_the_tightest_time_limit_wins(limits, least, most):
    assert least <= Limits.read(limits.split()).seconds(0, overhead=100) <= most


@pytest.mark.parametrize(
    ("position", "fen"),
    [
        ("startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 2, chess.STARTING_FEN),
        ("startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 40, chess.STARTING_FEN),
        ("fen {}", "4k3/8/8/8/8/8/R7/4K3 w - - 120 90"),
        ("fen {}", "4k3/8/8/8/8/8/N7/4K3 w - - 0 1"),
    ],
)
def test_a_draw_that_nobody_claimed_still_gets_a_move(gui, position, fen):
    assert is_legal(gui.move(f"position {position.format(fen)}", "go nodes 50"), fen)


def test_no_move_is_made_up_where_there_is_none(gui):
    gui.say(f"{FOOLS_MATE} d8h4", "go nodes 10")
    assert gui.until("bestmove") == ["info depth 0 score mate 0", "bestmove 0000"]


@pytest.mark.parametrize("bad", ["fen 8/8/8/8/8/8/8/K7 w - - 0 1", "fen x", "startpos moves e2e5", "", "fen"])
def test_a_bad_position_is_named_and_never_searched_in_place_of_another(gui, bad):
    gui.say("position startpos", f"position {bad}")
    assert gui.until("info string")[-1].startswith("info string position: ")
    assert gui.move("go nodes 10") == "0000"
    assert gui.move(FOOLS_MATE, "go nodes 100") == "d8h4"


def test_unknown_commands_and_options_are_named_and_change_nothing(gui):
    gui.say(
        "",
        "xyzzy",
        "setoption",
        "setoption name Hash value lots",
        "setoption name Foo value 1",
        "joho isready",
    )
    assert [line.split()[0] for line in gui.until("readyok")] == ["info"] * 4 + ["readyok"]


def test_a_position_may_take_moves_back(gui):
    gui.say("position startpos moves f2f3 e7e5 g2g3 a7a6")
    assert gui.move(FOOLS_MATE, "go nodes 100") == "d8h4"
    assert is_legal(gui.move("position startpos", "go nodes 10"))


def test_searchmoves_and_multipv(gui):
    gui.say("setoption name multipv value 2", FOOLS_MATE, "go searchmoves a7a6 h7h6 b8c6 e2e4 nodes 300")
    lines = [line.split() for line in gui.until("bestmove") if " pv " in line][-2:]
    assert [line[line.index("multipv") + 1] for line in lines] == ["1", "2"]
    assert {line[line.index("pv") + 1] for line in lines} < {"a7a6", "h7h6", "b8c6"}
    assert gui.move("go nodes 100") == "d8h4"


@pytest.mark.parametrize(
    ("fen", "score"),
    [("k7/8/2K5/8/8/8/8/7R w - - 0 1", "mate 2"), ("k7/2K5/8/8/8/8/8/7R b - - 0 1", "mate -1")],
)
def test_mates_are_counted_in_moves_from_the_engines_side(gui, fen, score):
    gui.say(f"position fen {fen}", "go infinite")
    heard = gui.until(f" score {score} ")
    gui.say("stop")
    assert f" score {score} " in (heard + gui.until("bestmove"))[-2]


@pytest.mark.filterwarnings("error")  # an exception in a thread is a warning
def test_mangled_commands_get_one_legal_move_for_each_go(gui):
    fen = "r3k2r/pP6/8/3pP3/8/8/8/R3K2R w KQkq d6 0 20"
    positions = [f"position fen {fen}", f"position fen {fen} moves e5d6 e8g8 b7b8q", f"{FOOLS_MATE} d8h4"]
    others = ["setoption name Hash value 8", "setoption name MultiPV value 3", "ucinewgame", "ponderhit"]
    limits = [
        "nodes 30 depth 4 mate 2",
        "movetime 2 searchmoves a1a2 d8h4",
        "ponder wtime 90 btime 90 winc 9",
    ]
    words = [" moves ", " fen ", " infinite ", " value ", " 0000", *"KQkqPpnb12345678/"]
    for rng in generators(400):
        lines = [rng.choice(positions), rng.choice(others), rng.choice(limits)]
        at = rng.randrange(3)
        lines[at] = mangled(lines[at], rng, words)
        gui.say(*lines[:2], f"go {lines[2]}", rng.choice(["", "ponderhit"]), "stop", "isready")
        heard = [line.split() for line in gui.until("readyok")]
        assert {line[0] for line in heard} <= {"info", "bestmove", "readyok", "id", "option", "uciok"}, lines
        (move,) = (line[1] for line in heard if line[0] == "bestmove")
        state = gui.session._state
        legal = [move.uci() for move in state.to_board().legal_moves] if state else []
        assert move in (legal or ["0000"]), lines
