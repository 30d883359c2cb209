import math
from itertools import pairwise

import numpy as np
import pytest

import mcts
from games import PGame
from mcts.experiments import equilibrium, pgame
from mcts.experiments.pgame_baselines import BASELINES


def minimax(state):
    if rewards := state.rewards():
        return rewards[0]
    return (min if state.player() else max)(minimax(state.play(action)) for action in state.legal_actions())


def test_the_lazy_tree():
    assert mcts.mix(0) == 0xE220A8397B1DCDAF
    states = [PGame(seed=1)]
    for action in (0, 1, 1, 0):
        states.append(states[-1].play(action))
    assert [after.score - before.score for before, after in pairwise(states)] == [116, -34, 83, -5]


def test_exact_values_of_the_papers_shapes():
    assert pgame.exact_values(PGame(2, 20, seed=1)).tolist() == [1, 0]
    assert pgame.exact_values(PGame(8, 8, seed=0)).tolist() == [0, 0, 1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("shape", [(2, 6), (3, 4), (4, 3), (9, 2)])
def test_alpha_beta_and_a_finished_minimax_monte_carlo_agree_with_minimax(shape):
    for seed in range(60):
        root = PGame(*shape, seed)
        truth = [minimax(root.play(action)) for action in root.legal_actions()]
        assert pgame.exact_values(root).tolist() == truth
        assert rated("mmmc", root, [10, 2000])[0, 1].tolist() == truth
        assert truth[rated("alphabeta", root, [81])[0, 0].argmax()] == max(truth)


def rated(name, root, budgets, runs=1):
    ratings = np.zeros((runs, len(budgets), root.branching))
    BASELINES[name](root, np.array(budgets), np.array([root.seed]), ratings, np.zeros((runs, len(budgets))))
    return ratings


def test_alpha_beta_answers_once_its_budget_covers_its_leaves():
    root = next(root for seed in range(99) if not pgame.exact_values(root := PGame(2, 2, seed)).any())
    knows = rated("alphabeta", root, [1, 2, 3, 4], runs=5).any(axis=2)
    first_leaves_lose = [root.play(action).play(0).rewards()[0] == 0 for action in (0, 1)]
    assert (knows == [budget >= 4 - sum(first_leaves_lose) for budget in (1, 2, 3, 4)]).all()


def test_monte_carlo_rates_a_move_by_its_mean_leaf():
    root = PGame(3, 2, seed=5)
    means = [np.mean([root.play(a).play(b).rewards()[0] for b in range(3)]) for a in range(3)]
    assert rated("mc", root, [30_000])[0, 0] == pytest.approx(means, abs=0.02)


def test_budgets_go_on_from_one_another_as_one_textbook_search():
    """The laws must agree; the runs cannot, as each call reseeds."""
    root, runs = PGame(4, 6, seed=3), 300
    _, stepwise = pgame._search(mcts.UCT(), root, [4, 16, 64, 256], runs, 0)
    whole = [mcts.Agent.textbook(seed=seed).search(root, 256).children for seed in range(runs)]
    values = [sum(child.visits * child.value for child in children) / 256 for children in whole]
    assert stepwise[:, -1].mean() == pytest.approx(
        np.mean(values), abs=4 * np.std(values) * math.sqrt(2 / runs)
    )


def test_failure_rates_agree_with_an_independent_study():
    study = pgame.study(["uct", "laplace", "exp3"], 8, 8, trees=300, runs=2, simulations=256)
    assert study.simulations == [16, 64, 256]
    assert 1 - study.trees / study.trees_tried == pytest.approx(0.36, abs=0.07)
    for curve, guide in zip(study.curves, (0.272, 0.283, 0.336), strict=True):
        assert curve.failure[-1] == pytest.approx(guide, abs=3 * curve.failure_error[-1])
        assert curve.difference[-1] == pytest.approx(curve.failure[-1] - study.curves[0].failure[-1])
        assert curve.bias[0] < curve.bias[-1] < 0


def test_errors_are_across_trees_so_more_runs_of_the_same_trees_barely_shrink_them():
    few, many = (
        pgame.study(["mc"], 4, 4, trees=60, runs=runs, simulations=1024).curves[0] for runs in (4, 64)
    )
    assert many.failure_error[-1] > 0.7 * few.failure_error[-1] > 0


def test_neither_processes_nor_the_other_contestants_change_a_result():
    settings = {"trees": 6, "runs": 3, "simulations": 64, "seed": 2}
    alone = pgame.study(["exp3"], 3, 4, jobs=1, **settings)
    assert pgame.study(["exp3", "mc"], 3, 4, jobs=2, processes=True, **settings).curves[0] == alone.curves[0]


def test_decoupled_ucb_stays_exploitable_and_exp3_converges():
    study = equilibrium.study(["ucb1", "exp3", "exp3-ix"], simulations=100_000, runs=7)
    ucb, exp3, ix = study.curves
    assert ucb.low[-1] > 0.1
    assert exp3.median[-1] < 0.02
    assert ix.worst[-1] < 0.02 < ix.median[0]
    assert equilibrium.nash_conv(equilibrium.BIASED_RPS, *[np.array([1, 10, 5]) / 16] * 2) == pytest.approx(0)
    assert equilibrium.nash_conv(equilibrium.BIASED_RPS, *[np.ones(3) / 3] * 2) == pytest.approx(1 / 6)
