"""Proofs against an exact solver."""

import random

import pytest
from toys import Drawn, Nim, Plain, PlainKeyed, solve, unfinished_states

import mcts
from games import ConnectFour, PGame, TicTacToe


def exact(state, after=None):
    reward = solve(after or state)[0]
    return 1 - reward if state.player() else reward


def test_no_wrong_move_in_all_of_tictactoe():
    states = unfinished_states(TicTacToe())
    assert len(states) == 4520
    for seed, state in enumerate(states):
        result = mcts.search(state, simulations=5000, seed=seed)
        assert exact(state, state.play(result.action)) == exact(state)
        assert result.proven in (None, exact(state))
        for child in result.children:
            assert child.proven in (None, exact(state, state.play(child.action)))


def test_tictactoe_is_proven_a_draw():
    assert mcts.search(TicTacToe(), simulations=100_000, seed=1).proven == 0.5


@pytest.mark.parametrize("wrap", [lambda state: state, Plain, PlainKeyed])
def test_shortest_win_and_longest_defence(wrap):
    decided = [state for state in unfinished_states(TicTacToe()) if exact(state) != 0.5]
    for state in random.Random(1).sample(decided, 150):
        result = mcts.search(wrap(state), simulations=50_000, seed=1, early_stop=False)
        assert (result.proven, result.plies) == (exact(state), solve(state)[1])
        assert solve(state.play(result.action)) == (solve(state)[0], result.plies - 1)


def test_the_line_of_a_proof_ends_the_game():
    state = ConnectFour.from_text("4455")
    result = mcts.search(state, simulations=10_000, seed=1)
    for action in result.pv:
        state = state.play(action)
    assert (result.proven, result.plies, len(result.pv), state.rewards()) == (1, 3, 3, (1, 0))


@pytest.mark.parametrize("policy", [None, mcts.EXP3(), mcts.PUCT()])
@pytest.mark.parametrize("memory_mb", [512, 0.05])
def test_proofs_of_random_trees_are_true(policy, memory_mb):
    proven = 0
    for seed in range(15):
        state = PGame(3, 7, seed)
        result = mcts.search(
            state, policy, simulations=20_000, seed=seed, memory_mb=memory_mb, early_stop=False
        )
        assert result.proven in (None, exact(state))
        proven += result.proven is not None
    assert proven >= 12


@pytest.mark.parametrize("settings", [{}, {"memory_mb": 0.05}, {"threads": 2}, {"rave": True}])
def test_one_agent_through_whole_games_stays_exact(settings):
    """Reuse, transpositions and recycling together, on endgames that the solver can finish."""
    rng, agent, proofs = random.Random(2), mcts.Agent(seed=1, **settings), 0
    for _ in range(12):
        state = ConnectFour()
        while mcts.bit_count(state.mine | state.theirs) < 31:
            safe = [a for a in state.legal_actions() if state.play(a).rewards() is None]
            state = state.play(rng.choice(safe)) if safe else ConnectFour()
        while state.rewards() is None:
            result = agent.search(state, simulations=3000)
            assert result.proven in (None, exact(state))
            proofs += result.proven is not None
            state = state.play(
                rng.choice([a for a in state.legal_actions() if a != result.action] or result.pv[:1])
            )
    assert proofs > 20


def test_the_textbook_agent_proves_nothing_and_runs_its_budget():
    result = mcts.Agent.textbook(seed=1).search(Nim(3), simulations=777)
    assert (result.proven, result.simulations, sum(child.visits for child in result.children)) == (
        None,
        777,
        777,
    )


def test_chance_proves_only_when_all_outcomes_agree():
    sure = mcts.CHANCE, {1: (0.5, [1, 0]), 2: (0.5, [1, 0])}
    likely = mcts.CHANCE, {1: (0.999, [1, 0]), 2: (0.001, [0, 1])}
    assert mcts.search(Drawn((0, {"a": sure, "b": likely}), reward_range=(0, 1)), simulations=999).proven == 1
    assert (
        mcts.search(Drawn((0, {"a": [0, 1], "b": likely}), reward_range=(0, 1)), simulations=999).proven
        is None
    )


def test_a_proven_alternative_is_not_taken_for_a_leafs_evaluation():
    tree = [0, 1]
    for ply in range(20):
        tree = 1 - ply % 2, {1: tree, 2: tree}
    state = Plain(Drawn((0, {"draw": [0.5, 0.5], "on": tree}), reward_range=(0, 1)))
    agent = mcts.Agent(seed=1, minimax=0.5, evaluate=lambda state: (0.125, 0.875))
    assert agent.search(state, simulations=50).action == "draw"
    searched = agent._engine.trees[0]
    assert searched.hints[searched.root + 1 : searched.root + 3] == [0.5, 0.125]


@mcts.compiled
class NimKeyedByStones(Nim):
    def play(self, action):
        return NimKeyedByStones(self.stones - action, 1 - self.turn)

    def key(self):
        return self.stones


@pytest.mark.parametrize("wrap", [lambda state: state, PlainKeyed])
def test_a_key_need_not_say_whose_turn_it_is(wrap):
    for stones in range(10, 30):
        result = mcts.search(wrap(NimKeyedByStones(stones)), simulations=20_000, seed=1, early_stop=False)
        assert result.proven == (stones % 4 != 0)
