import json

import pytest
from typer.testing import CliRunner

from mcts.cli import app

QUICK = {
    "bandit": ["--rounds", "200", "--runs", "5"],
    "pgame": ["--branching", "3", "--depth", "4", "--trees", "4", "--runs", "2", "--simulations", "70"],
    "equilibrium": ["--simulations", "1000", "--runs", "3"],
}


def run(*arguments):
    return CliRunner().invoke(app, ["experiment", *map(str, arguments), "--jobs", "1"])


def document(*arguments):
    outcome = run(*arguments, "--json")
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout, parse_constant=pytest.fail)


@pytest.mark.parametrize("name", QUICK)
def test_a_table_a_picture_and_repeatable_json(name, tmp_path):
    pytest.importorskip("matplotlib")
    table = run(name, *QUICK[name], "--plot", tmp_path / "plot.PNG")
    assert table.exit_code == 0, table.output
    assert "exp3" in table.stdout
    assert "…" not in table.stdout
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")
    first, again, other = (document(name, *QUICK[name], "--seed", seed) for seed in (1, 1, 2))
    assert first == again != other | {"seed": 1}


def test_theorems(tmp_path, monkeypatch):
    from mcts.experiments import theorems

    pytest.importorskip("matplotlib")
    quick = (theorems.confidence.hoeffding, theorems.index_policies.concentration_counterexample)
    monkeypatch.setattr(theorems, "CHECKS", quick)
    checks = document("theorems", "--plot", tmp_path / "plot.svg")["checks"]
    assert [(check["holds"], check["measured"] <= check["bound"]) for check in checks] == [
        (True,) * 2,
        *[(False,) * 2] * 2,
    ]
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    assert "first 109 pulls" in " ".join(run("theorems").stdout.split())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "arguments",
    [
        "bandit --rounds 1 --runs 1",
        "bandit ucb1 --means 0.5,0.5 --rounds 9 --runs 2",
        "bandit ucb1 laplace --means 1e-300,0 --rounds 9 --runs 2 --arms drifting",
        "pgame alphabeta --branching 2 --depth 2 --trees 1 --runs 1 --simulations 1",
        "pgame uct --branching 2 --depth 2 --trees 2 --runs 1 --simulations 500",
        "equilibrium ucb1 --simulations 1 --runs 1",
    ],
)
def test_the_smallest_experiments(arguments, tmp_path):
    pytest.importorskip("matplotlib")
    assert document(*arguments.split(), "--plot", tmp_path / "plot.svg")["seed"] == 0
    table = run(*arguments.split())
    assert (table.exit_code, "nan" in table.stdout) == (0, False)


def test_ones_own_policy_and_a_sweep(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from typing import NamedTuple\nimport mcts\n\n@mcts.compiled\nclass Bonus(NamedTuple):\n"
        "    c: float = 1.0\n\n    def score(self, arm):\n        return arm.mean + self.c / arm.visits\n"
    )
    policies = (f"{tmp_path}/mine.py:Bonus:c=0/1000", "uct:cp=0")
    (problem,) = document(
        "bandit", *policies, *QUICK["bandit"], "--arms", "Bernoulli", "--means", "0.9, 0.1"
    )["problems"]
    greedy, even, also_greedy = (curve["regret"][-1] for curve in problem["curves"])
    assert greedy == also_greedy < 70 < even


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bandit ucb2", "ucb1"),
        ("bandit random", "not a policy"),
        ("bandit default", "not a policy"),
        ("bandit uct:rave=true", "not rave"),
        ("bandit uct:simulations=5", "not simulations"),
        ("bandit uct:cp=-1", "cp"),
        ("bandit ucb-delta:delta=2", "probability"),
        ("bandit --arms bernouli", "bernoulli"),
        ("bandit --means 0.5", "number of arms"),
        ("bandit --means 60,40", "from 0 to 1"),
        ("bandit --means nan,0 --arms gaussian", "Gaussian"),
        ("bandit --means a,b", "takes numbers"),
        ("bandit --means 1,0 --arms adversarial", "no means"),
        ("bandit --rounds 10000000000", "rounds"),
        ("bandit --runs 1000000", "at most"),
        ("bandit --plot plot.txt", ".png"),
        ("bandit --plot nowhere/plot.png", "cannot be written"),
        ("pgame --depth 4", "both"),
        ("pgame --branching 1 --depth 4", "branching"),
        ("pgame mc --branching 50 --depth 50", "smaller"),
        ("pgame mc --branching 2 --depth 2 --simulations 1000000000", "simulations"),
        ("theorems --runs 3", "runs"),
        ("equilibrium mc", "not an agent"),
    ],
)
def test_a_mistake_gets_one_message(arguments, message, monkeypatch):
    monkeypatch.setattr("mcts.experiments.pgame.MOST_LEAVES", 10_000)
    outcome = run(*arguments.split())
    assert outcome.exit_code == 2
    assert message in outcome.stderr
    assert not outcome.stdout
