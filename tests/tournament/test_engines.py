import contextlib
import shutil
import sys
from pathlib import Path

import chess.pgn
import pytest

from games import Chess
from mcts.catalog import parse_agent
from mcts.tournament import run

STOCKFISH = shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games")
needs_stockfish = pytest.mark.skipif(not STOCKFISH, reason="Stockfish is not installed")


@pytest.fixture
def log(tmp_path):
    (tmp_path / "engine.log").touch()
    return tmp_path / "engine.log"


@pytest.fixture
def fake(log, is_gone, wait_for):
    """Names a fake engine. After the test, none of its processes may be left."""
    script = Path(__file__).with_name("fake_engine.py").as_posix()
    yield (
        lambda mode, more="": (
            f"""uci:cmd={sys.executable},args="-S '{script}' {mode} '{log.as_posix()}'"{more}"""
        )
    )
    pids = [int(line[4:]) for line in log.read_text().splitlines() if line.startswith("pid ")]
    wait_for(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize(
    ("mode", "more", "end", "words"),
    [
        ("exit", ",nodes=5000", "crash", "status 3"),
        ("hang", ",timeout=1", "hang", "did not answer"),
        ("illegal", "", "illegal", "e2e5"),
        ("none", "", "illegal", "no move"),
        ("null", "", "illegal", "no move"),
        ("blank", "", "illegal", "no move"),
    ],
)
def test_a_faulty_engine_forfeits_and_the_run_goes_on(fake, tmp_path, stored, mode, more, end, words):
    report = run("chess", [fake(mode, more), "random"], games=2, jobs=1, out=tmp_path / "run")
    assert (report.standings[0].agent, report.standings[0].wins) == ("random", 2)
    assert [(game["end"], words in game["reason"]) for game in stored(tmp_path / "run")] == [(end, True)] * 2


def test_a_flag_against_a_bare_king_is_a_draw(fake, tmp_path, stored, only_pauses_take_time):
    position = "4k3/8/8/8/8/8/P7/R3K3 w - - 0 1"
    run(
        "chess",
        [fake("hang"), "random"],
        games=2,
        clock=(0.3, 0),
        position=position,
        jobs=1,
        out=tmp_path / "run",
    )
    ends = {
        game["seats"].index("random"): (game["end"], game["rewards"]) for game in stored(tmp_path / "run")
    }
    assert ends == {0: ("time", [1, 0]), 1: ("time", [0.5, 0.5])}


def test_an_engine_gets_its_options_the_clock_and_the_history(fake, log):
    engines = [fake("fair", ",Own Book=False,Path=./a/1"), fake("stubborn")]
    report = run("chess", engines, games=2, clock=(60, 0.5), jobs=1)
    assert [(row.draws, row.simulations_per_move) for row in report.standings] == [(2, 42)] * 2
    lines = log.read_text().splitlines()
    assert {"setoption name Own Book value false", "setoption name Path value ./a/1"} <= set(lines)
    assert "go wtime 60000 btime 60000 winc 500 binc 500" in lines
    assert lines.count("position startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1") == 2


@pytest.mark.parametrize(
    ("mode", "more", "words"),
    [
        ("mute", "", "does not answer"),
        ("fair", ",Hash=1", "Hash"),
        ("fair", ",Own Book=7", "true or"),
    ],
)
def test_an_engine_that_cannot_start_is_an_error_before_play(fake, tmp_path, monkeypatch, mode, more, words):
    if mode == "mute":
        monkeypatch.setattr("games.chess.outside_engine.HANDSHAKE_SECONDS", 0.5)
    with pytest.raises(ValueError, match=words):
        run("chess", ["random", fake(mode, more)], out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_engines_arguments_keep_their_backslashes():
    engine = parse_agent(rf"""uci:cmd={sys.executable},args="C:\nets\a.nn 'b c' #1",depth=1""").build()
    assert engine._command[1:] == [r"C:\nets\a.nn", "b c", "#1"]


def test_the_timeout_of_a_move_does_not_hurry_an_engines_start(fake, log):
    with contextlib.closing(parse_agent(fake("fair", ",timeout=1e-6")).build()) as engine:
        engine.prepare(Chess())
    assert "isready" in log.read_text()


@pytest.mark.parametrize(("how", "jobs"), [("kill", 2), ("terminate", 1)])
def test_no_hung_engine_outlives_a_stopped_run(fake, log, launch, wait_for, how, jobs):
    process = launch("mcts.cli", "tournament", "chess", fake("hang"), "random", "--jobs", jobs)
    wait_for(lambda: log.read_text().count("\ngo ") == jobs)
    getattr(process, how)()
    assert process.wait(60) != 0


@needs_stockfish
def test_stockfish_at_a_path_with_spaces_beats_random_and_the_pgn_says_so(tmp_path, monkeypatch):
    (tmp_path / "my engines/v 2").mkdir(parents=True)
    (tmp_path / "my engines/v 2/engine").symlink_to(STOCKFISH)
    (tmp_path / "book.epd").write_text("r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R b KQkq - 3 20\n")
    monkeypatch.chdir(tmp_path)
    engine = 'uci:cmd="my engines/v 2/engine",Hash=1,nodes=3000'
    report = run("chess", [engine, "random"], games=2, jobs=1, openings="book.epd", pgn="games.pgn")
    assert (report.standings[0].agent, report.standings[0].wins) == (engine, 2)
    with open("games.pgn") as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert len(games) == 2
    for game in games:
        assert game.board().fullmove_number == 20
        assert game.end().board().result() == game.headers["Result"]
        assert game.headers["White" if game.headers["Result"] == "1-0" else "Black"] == engine


@pytest.mark.skipif(sys.platform == "win32", reason="needs a script that runs as a program")
def test_a_rebuilt_engine_does_not_extend_a_run(tmp_path, log):
    program, script = tmp_path / "engine", Path(__file__).with_name("fake_engine.py")
    program.write_text(f"#!/bin/sh\nexec '{sys.executable}' '{script}' none '{log}'\n")
    program.chmod(0o755)
    run("chess", [f"uci:cmd={program}", "random"], games=2, jobs=1, out=tmp_path / "run")
    program.write_text(program.read_text().replace("none", "null"))
    with pytest.raises(ValueError, match="engine has changed"):
        run("chess", [f"uci:cmd={program}", "random"], games=4, jobs=1, out=tmp_path / "run")
