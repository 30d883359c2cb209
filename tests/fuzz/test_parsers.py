"""Mangled names and files give a sound result or one message, and never a traceback."""

import contextlib
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from mangling import PIECES, generators, mangled, mangled_json
from typer.testing import CliRunner

import mcts
from games import Chess, TicTacToe
from mcts.catalog import agent_names, expand_sweep, game_names, load_game, parse_agent
from mcts.cli import app
from mcts.cli.report import present
from mcts.tournament import books, export, load, run
from mcts.tournament.openings import start_of_round

FEN = "r3k2r/pP6/8/3pP3/8/8/8/R3K2R w KQkq d6 0 20"
BOOKS = {
    "book.pgn": f'[FEN "{FEN}"]\n\n20. exd6 {{ok}} O-O (20... Kd7 $2) 21. b8=Q *\n\n1. e4 e5 1-0\n',
    "book.epd": f'{FEN}\n{FEN[:-5]} bm O-O; id "x"; hmvc 3; fmvn 9;\n',
    "book.txt": "# a remark\n1. e4 e5 2. Nf3\nd2d4, d7d5\n",
    "cells.txt": 'a1 "b2" # a remark\n1. c3, a2\n',
}
CHESS_WORDS = [
    "--",
    "O-O",
    "e8",
    "Qb8",
    "k",
    "1-0",
    "1.",
    '[Variant "x"]',
    '[SetUp "0"]',
    "\n\n",
    "hmvc ",
    "~",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """With no path and no timing in them, the files that are mangled never vary."""
    shutil.copy(Path(__file__).parents[1] / "tournament/toy_games.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCTS_GAMES_DIR", str(tmp_path / "kept"))
    monkeypatch.setattr("mcts.tournament.contestant.time", SimpleNamespace(perf_counter=lambda: 0.0))


def is_accepted(*words, typed=""):
    try:
        outcome = CliRunner().invoke(app, words, typed, catch_exceptions=False)
    except Exception as error:
        error.add_note(ascii(words))
        raise
    assert outcome.exit_code in (0, 2), words
    assert "\x1b" not in outcome.output and len(outcome.stderr) < 10_000, words
    return outcome.exit_code == 0


def write(path, text):
    Path(path).write_text(text, encoding="utf-8", errors="surrogateescape", newline="")


def test_names():
    games = ["tictactoe", "pgame:branching=2,depth=20", "hex:size=5", "toy_games.py:Sums:players=3,scale=0.5"]
    agents = [
        "uct:cp=0.1/0.3,simulations=100",
        "default:final=mean,rave=on,memory_mb=8",
        "exp3-ix:eta=0.1,gamma=0.1",
        "alphabeta:depth=2",
        "uci:cmd='a b/c',Skill Level=3",
        "toy_games.py:Trouble:kind=x,pause=1",
    ]
    accepted = 0
    for rng in generators(1500):
        text = rng.choice(games + agents)
        name = mangled(text, rng, ["seed=", "depth=", "textbook=", "cp=", "evaluate="])
        with contextlib.suppress(ValueError):
            if text in games:
                load_game(name)
            else:
                for agent in expand_sweep(name):
                    parse_agent(agent).build(0)
            accepted += 1
    assert accepted > 50


@pytest.mark.parametrize("name", ["hex:my_chain=12", "whist:turn=1"])
def test_the_inner_fields_of_a_built_in_game_are_no_settings(name):
    with pytest.raises(ValueError, match="is not a setting"):
        load_game(name)


def test_any_value_of_any_setting_is_searched_with_or_refused():
    games = {name: keys for name, keys in game_names().items() if keys}
    agents = {name: keys for name, keys in agent_names().items() if keys and "openspiel" not in name}
    del agents["uci"], agents["alphabeta"], agents["default"]["simulations"], agents["default"]["seconds"]
    accepted = 0
    for rng in generators(300):
        name, keys = rng.choice([*games.items(), *agents.items()])
        named = f"{name}:{rng.choice(list(keys))}={rng.choice([*PIECES, *[-1, 0, 1, 2, 3, 12, 0.5] * 4])}"
        game, agent = (named, "default") if name in games else ("tictactoe", named)
        accepted += is_accepted("analyse", game, "--agent", agent, "--simulations", "20", "--seed", "1")
    assert accepted > 30


def test_positions_and_moves():
    starts = [
        ("chess", FEN, "exd6 O-O b8=Q"),
        ("tictactoe", "X../.O./...", "a1 c3"),
        ("connect4", "4455", "1, 2"),
        ("hex:size=5", None, "a1 e5"),
        ("goofspiel:cards=4,shuffled=off", None, "1+2 3+4"),
        ("pig", None, "roll 4 hold"),
    ]
    accepted = 0
    for rng in generators(300):
        game, position, moves = rng.choice(starts)
        if position and rng.random() < 0.7:
            position, moves = mangled(position, rng, "KQkqPpnb12345678/"), ""
        else:
            moves = mangled(moves, rng, CHESS_WORDS)
        start = [f"--position={position}"] if position else []
        accepted += is_accepted("analyse", game, *start, f"--moves={moves}", "--simulations", "20")
    assert accepted > 20


def test_saved_games():
    saved = []
    for game, moves in [("chess", "e4 e5"), ("goofspiel:cards=4", "1+2"), ("pig", "roll 4"), ("whist", "")]:
        options = ("--moves", moves, "--agent", "random", "--seed", "1")
        assert is_accepted("play", game, *options, typed=f"save {len(saved)}.json\n")
        saved.append(Path(f"{len(saved)}.json").read_text())
    accepted = 0
    for rng in generators(300):
        write("game.json", mangled_json(rng.choice(saved), rng))
        accepted += is_accepted("play", "--load", "game.json", "--no-review", typed="undo\nresign\n")
    assert accepted > 20


def test_books():
    accepted = 0
    for rng in generators(1500):
        name = rng.choice(list(BOOKS))
        write(name, mangled(BOOKS[name], rng, CHESS_WORDS))
        state = TicTacToe() if name == "cells.txt" else Chess()
        try:
            openings = books.read_book(state, Path(name))
        except ValueError as error:
            assert name in str(error)
        else:
            accepted += 1
            for opening in openings:  # what a book lets through must not stop a run later
                assert is_searchable(start_of_round(state, None, opening, 0, 0).state)
    assert accepted > 100


def is_searchable(state):
    return mcts.search(state, simulations=2).action in state.legal_actions()


def test_stored_tournaments(capsys):
    agents, options = ["random", "alphabeta:depth=1"], {"games": 4, "jobs": 1}
    run("toy_games.py:Bids", agents, sprt=(0, 5), clock=(9, 1), out="a", **options)
    run("toy_games.py:Sums:players=3", ["random"] * 3, out="b", **options)
    accepted = 0
    for rng in generators(400):
        path = Path(rng.choice("ab"), rng.choice(["settings.json", "games.jsonl"]))
        clean = path.read_text()
        parts = clean.splitlines() if path.suffix == ".jsonl" else [clean]
        at = rng.randrange(len(parts))
        parts[at] = mangled_json(parts[at], rng)
        write(path, "\n".join(parts) + "\n")
        try:
            report = load(path.parent)
        except ValueError as error:
            assert path.name in str(error) or "games.jsonl" in str(error)
        else:
            accepted += 1
            json.dumps(report.to_dict(), allow_nan=False)
            assert all(row.elo_low < row.elo < row.elo_high for row in report.standings)
            present(report, None, as_json=False)
            assert "\x1b[2J" not in capsys.readouterr().out
            export.write_games(path.parent, report.settings, None, csv="games.csv")
        path.write_text(clean)
    assert accepted > 20
