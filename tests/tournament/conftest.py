import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from typer.testing import CliRunner

import mcts.cli
from mcts.catalog.loading import load_object

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Where runs without `out` are kept."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr("platformdirs.user_state_path", lambda name: tmp_path / "state" / name)
    return tmp_path / "state" / "mcts-arena" / "tournaments"


@pytest.fixture
def toy():
    return lambda name: f"{HERE / 'toy_games.py'}:{name}"


@pytest.fixture
def only_pauses_take_time(toy, monkeypatch):
    """In this process, the clocks of a game run only while a toy agent pauses."""
    pauses = []
    clock = SimpleNamespace(sleep=pauses.append, perf_counter=lambda: sum(pauses))
    monkeypatch.setattr(sys.modules[load_object(toy("Trouble")).__module__], "time", clock)
    monkeypatch.setattr("mcts.tournament.contestant.time", clock)


@pytest.fixture
def shared():
    data = HERE.parents[2] / "shared" / "data"
    if not data.is_dir():
        pytest.skip("the outside test data is absent")
    return data


@pytest.fixture
def cli():
    return lambda *words: CliRunner().invoke(mcts.cli.app, [str(word) for word in words])


@pytest.fixture
def stored():
    """A folder's games in the schedule's order, without the times that they took."""

    def read(folder):
        games = [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]
        return sorted((game | {"seconds": None} for game in games), key=lambda g: (g["pairing"], g["number"]))

    return read


@pytest.fixture
def launch():
    """Starts `python -m ...`, and ends what is left of it after the test."""
    started = []

    def start(module, *words, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
        started.append(psutil.Popen([sys.executable, "-m", module, *map(str, words)], **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.communicate()


@pytest.fixture
def wait_for():
    def wait(condition):
        give_up = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < give_up
            time.sleep(0.01)

    return wait


@pytest.fixture
def is_gone():
    def gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return gone
