"""OpenSpiel's games and its agent, on the real package."""

import random

import pytest

import games
import mcts
from games.openspiel import OpenSpielMCTS, load, to_openspiel
from mcts.catalog import load_game, parse_agent
from mcts.check import check_game
from mcts.game import CHANCE, random_step, successor

pyspiel = pytest.importorskip("pyspiel")


def after(name, *actions):
    state = load(name)
    for action in actions:
        state.apply(action)
    return state


def summary(state):
    return mcts.search(state, simulations=300, seed=1).children


@pytest.mark.parametrize(
    "name",
    [
        *(
            "breakthrough(rows=5,columns=4)",
            "catch",
            "pig(winscore=10)",
            "cliff_walking",
            "python_tic_tac_toe",
        ),
        *("matrix_rps", "goofspiel(num_cards=4)", "oshi_zumo(coins=5)"),
        *("kuhn_poker", "leduc_poker", "oh_hell", "hearts", "gin_rummy"),
    ],
)
def test_each_kind_of_game_passes_the_check(name):
    assert check_game(load_game(f"openspiel:{name}"), games=2, seconds=0.05).states


def test_a_state_of_its_own_goes_in_and_is_left_alone():
    theirs = pyspiel.load_game("tic_tac_toe").new_initial_state()
    for action in (0, 3, 1, 4):
        theirs.apply_action(action)
    result = mcts.search(games.from_openspiel(theirs), simulations=200, seed=1)
    assert (result.action, result.proven) == (2, 1)
    assert theirs.history() == [0, 3, 1, 4]


def test_both_defect_in_the_prisoners_dilemma():
    state = load("matrix_pd")
    for player in range(2):
        best = mcts.search(state, simulations=3000, seed=1, player=player).children[0]
        assert state.format_action(best.action) == "Defect" and best.probability > 0.8


@pytest.mark.parametrize(("name", "ours"), [("kuhn_poker", 1), ("leduc_poker", 2)])
def test_the_other_players_card_is_not_seen(name, ours):
    low, high = after(name, ours, ours - 1), after(name, ours, 2 * ours)
    assert str(low) != str(high) and low.view(0) == high.view(0)
    assert summary(low) == summary(high)


def test_it_calls_with_the_king_and_folds_the_jack():
    assert [mcts.search(after("kuhn_poker", 1, card, 1), simulations=300).action for card in (0, 2)] == [0, 1]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("phantom_ttt", "hides information"),
        ("crazy_eights", "hides information"),  # always dealing the first outcome would never end
        ("liars_dice", "hides information"),
        ("goofspiel(imp_info=True)", "hides information"),
        ("turn_based_simultaneous_game(game=matrix_rps())", "hides information"),
        ("stones_and_gems", "foresee"),
        ("morpion_solitaire", "crashes"),
        ("mfg_garnet", "mean-field"),
        ("conect_four", "Did you mean connect_four"),
        ("hex(size=3)", "Unknown parameter 'size'"),
        ("hex(", "bracket"),
        ("", "name one"),
    ],
)
def test_the_rest_are_refused_with_one_message(name, words, capfd):
    with pytest.raises(ValueError, match=words):
        load_game(f"openspiel:{name}")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "start", [games.TicTacToe(), games.ConnectFour(), games.Hex(4), games.Hex()], ids=repr
)
def test_our_positions_are_handed_over_whole(start):
    rng = random.Random(0)
    for _ in range(8):
        ours, theirs = start, to_openspiel(start)
        while ours.rewards() is None:
            handed = to_openspiel(ours)
            assert (str(handed), handed.current_player()) == (str(theirs), ours.player())
            assert handed.legal_actions() == list(ours.legal_actions())
            action = random_step(ours, rng)
            ours, theirs, handed = ours.play(action), theirs.child(action), handed.child(action)
            assert handed.is_terminal() == (ours.rewards() is not None)
        assert [(reward + 1) / 2 for reward in handed.returns()] == list(ours.rewards())


def test_the_agent_keeps_its_budget_and_its_seed():
    def moves(seed):
        agent = parse_agent("openspiel-mcts:uct_c=1.4,solve=false").build(seed)
        chosen = [agent.search(games.Hex(5), simulations=40) for _ in range(6)]
        assert agent.last_simulations == 40
        return chosen

    assert moves(1) == moves(1) != moves(2)
    assert OpenSpielMCTS().search(games.ConnectFour.from_text("121212"), simulations=500) == 0
    for budget in ({"simulations": 1}, {"seconds": 1e-9}, {"seconds": 0}, {"seconds": 0.005}):
        assert OpenSpielMCTS().search(games.ConnectFour(), **budget) in range(7)


@pytest.mark.parametrize("name", ["pig(winscore=10)", "leduc_poker"])
@pytest.mark.parametrize("budget", [{"simulations": 20}, {"seconds": 1e-9}])
def test_the_agent_plays_with_dice_and_cards(name, budget):
    state, agent, rng = load(name), OpenSpielMCTS(seed=1), random.Random(0)
    while state.rewards() is None:
        step = random_step(state, rng) if state.player() == CHANCE else agent.search(state, **budget)
        assert step in state.legal_actions()
        state = successor(state, step)


def test_the_agent_refuses_what_it_cannot_play():
    for state in (games.Whist(), load("matrix_rps"), load("cliff_walking")):
        with pytest.raises(ValueError, match="plays only"):
            OpenSpielMCTS().prepare(state)
    with pytest.raises(ValueError, match="rollouts"):
        OpenSpielMCTS(rollouts=0)
