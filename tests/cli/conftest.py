import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mcts.cli import app
from mcts.cli.thinking import Budget


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty working folder but for own.py, and a place of its own for kept games."""
    shutil.copy(Path(__file__).with_name("own_games.py"), tmp_path / "own.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCTS_GAMES_DIR", str(tmp_path / "kept"))
    return tmp_path


@pytest.fixture(autouse=True)
def hints_without_a_clock(monkeypatch):
    """In this process, the hint and the review search for a number of simulations alone."""
    monkeypatch.setattr("mcts.cli.play.session.HINT_BUDGET", Budget(simulations=20_000))
    for name, value in {"SIMULATIONS": 20_000, "SECONDS_A_SEARCH": 1e6, "SECONDS_IN_ALL": 1e6}.items():
        monkeypatch.setattr(f"mcts.cli.play.review.{name}", value)


@pytest.fixture
def run():
    """Runs a command with lines piped in, checks its exit status and gives what it printed."""

    def run(*arguments, typed=(), status=0):
        result = CliRunner().invoke(
            app, arguments, "".join(f"{line}\n" for line in typed), catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return run


class Terminal:
    """`mcts` in a real pseudo-terminal, with an emulated screen.

    The screen shows the output up to the text last waited for and no further, so what a test
    sees does not depend on how far ahead the program has run.
    """

    def __init__(self, arguments, environment):
        import pexpect
        import pyte

        self.screen = pyte.Screen(80, 60)
        self.output = ""
        self._stream = pyte.Stream(self.screen)
        inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "mcts.cli", *arguments],
            timeout=300,
            env=inherited | {"TERM": "xterm-256color"} | environment,
            encoding="utf-8",
            dimensions=(60, 80),
        )

    def _show(self, text):
        self.output += text
        self._stream.feed(text)

    def wait_for(self, *texts):
        """Waits for the first of the texts to come, and gives it."""
        self.process.expect_exact(texts)
        self._show(self.process.before + self.process.after)
        return self.process.after

    def answer(self, question, keys):
        """Waits for the question, types, and waits until the line has been taken."""
        self.wait_for(question)
        self.process.send(keys + "\r")
        self.wait_for("\x1b[?2004l")

    def interrupt(self):
        """Ctrl-C's signal alone: the key would also make the terminal drop output that is not yet read."""
        self.process.kill(signal.SIGINT)

    def finish(self):
        self._show(self.process.read())
        self.process.close()
        assert "Traceback" not in self.output
        return self.process.exitstatus

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def cells(self, pattern):
        """The characters that match, as (row, column, character with its colours)."""
        return [
            (row, match.start(), self.screen.buffer[row][match.start()])
            for row, line in enumerate(self.screen.display)
            for match in re.finditer(pattern, line)
        ]


@pytest.fixture
def terminal():
    if sys.platform == "win32":
        pytest.skip("needs a POSIX pseudo-terminal")
    started = []

    def start(*arguments, **environment):
        started.append(Terminal(arguments, environment))
        return started[-1]

    yield start
    for each in started:
        each.process.close(force=True)
