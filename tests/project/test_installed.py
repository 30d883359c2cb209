"""The wheel, used from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import chess.engine
import pytest

ROOT = Path(__file__).parents[2]

TYPED_GAME = """
from collections.abc import Iterator
from typing import NamedTuple

import games
import mcts


@mcts.compiled
class Nim(NamedTuple):
    stones: int = 21

    def player(self) -> int:
        return 0

    def legal_actions(self) -> Iterator[int]:
        yield 1

    def play(self, action: int) -> "Nim":
        return self._replace(stones=self.stones - action)

    def rewards(self) -> tuple[float, float] | None:
        return None if self.stones else (1.0, 0.0)


states: list[mcts.Game] = [Nim(), games.TicTacToe(), games.Chess(), games.PGame(depth=4)]
value: float = mcts.Agent(mcts.PUCT(c=2)).search(states[0], simulations=10).value
not_a_game: mcts.Game = "chess"
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs a program of an environment that has the wheel, and borrows its dependencies from this one."""
    folder = tmp_path_factory.mktemp("installed")
    source = folder / "source"
    for package in ("mcts", "games"):
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, source]
    subprocess.run(build, check=True, capture_output=True)
    shutil.rmtree(source)
    venv.create(folder / "env")
    paths = sysconfig.get_paths("venv", vars={"base": folder / "env", "platbase": folder / "env"})
    scripts = Path(paths["scripts"])
    install = ["--python", scripts / Path(sys.executable).name, "install", "--no-deps", "--no-index"]
    subprocess.run(
        [sys.executable, "-m", "pip", *install, *folder.glob("*.whl")], check=True, capture_output=True
    )
    (Path(paths["purelib"]) / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["MCTS_GAMES_DIR"] = str(folder / "games kept")

    def run(program, *arguments, typed=""):
        command = [scripts / program, *arguments]
        return subprocess.run(
            command, input=typed, capture_output=True, text=True, cwd=folder, env=environment
        )

    run.folder = folder
    return run


def test_it_is_the_wheel_that_runs(installed):
    printed = installed("python", "-c", "import games, mcts; print(mcts.__file__, games.__file__)").stdout
    assert printed.count(str(installed.folder / "env")) == 2


def test_it_plays(installed):
    moves = "".join(f"{column}{row}\n" for row in "123" for column in "abc")
    played = installed("mcts", "play", "tictactoe", "--simulations", "5000", "--seed", "1", typed=moves)
    assert "You lose" in played.stdout or "Draw" in played.stdout, played.stderr


def test_it_runs_a_tournament(installed):
    ran = installed(
        "mcts", "tournament", "tictactoe", "default", "random", "--games", "20", "--jobs", "2", "--json"
    )
    best = json.loads(ran.stdout)["standings"][0]
    assert (best["agent"], best["losses"]) == ("default", 0)


def test_it_speaks_uci(installed):
    [program] = installed.folder.glob("env/*/mcts-uci*")
    with chess.engine.SimpleEngine.popen_uci(str(program), timeout=300, cwd=installed.folder) as engine:
        board = chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")
        assert engine.play(board, chess.engine.Limit(nodes=2000)).move.uci() == "a1a8"


def test_a_users_game_passes_mypy(installed):
    (installed.folder / "typed_game.py").write_text(TYPED_GAME)
    report = installed("python", "-m", "mypy", "--strict", "typed_game.py").stdout
    errors = [line for line in report.splitlines() if ": error:" in line]
    assert len(errors) == 1 and f":{len(TYPED_GAME.splitlines())}:" in errors[0], report
