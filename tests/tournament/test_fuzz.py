"""Mangled names and stored tournaments give a result or a ValueError. FUZZ_SECONDS makes each run longer."""

import contextlib
import itertools
import json
import os
import random
import time
from pathlib import Path

from mcts import GameError
from mcts.catalog import expand_sweep, load_game, parse_agent
from mcts.cli.report import present
from mcts.tournament import export, load, run

PIECES = [
    *":,=/\"'()[] \t\n\0.-+#{}\\é٣²",
    *"nan inf 1e999 -1 0 1e18 0x1 1_0 none true 0.5 1/2 (1,2)".split(),  # noqa: SIM905
    *".py :: a.py:B ... ** seed= depth= textbook= cp=".split(),  # noqa: SIM905
    "9" * 400,
    "(" * 300,
    "\udc80",
]
VALUES = [
    None,
    True,
    -1,
    0,
    2,
    3,
    10**30,
    10**400,
    0.5,
    1e308,
    -1e308,
    float("nan"),
    "",
    "random",
    "\x1b[2J",
    "\ud800",
    [],
    {},
    [[]],
    [1],
    [1, 2],
    [-1, 0],
    ["random", "random"],
    {"a": 1},
]


def rounds(count):
    if seconds := os.environ.get("FUZZ_SECONDS"):
        stop = time.monotonic() + float(seconds)
        return itertools.takewhile(lambda _: time.monotonic() < stop, itertools.count())
    return range(count)


def mangled(text, rng, keep=0):
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(keep, len(text))
        text = text[:at] + rng.choice(["", rng.choice(PIECES)]) + text[at + rng.choice((0, 0, 1, 4)) :]
    return text


def test_names(toy):
    games = ["tictactoe", "pgame:branching=2,depth=20", "hex:size=5", toy("Sums:players=3,scale=0.5")]
    agents = [
        "uct:cp=0.1/0.3,simulations=100",
        "default:final=mean,rave=on,memory_mb=8",
        "exp3-ix:eta=0.1,gamma=0.1",
        "alphabeta:depth=2",
        "uci:cmd='a b/c',Skill Level=3",
        toy("Trouble:kind=x,pause=1"),
    ]
    folder, accepted = toy("")[:-1], 0
    for seed in rounds(1500):
        rng = random.Random(seed)
        text = rng.choice(games + agents)
        name = mangled(text, rng, keep=len(folder) if text.startswith(folder) else 0)
        with contextlib.suppress(ValueError, GameError):
            if text in games:
                load_game(name)
            else:
                for agent in expand_sweep(name):
                    parse_agent(agent).build(0)
            accepted += 1
    assert accepted > 50


def with_one_value_changed(document, rng):
    holder = document
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.6):
            break
        holder = holder[key]
    holder[key] = rng.choice(VALUES)
    if rng.random() < 0.1:
        del holder[key]
    return document


def test_stored_tournaments(toy, tmp_path, capsys, monkeypatch, only_pauses_take_time):
    monkeypatch.chdir(Path(__file__).parent)  # with no path and no timing in them, the files never vary
    agents, options = ["random", "alphabeta:depth=1"], {"games": 4, "jobs": 1}
    run("toy_games.py:Bids", agents, sprt=(0, 5), clock=(9, 1), out=tmp_path / "a", **options)
    run("toy_games.py:Sums:players=3", ["random"] * 3, out=tmp_path / "b", **options)
    accepted = 0
    for seed in rounds(400):
        rng = random.Random(seed)
        path = tmp_path / rng.choice("ab") / rng.choice(["settings.json", "games.jsonl"])
        clean = path.read_text()
        parts = clean.splitlines() if path.suffix == ".jsonl" else [clean]
        at = rng.randrange(len(parts))
        if rng.random() < 0.3:
            parts[at] = mangled(parts[at], rng)
        else:
            parts[at] = json.dumps(with_one_value_changed(json.loads(parts[at]), rng))
        path.write_text("\n".join(parts) + "\n", encoding="utf-8", errors="surrogateescape")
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
            export.write_games(path.parent, report.settings, None, csv=tmp_path / "games.csv")
        path.write_text(clean)
    assert accepted > 20
