"""What keeps a test from depending on luck or on the machine's load."""

import random
import signal
from types import SimpleNamespace

import pytest

import mcts


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--luck", type=int, default=0, help="Seeds all that a test leaves unseeded.")


@pytest.fixture(autouse=True)
def same_luck(request, monkeypatch):
    """In this process, an agent or a game of `mcts play` that is given no seed is the same in every run."""
    luck, reset = request.config.getoption("luck"), mcts.Agent.reset
    seeds = random.Random(luck)
    random.seed(luck)

    def seeded_reset(agent, seed=None):
        reset(agent, seeds.getrandbits(62) if seed is None else seed)

    monkeypatch.setattr(mcts.Agent, "reset", seeded_reset)


@pytest.fixture
def unhurried(monkeypatch):
    """The checks of a game play all their games, however long that takes."""
    for module in ("check", "probes", "conformance", "core.both_ways"):
        monkeypatch.setattr(f"mcts.{module}.time", SimpleNamespace(perf_counter=lambda: 0.0))
