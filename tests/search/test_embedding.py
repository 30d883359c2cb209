"""What a bot's author uses."""

import asyncio
import copy
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest
from toys import Drawn, Nim, Plain, PlainKeyed

import mcts
from games import ConnectFour, Hex, Pig, TicTacToe


def visits(result):
    return sum(child.visits for child in result.children)


@pytest.mark.parametrize(
    ("start", "wrap"),
    [
        (ConnectFour(), lambda s: s),
        (Nim(60), lambda s: s),
        (ConnectFour(), Plain),
        (ConnectFour(), PlainKeyed),
    ],
)
def test_the_tree_is_kept_for_the_next_move_only_if_it_is_the_same_state(start, wrap):
    agent = mcts.Agent(seed=1, early_stop=False)
    first = agent.search(wrap(start), simulations=2000)
    later = start.play(first.pv[0]).play(first.pv[1])
    assert visits(agent.search(wrap(later), simulations=10)) > 30
    agent.reset(1)
    assert agent.search(wrap(start), simulations=2000) == first
    unrelated = ConnectFour.from_text("1111117") if isinstance(start, ConnectFour) else Nim(99)
    assert visits(agent.search(wrap(unrelated), simulations=10)) == 10


def test_one_agent_may_search_different_games():
    agent = mcts.Agent(seed=1)
    assert [agent.search(state, 3000).action for state in (Nim(5), Plain(Nim(6)), Nim(7))] == [1, 2, 3]


def test_a_result_outlives_its_agent_and_can_be_stored():
    agent = mcts.Agent(seed=1)
    first, twin = agent.search(ConnectFour(), 500), mcts.search(ConnectFour(), simulations=500, seed=1)
    assert first.tree(2, 2)[0].children[0].action == first.pv[1]
    copy.deepcopy(agent).search(Nim(), 10)
    agent.search(Nim(), 500)
    assert pickle.loads(pickle.dumps(first)) == twin
    with pytest.raises(ValueError, match="gone"):
        first.tree()


def test_chance_is_sampled_by_its_probabilities():
    gamble = mcts.CHANCE, {"win": (0.3, [10, 0]), "never": (0.0, [99, 0]), "lose": (0.7, [0, 10])}
    result = mcts.Agent.textbook(seed=1).search(Drawn((0, {"gamble": gamble, "sure": [2, 8]})), 20_000)
    assert (result.action, result.value) == ("gamble", pytest.approx(3, abs=0.15))


def test_pig_agrees_with_value_iteration():
    target = 10
    wins = np.zeros((target, target, target + 6))

    def roll(mine, theirs, points):
        onward = sum(
            1 if mine + points + face >= target else wins[mine, theirs, points + face] for face in range(2, 7)
        )
        return (1 - wins[theirs, mine, 0] + onward) / 6

    for _ in range(40):
        for mine, theirs, points in np.ndindex(target, target, target):
            if mine + points < target:
                hold = 1 - wins[theirs, mine + points, 0] if points else 0
                wins[mine, theirs, points] = max(roll(mine, theirs, points), hold)
    result = mcts.search(Pig(target, (2, 5), 3), simulations=200_000, seed=1, early_stop=False)
    assert (result.action, result.value) == (0, pytest.approx(wins[2, 5, 3], abs=0.02))


@mcts.compiled
class Lock(NamedTuple):
    """A puzzle: a point for each right digit."""

    digits: int = 0
    points: int = 0
    players = 1

    def player(self):
        return 0

    def legal_actions(self):
        return range(4)

    def play(self, action):
        return Lock(self.digits + 1, self.points + (action == self.digits * self.digits % 3))

    def rewards(self):
        return (self.points,) if self.digits == 20 else None


@pytest.mark.parametrize("wrap", [lambda state: state, Plain])
def test_a_puzzle_returns_the_best_line_found_and_never_loses_it(wrap):
    agent, state = mcts.Agent(seed=1), Lock()
    result = agent.search(wrap(state), 300)
    end = state
    for action in result.pv:
        end = end.play(action)
    assert end.rewards() == (result.value,) == (result.reward_range[1],)
    while state.rewards() is None:
        state = state.play(agent.search(wrap(state), 1).action)
    assert state.points >= result.value


@pytest.mark.parametrize("state", [ConnectFour(), Pig(30, points=4), Plain(ConnectFour())])
def test_a_full_memory_goes_on_searching(state):
    simulations = 4000 if isinstance(state, Plain) else 60_000
    agent = mcts.Agent(seed=1, memory_mb=0.1, early_stop=False, proofs=False)
    result = agent.search(state, simulations)
    assert agent._engine.trees[0].epoch > 1 or isinstance(state, Pig)
    assert result.simulations == visits(result) == simulations
    assert result.action == mcts.search(state, simulations=simulations, seed=1).action


def test_threads_share_the_budget():
    result = mcts.search(ConnectFour(), simulations=50_001, threads=2, seed=1)
    assert (result.action, result.simulations, visits(result)) == (3, 50_001, 50_001)


@mcts.compiled
def knows_nim(state):
    mover_wins = 0.9 if state.stones % 4 else 0.1
    return (1 - mover_wins, mover_wins) if state.turn else (mover_wins, 1 - mover_wins)


def knows_nim_in_python(state):
    return knows_nim(state)


@mcts.compiled
def nim_priors(state):
    for action in state.legal_actions():
        yield action, 20 if action == state.stones % 4 else 1


@pytest.mark.parametrize(
    "settings",
    [
        {"evaluate": knows_nim},
        {"evaluate": knows_nim, "minimax": 0.5},
        {"evaluate": knows_nim, "threads": 2},
        {"evaluate": knows_nim, "threads": 2, "memory_mb": 0.05},
        {"evaluate": knows_nim, "priors": nim_priors, "threads": 2, "memory_mb": 0.05},
        {"evaluate": knows_nim_in_python},
        {"evaluate": knows_nim, "priors": nim_priors},
    ],
)
def test_an_evaluation_guides_the_search(settings):
    agent = mcts.Agent(mcts.UCT(cp=0.1), seed=1, **settings)
    for stones in (1001, 2002, 3003):
        result = agent.search(Nim(stones), 2000)
        assert (result.action, visits(result)) == (stones % 4, result.simulations)
    assert agent.techniques(Nim())["compiled"] == (settings["evaluate"] is knows_nim)


def test_priors_are_normalised_and_choose_puct():
    agent = mcts.Agent(seed=1, priors=nim_priors)
    result = agent.search(Nim(1002), 1)
    assert (result.action, result.children[0].prior) == (2, pytest.approx(20 / 22))
    assert isinstance(agent.policy_for(Nim()), mcts.PUCT)


def test_a_batch_evaluator_gets_many_leaves_a_call():
    sizes = []

    def network(states):
        sizes.append(len(states))
        priors = np.ones((len(states), 4))
        priors[range(len(states)), [state.stones % 4 for state in states]] = 8
        return np.array([knows_nim(state) for state in states], np.float32), priors

    result = mcts.search(Nim(1002), simulations=800, seed=1, batch=network, batch_size=8, early_stop=False)
    assert (result.action, result.children[0].prior) == (2, pytest.approx(0.8))
    assert (sizes, visits(result)) == ([1] + [8] * 100, 800)
    assert 0.7 < result.value <= 0.9
    assert mcts.search(Nim(9), simulations=800, seed=1, batch=network).proven == 1


def test_noise_changes_the_roots_priors():
    priors = [
        child.prior for child in mcts.search(Nim(99), mcts.PUCT(), simulations=5, noise=0.5, seed=1).children
    ]
    assert (sum(priors), len(set(priors))) == (pytest.approx(1), 3)
    assert min(priors) >= 0.5 / 3


def test_temperature_samples_by_visits():
    results = [mcts.search(TicTacToe(), simulations=60, temperature=1, seed=seed) for seed in range(400)]
    for child in results[0].children:
        assert child.probability == pytest.approx(child.visits / 60)
    expected = sum(result.children[0].probability for result in results)
    assert sum(result.action == result.children[0].action for result in results) == pytest.approx(
        expected, rel=0.3
    )


def test_root_moves_can_be_limited():
    agent = mcts.Agent(seed=1)
    result = agent.search(Nim(5), 2000, actions=[2, 3])
    assert ({child.action for child in result.children}, result.proven) == ({2, 3}, 0)
    assert agent.search(Nim(5), 2000).action == 1


def test_an_early_stop_plays_the_move_of_the_whole_budget():
    saved = 0
    for seed in range(20):
        early = mcts.search(Hex(7), simulations=4000, final="visits", seed=seed)
        assert (
            early.action
            == mcts.search(Hex(7), simulations=4000, final="visits", seed=seed, early_stop=False).action
        )
        saved += 4000 - early.simulations
    assert saved > 0


def test_a_forced_block_does_not_take_the_whole_budget():
    result = mcts.search(ConnectFour.from_text("41414"), simulations=20_000, seed=1)
    assert (result.action, result.simulations < 11_000) == (3, True)


def test_progress_reports_and_can_stop():
    seen = []
    result = mcts.Agent.textbook().search(
        Nim(99), seconds=3600, progress=lambda r: seen.append(r) or len(seen) == 2
    )
    assert 0 < seen[0].simulations < seen[1].simulations == result.simulations


def test_background_search():
    agent = mcts.Agent(seed=1, early_stop=False)
    search = agent.start(ConnectFour())
    while search.best().simulations == 0:
        pass
    with pytest.raises(RuntimeError, match="already searching"):
        agent.search(ConnectFour(), 10)
    with pytest.raises(ValueError, match="still running"):
        search.best().tree()
    assert not search.done()
    threading.Thread(target=search.stop).start()
    result = search.wait(60)
    assert visits(agent.search(ConnectFour(), 1)) == result.simulations + 1


def test_background_search_from_asyncio():
    async def play():
        agent = mcts.Agent(seed=1)
        endless = agent.start(ConnectFour())
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(endless, 0.05)
        endless.wait(60)
        return await agent.start(Nim(5), 1000)

    assert asyncio.run(play()).action == 1


def test_a_background_failure_reaches_the_caller():
    with pytest.raises(mcts.GameError, match="no moves"):
        mcts.Agent().start(Drawn((0, {1: (1, {}), 2: (1, {})}))).wait(60)


def test_separate_agents_in_separate_threads():
    def run(seed):
        state = Plain(TicTacToe()) if seed % 2 else ConnectFour()
        return mcts.search(state, simulations=1500, seed=seed)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(run, range(24))) == list(map(run, range(24)))


@mcts.compiled
class Greedy(NamedTuple):
    epsilon: float = 0.0

    def score(self, arm):
        return arm.mean + self.epsilon


def test_a_users_policy():
    tree = 0, {"poor": [0.2, 0], "good": [0.9, 0], "fair": [0.6, 0]}
    result = mcts.Agent.textbook(Greedy()).search(Drawn(tree), 100)
    assert [(child.action, child.visits) for child in result.children] == [
        ("good", 98),
        ("fair", 1),
        ("poor", 1),
    ]
    with pytest.raises(ValueError, match="NaN"):
        mcts.Agent.textbook(Greedy(float("nan"))).search(Drawn(tree), 100)


class Token:
    def __init__(self, stones):
        self.stones = stones


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [(Token, lambda token: token.stones), (lambda stones: np.array([stones, 0]), lambda row: int(row[0]))],
)
def test_moves_that_cannot_be_compared_can_be_limited(wrap, unwrap):
    class Wrapped(Plain):
        def legal_actions(self):
            return [wrap(stones) for stones in self.state.legal_actions()]

        def play(self, action):
            return super().play(unwrap(action))

    result = mcts.search(Wrapped(Nim(9)), simulations=200, seed=1, actions=[wrap(3), wrap(2)])
    assert sorted(unwrap(child.action) for child in result.children) == [2, 3]


def test_a_search_does_not_wait_for_a_thread_that_never_gets_a_core(monkeypatch):
    agent = mcts.Agent(threads=2, seed=1)
    monkeypatch.setattr("_thread.start_new_thread", lambda *_: None)
    result = agent.search(ConnectFour(), seconds=0)
    assert result.simulations == visits(result) > 0


@pytest.mark.parametrize(("seconds", "allowed"), [(None, True), (3600, True), (0.005, False)])
def test_no_huge_page_is_taken_just_before_a_deadline(seconds, allowed, monkeypatch):
    asked = set()
    monkeypatch.setattr("mcts.core.memory.Pages.allow_huge", lambda _, wanted: asked.add(wanted))
    mcts.search(ConnectFour(), simulations=100, seconds=seconds)
    assert asked == {allowed}
