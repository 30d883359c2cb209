"""Compiled code is kept on disk, and is never stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest

import mcts
from games import TicTacToe
from mcts.native.sources import Sources

GAME = """
from typing import NamedTuple
import mcts
{header}

@mcts.compiled
class Pick(NamedTuple):
    picked: int = -1

    def player(self):
        return 0

    def legal_actions(self):
        for action in range(5):
            yield action

    def play(self, action):
        return Pick(action)

    def rewards(self):
        return None if self.picked < 0 else (float(self.picked == {best}), 0.0)

"""
SEARCH = """
import sys, mcts
print(mcts.search(Pick(), simulations=50).action, "numba" in sys.modules)
"""


@pytest.fixture
def run(tmp_path):
    """Runs Python in a folder of its own, with a cache that has the loop and the policy already."""
    mcts.Agent().prepare(TicTacToe())
    shared = Path(os.environ.get("MCTS_CACHE_DIR") or platformdirs.user_cache_dir("mcts-arena"))
    (tmp_path / "cache").mkdir()
    for kernel in mcts.core.engine.kernels_for(mcts.Agent()._plan(TicTacToe())):
        shutil.copy(shared / kernel.path.name, tmp_path / "cache")

    def start(code, arguments=("-",), **environment):
        environment = os.environ | {"MCTS_CACHE_DIR": str(tmp_path / "cache")} | environment
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [sys.executable, "-B", *arguments], cwd=tmp_path, env=environment, text=True, **pipes
        )
        process.stdin.write(code)
        process.stdin.close()
        return process

    def finish(code, *arguments, **environment):
        with (
            code if isinstance(code, subprocess.Popen) else start(code, *arguments, **environment) as process
        ):
            printed, errors = process.stdout.read(), process.stderr.read()
        assert process.returncode == 0 and "Error" not in errors, errors
        return printed.strip()

    finish.start = start
    return finish


def test_edits_are_seen_and_an_unchanged_game_is_not_compiled_again(run, tmp_path):
    game, helper, search = tmp_path / "pick.py", tmp_path / "helper.py", "from pick import Pick" + SEARCH
    helper.write_text("OFFSET = 0\ndef best():\n    return 1 + OFFSET")
    game.write_text(GAME.format(header="import helper", best="helper.best()"))
    assert [run(search), run(search)] == ["1 True", "1 False"]
    helper.write_text("OFFSET = 1\ndef best():\n    return 1 + OFFSET")
    assert run(search) == "2 True"
    game.write_text(GAME.format(header="import helper", best="helper.best() + 1"))
    assert run(search) == "3 True"
    for value in (4, 0):
        helper.write_text(f"import enum\nclass Best(enum.IntEnum):\n    MOVE = {value}")
        game.write_text(GAME.format(header="from helper import Best", best="Best.MOVE"))
        assert run(search) == f"{value} True"
    game.unlink()
    assert run("import games, mcts; print(mcts.search(games.TicTacToe(3, 24), simulations=50).action)") == "2"


def test_two_processes_compile_at_once_and_a_damaged_entry_is_replaced(run, tmp_path):
    code, before = GAME.format(header="", best=4) + SEARCH, set((tmp_path / "cache").iterdir())
    processes = [run.start(code), run.start(code)]
    assert [run(process)[0] for process in processes] == ["4", "4"]
    [entry] = set((tmp_path / "cache").iterdir()) - before
    content = bytearray(entry.read_bytes())
    content[200] ^= 255
    entry.write_bytes(content)
    assert [run(code), run(code)] == ["4 True", "4 False"]


def test_a_home_that_cannot_be_written(run, tmp_path):
    home = tmp_path / "home"
    home.write_text("a file, so that not even root can make a folder in it")
    nowhere = {"MCTS_CACHE_DIR": "", "HOME": str(home), "XDG_CACHE_HOME": "", "LOCALAPPDATA": str(home)}
    assert run(GAME.format(header="", best=2) + SEARCH, **nowhere)[0] == "2"


def test_cached_code_is_tried_on_a_state_that_it_was_not_compiled_for(run):
    game = GAME.format(header="", best=2).replace("= -1", "= -1\n    base: int = 3")
    game = game.replace("Pick(action)", "Pick(action, self.base * self.base % 7)").replace(
        ", 0.0)", ", self.base)"
    )
    assert run(game + SEARCH) == "2 True"
    overflow = """
import types, mcts.core.both_ways
mcts.core.both_ways.time = types.SimpleNamespace(perf_counter=lambda: 0.0)  # the trial is not cut short
try:
    mcts.search(Pick(base=2**40), simulations=50)
except mcts.GameError as error:
    print(error)
"""
    assert "results differ" in run(game + overflow)


def test_redefinitions_at_the_prompt(run):
    search = "print(mcts.search(Pick(), simulations=50).action)\n"
    cells = [
        GAME.format(header="BEST = [1]\ndef best(): return BEST[0]\n", best="best()"),
        "BEST = [2]\n",
        "BEST[0] = 3\n",
        "def best(): return 4\n\n",
        GAME.format(header="", best=0),
    ]
    typed = "".join(cell.replace("\n\n    def", "\n    def") + search for cell in cells)
    assert run(typed, ("-i", "-q")).split() == ["1", "2", "3", "4", "0"]


def test_a_helper_named_like_one_of_ours_does_not_bring_ours_into_the_hash(monkeypatch):
    def uses_search(helpers):
        return mcts.mix(helpers.search + helpers.Agent)

    before = Sources([uses_search]).digest
    monkeypatch.setattr(mcts, "search", lambda: None)
    assert Sources([uses_search]).digest == before
    monkeypatch.setattr(mcts, "mix", lambda number: number)
    assert Sources([uses_search]).digest != before
