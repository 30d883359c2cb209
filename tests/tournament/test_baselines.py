import functools
import random

import pytest

from mcts.baselines import AlphaBeta
from mcts.catalog import load_game


@functools.cache
def minimax(state):
    if (rewards := state.rewards()) is not None:
        return rewards[0]
    return (max, min)[state.player()](minimax(state.play(action)) for action in state.legal_actions())


def test_alphabeta_keeps_the_exact_value(toy):
    rng = random.Random(0)
    for seed in range(60):
        state = load_game(toy("Noughts"))
        for _ in range(rng.randrange(2, 5)):
            state = state.play(rng.choice(state.legal_actions()))
        assert minimax(state.play(AlphaBeta(seed=seed).search(state, simulations=10**6))) == minimax(state)


def test_alphabeta_takes_the_shortest_win(toy):
    state = load_game(toy("Noughts"), "XO.XX.O.O")
    assert {AlphaBeta(depth=9, seed=seed).search(state) for seed in range(10)} == {5}


@pytest.mark.parametrize(("odds", "best"), [(0.6, "bet"), (0.4, "draw")])
def test_alphabeta_averages_over_chance(toy, odds, best):
    assert AlphaBeta(depth=2).search(load_game(toy(f"Gamble:odds={odds}"))) == best


def test_alphabeta_leaves_a_changing_state_alone_and_minds_its_budget(toy):
    state, player = load_game(toy("Sums")), AlphaBeta()
    assert player.search(state, simulations=50) in range(10)
    assert (state.chosen, player.last_simulations) == ([], 50)
    assert player.search(load_game(toy("Endless")), seconds=0.01) in (0, 1)


def test_alphabeta_refuses_three_players(toy):
    with pytest.raises(ValueError, match="two-player"):
        AlphaBeta().search(load_game(toy("Sums:players=3")))
