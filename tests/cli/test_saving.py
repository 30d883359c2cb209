"""Saving, keeping and loading games."""

import json
import random
import re
from pathlib import Path

import chess.pgn
import pytest

from mcts.catalog import load_game
from mcts.cli.history import History
from mcts.game import random_step

TWO = ("--humans", "2", "--no-review")


def last_board(output):
    return output.split("\n\n")[-2]


def kept(folder):
    return sorted((folder / "kept" / "unfinished").glob("*"))


@pytest.mark.parametrize("leaving", [["quit"], []])
def test_a_game_that_is_left_resumes_from_any_folder(run, folder, monkeypatch, leaving):
    output = run("play", "own.py:Nim:stones=9", "--agent", "own.py:First", typed=["3", *leaving])
    assert "mcts play --resume" in output
    monkeypatch.chdir(folder / "kept")
    assert "stones=5" in run("play", "--resume", typed=["help"])
    assert len(kept(folder)) == 1
    assert "You win" in run("play", "--resume", "--no-review", typed=["1", "3"])
    assert kept(folder) == []


def test_a_new_game_does_not_displace_a_kept_one(run, folder):
    first = run("play", "tictactoe", *TWO, typed=["a1"])
    run("play", "connect4", *TWO, typed=["1"])
    run("play", "connect4", *TWO, typed=["2"])
    run("play", "connect4", *TWO)
    assert len(kept(folder)) == 3
    assert last_board(run("play", "tictactoe", "--resume")) == last_board(first)


def test_a_damaged_kept_game_does_not_block_the_others(run, folder):
    run("play", "tictactoe", *TWO, typed=["a1"])
    (folder / "kept" / "unfinished" / "cut.json").write_text("{")
    assert "Your move, O" in run("play", "--resume")


def test_a_game_is_saved_in_the_working_folder_if_it_cannot_be_kept(run, folder):
    (folder / "kept").write_text("a file in the folder's place")
    output = run("play", "tictactoe", *TWO, typed=["a1"])
    assert json.loads(Path(re.search("Saved as (.*)", output)[1]).read_text())["moves"] == ["a1"]


def test_saving_never_overwrites_another_game(run, folder):
    run("play", "tictactoe", *TWO, typed=["a1", "save my game", "b2", "save my game"])
    mine = (folder / "my game.json").read_text()
    assert json.loads(mine)["moves"] == ["a1", "b2"]
    output = run(
        "play", "tictactoe", *TWO, typed=["c3", 'save "my game.json"', "save", "save", "save no/such/x"]
    )
    assert "already exists" in output and "No such file" in output
    assert (folder / "my game.json").read_text() == mine
    assert len(list(folder.glob("tictactoe-*.json"))) == 2


def test_a_loaded_game_can_be_saved_again_but_is_not_touched_unasked(run, folder):
    run("play", "tictactoe", *TWO, typed=["a1", "save g"])
    run("play", "--load", "g.json", typed=["b2"])
    assert json.loads((folder / "g.json").read_text())["moves"] == ["a1"]
    run("play", "--load", "g.json", typed=["c3", "save g"])
    assert json.loads((folder / "g.json").read_text())["moves"] == ["a1", "c3"]


def test_chess_saves_and_loads_pgn(run, folder):
    fen = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
    played = run("play", "chess", "--position", fen, *TWO, typed=["0-0", "e8c8", "save g"])
    with open("g.pgn") as file:
        game = chess.pgn.read_game(file)
    assert (game.headers["FEN"], str(game.mainline_moves())) == (fen, "1. O-O O-O-O")
    assert last_board(run("play", "--load", "g.pgn", *TWO)) == last_board(played)


def test_a_resignation_is_in_the_pgn(run):
    output = run("play", "chess", *TWO, typed=["e4", "resign"])
    assert '[Result "1-0"]' in Path(re.search("saved as (.*)", output)[1]).read_text()


def test_in_a_pgn_the_human_takes_the_side_to_move(run, folder):
    (folder / "g.pgn").write_bytes(b"\xef\xbb\xbf1. e4 {caf\xe9} e5 (1... c5) 2. Nf3 *\r\n")
    assert "Black: you" in run("play", "--load", "g.pgn")


def test_a_bad_move_in_a_pgn_is_named(run, folder):
    (folder / "g.pgn").write_text("1. e4 e5 2. Ke3 Nc6 *")
    assert re.search("g.pgn, game 1.*Ke3", run("play", "--load", "g.pgn", status=2))


@pytest.fixture
def edited(run, folder):
    run("play", "tictactoe", "--agent", "random", typed=["save g"])

    def edited(encoding="utf-8", **changes):
        path = folder / "g.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes), encoding)
        return "g.json"

    return edited


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_saved_game_loads_as_an_editor_saves_it(run, edited, encoding):
    assert ". X ." in run("play", "--load", edited(encoding, moves=["B2", "a1"]))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "not a saved game"),
        ({"moves": "a1"}, "'moves' cannot be"),
        ({"moves": ["a1", "a1"]}, "g.json: move 2"),
        ({"moves": [["a1", "a2"]]}, "only one player moves"),
        ({"seats": ["human"]}, "seats do not fit"),
        ({"resigned": 7}, "seats do not fit"),
        ({"simulations": 0}, "simulations must be"),
        ({"mvoes": []}, "'mvoes' is not a field"),
        ({"position": "x" * 2**20}, "up to 1 MB"),
    ],
)
def test_a_bad_saved_game_is_refused_with_the_cause(run, edited, changes, message):
    assert message in run("play", "--load", edited(**changes), status=2)


@pytest.mark.parametrize(
    "changes",
    [
        {"game": "trap.py:Game"},
        {"game": "trap:Game"},
        {"seats": ["human", "trap.py:Agent"]},
        {"seats": ["human", "default:evaluate=trap.py:value"]},
        {"seats": ["human", "uci:cmd=./no-such-engine"]},
    ],
)
def test_a_saved_game_runs_no_code_that_the_user_has_not_named(run, edited, folder, changes):
    (folder / "trap.py").write_text("open('ran', 'w').close()")
    assert "to run that" in run("play", "--load", edited(**changes), status=2)
    assert not (folder / "ran").exists()


def test_a_users_game_loads_once_it_is_named(run):
    run("play", "own.py:Nim:stones=9", *TWO, typed=["2", "save g"])
    assert "stones=7" in run("play", "own.py:Nim", "--load", "g.json")


@pytest.mark.parametrize(
    "game", ["chess", "hex", "pig", "goofspiel", "whist", "own.py:Guess", "own.py:Pennies"]
)
def test_random_games_survive_being_written_and_read(game):
    rng = random.Random(1)
    for _ in range(3):
        history = History(load_game(game))
        while history.state.rewards() is None and len(history.steps) < 80:
            history.push(random_step(history.state, rng))
        assert History(load_game(game), json.loads(json.dumps(history.written))).steps == history.steps
