"""Faults that users of other MCTS libraries have met."""

import os
import subprocess
import sys
import traceback
from typing import NamedTuple

import pytest
from toys import Drawn, Nim, Plain

import mcts
from games import ConnectFour, TicTacToe
from mcts.policies import POLICIES

AGENTS = [mcts.Agent, mcts.Agent.textbook]


def trap(seat, scale=1.0, shift=0.0):
    def ends(mine):
        rewards = [mine * scale + shift, (1 - mine) * scale + shift]
        return rewards[::-1] if seat else rewards

    return seat, {"A": (1 - seat, {1: ends(1), 2: ends(1), 3: ends(0)}), "B": ends(0.5)}


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1000, 0), (0.001, 0), (1, 100), (1, -1e9)])
def test_two_ply_trap_on_any_scale(agent, seat, scale, shift):
    result = agent(seed=1).search(Drawn(trap(seat, scale, shift)), simulations=2000)
    assert (result.action, result.value) == ("B", pytest.approx(0.5 * scale + shift, rel=1e-12))


@pytest.mark.parametrize("policy", [mcts.UCTLaplace(), mcts.EXP3(), mcts.EXP3IX(), mcts.PUCT()])
def test_two_ply_trap_under_each_policy(policy):
    assert mcts.Agent.textbook(policy, seed=1).search(Drawn(trap(1, 1000)), simulations=5000).action == "B"


def test_reward_outside_the_declared_range():
    with pytest.raises(mcts.GameError, match="outside the reward_range"):
        mcts.search(Drawn(trap(0, 1000), reward_range=(0, 1)), simulations=100)


def test_the_greatest_reward_seen_is_not_taken_for_the_greatest_possible():
    deep = 0, {1: [0, 0], 2: (0, {1: [0, 0], 2: [7, 0]})}
    for seed in range(10):
        result = mcts.search(Drawn((0, {"small": [1, 0], "deep": deep})), simulations=1000, seed=seed)
        assert (result.action, result.proven) == ("deep", 7)


@pytest.mark.parametrize("agent", AGENTS)
def test_extra_turn(agent):
    tree = 0, {"A": (0, {"win": [1, 0], "lose": [0, 1]}), "B": [0.5, 0.5]}
    assert agent(seed=1).search(Drawn(tree), simulations=1000).action == "A"


@pytest.mark.parametrize("agent", AGENTS)
def test_three_players_each_serve_themselves(agent):
    tree = 0, {"A": (2, {1: [1, 0, 1], 2: [0, 1, 0]}), "B": [0.5, 0.5, 0.5]}
    assert agent(seed=1).search(Drawn(tree, players=3), simulations=1000).action == "A"


@pytest.mark.parametrize("agent", AGENTS)
def test_tictactoe_takes_the_win_and_blocks_the_loss(agent):
    result = agent(seed=1).search(TicTacToe.from_text("XO./XX./O.O"), simulations=1000)
    assert result.action == 5
    assert [child.action for child in result.children if child.value == 1] == [5]
    assert sum(child.visits for child in result.children) == result.simulations
    assert agent(seed=1).search(TicTacToe.from_text("XX./.O./..."), simulations=1000).action == 2


def test_finished_game():
    with pytest.raises(ValueError, match="game is over"):
        mcts.search(TicTacToe.from_text("OOO/XX./..X"), simulations=10)


def test_one_legal_move_does_not_spend_the_budget():
    corridor = Corridor(0, 10**9)
    assert mcts.search(corridor, seconds=3600).action == 0
    assert mcts.search(corridor, simulations=10**12).simulations < 1000


@mcts.compiled
class Corridor(NamedTuple):
    at: int = 0
    length: int = 5000

    def player(self):
        return self.at % 2

    def legal_actions(self):
        return (0,)

    def play(self, action):
        return self._replace(at=self.at + 1)

    def rewards(self):
        return (1, 0) if self.at == self.length else None


@pytest.mark.parametrize("wrap", [lambda state: state, Plain])
def test_a_tree_5000_plies_deep(wrap):
    agent = mcts.Agent(seed=1, early_stop=False, playout_limit=1)
    result = agent.search(wrap(Corridor()), simulations=6000)
    assert (result.proven, result.plies) == (1, 5000)
    assert agent.search(wrap(Corridor(2)), simulations=10).plies == 4998


@mcts.compiled
class Roundabout(NamedTuple):
    """Never ends, unless someone takes exit 2, which loses."""

    at: int = 0
    exits: int = 2
    reward_range = (-3.0, 7.0)

    def player(self):
        return self.at % 2

    def legal_actions(self):
        return range(self.exits)

    def play(self, action):
        return self._replace(at=-2 + self.at % 2 if action == 2 else (self.at + 1 + 2 * action) % 6)

    def rewards(self):
        return None if self.at >= 0 else (-3, 7) if self.at == -2 else (7, -3)

    def key(self):
        return self.at


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("budget", [{"seconds": 0.05}, {"simulations": 100}])
@pytest.mark.parametrize("wrap", [lambda state: state, Plain])
def test_an_endless_game_scores_the_middle_and_proves_nothing(agent, budget, wrap):
    result = agent(seed=1).search(wrap(Roundabout()), **budget)
    assert (result.action in (0, 1), result.value, result.proven) == (True, 2.0, None)


def test_a_cycle_is_not_taken_for_a_loss():
    result = mcts.search(Roundabout(exits=3), simulations=5000, seed=1)
    assert (result.action != 2, result.proven) == (True, None)


def test_cut_playouts_before_the_first_reward_do_not_count_as_zero():
    def chain(length):
        return (0, {0: chain(length - 1)}) if length else [101, 100]

    tree = 0, {"long": chain(30), "longer": chain(40)}
    result = mcts.Agent.textbook(seed=1, playout_limit=2).search(Drawn(tree), simulations=200)
    assert all(100 <= child.value <= 101 for child in result.children)


SIGNATURE = """
import games, mcts
from mcts.policies import POLICIES
for name in {names}:
    result = mcts.search(games.ConnectFour(), POLICIES[name], simulations=3000, seed=5)
    print([(child.action, child.visits) for child in result.children])
"""


def test_a_seed_gives_the_same_search_in_another_process():
    names = list(POLICIES)
    results = [mcts.search(ConnectFour(), POLICIES[name], simulations=3000, seed=5) for name in names]
    expected = [str([(child.action, child.visits) for child in result.children]) for result in results]
    code = SIGNATURE.format(names=names)
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == expected
    assert mcts.search(ConnectFour(), POLICIES[names[0]], simulations=3000, seed=6) != results[0]


class Take:
    def __init__(self, stones):
        self.stones = stones

    def __eq__(self, other):
        return self.stones == other.stones


class OnlyItself:
    def __init__(self, stones):
        self.stones = stones


@pytest.mark.parametrize("settings", [{}, {"rave": True}])
@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda n: [n], lambda action: action[0]),
        (lambda n: {"take": n}, lambda action: action["take"]),
        (Take, lambda action: action.stones),
        (OnlyItself, lambda action: action.stones),
    ],
)
def test_actions_may_be_any_object(wrap, unwrap, settings):
    class Wrapped(Plain):
        def legal_actions(self):
            return map(wrap, self.state.legal_actions())

        def play(self, action):
            return super().play(unwrap(action))

    result = mcts.search(Wrapped(Nim(9)), simulations=2000, seed=1, **settings)
    assert (unwrap(result.action), unwrap(result.pv[0]), result.proven) == (1, 1, 1)


@pytest.mark.parametrize("state", [Nim(5), Plain(Nim(5))])
@pytest.mark.parametrize("agent", AGENTS)
def test_no_illegal_move_is_tried(state, agent):
    assert agent(seed=1).search(state, simulations=2000).action == 1


class Careless:
    def __init__(self, board=None, turn=0):
        self.board, self.turn = [0] * 5 if board is None else board, turn

    def player(self):
        return self.turn

    def legal_actions(self):
        return [cell for cell in range(5) if not self.board[cell]]

    def play(self, action):
        self.board[action] = 1
        return Careless(self.board, 1 - self.turn)

    def rewards(self):
        return (1, 0) if all(self.board) else None


def test_a_move_that_changes_the_state_is_named_and_harms_nothing(unhurried):
    state = Careless()
    with pytest.raises(mcts.GameError, match="in place"):
        mcts.search(state, simulations=100)
    assert state.board == [0] * 5


class Slip(NamedTuple):
    """Fails only on one path in a million, which the search is drawn to and random games miss."""

    steps: int = 0
    over: bool = False
    players = 1

    def player(self):
        return 0

    def legal_actions(self):
        return range(2)

    def play(self, action):
        return type(self)(self.steps + action, action == 0)

    def rewards(self):
        prizes = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19)
        return (prizes[self.steps],) if self.over else None


@mcts.compiled
class CompiledSlip(Slip):
    pass


@pytest.mark.parametrize("state", [Slip(), CompiledSlip()])
def test_the_games_own_exception_comes_with_its_traceback(state):
    with pytest.raises(IndexError) as raised:
        mcts.search(state, simulations=100_000, seed=1)
    assert "prizes[self.steps]" in traceback.extract_tb(raised.tb)[-1].line


@pytest.mark.parametrize(
    ("tree", "rule"),
    [
        ((0, {1: (1, {})}), "gave no moves"),
        ((0, {1: (2, {1: [0, 1]})}), "players count from 0"),
        ((0, {1: [1]}), "2 finite numbers"),
        ((0, {1: [float("nan"), 0]}), "2 finite numbers"),
        ((0, {1: ["won", "lost"]}), "2 finite numbers"),
        ((0, {1: (mcts.CHANCE, {1: (0.5, [0, 1]), 2: (0.2, [1, 0])})}), "sum to 1"),
    ],
)
def test_a_broken_rule_is_named_with_its_state(tree, rule):
    mcts.search(Drawn(trap(0)), simulations=1)  # past the first search's probe
    with pytest.raises(mcts.GameError, match=f"(?s){rule}.*State: Drawn"):
        mcts.search(Drawn(tree), simulations=100, early_stop=False)


@pytest.mark.parametrize("thing", [object(), Nim, "chess"])
def test_what_is_not_a_state(thing):
    with pytest.raises(mcts.GameError, match=r"not a game|is a class"):
        mcts.search(thing, simulations=1)


@pytest.mark.parametrize(
    "arguments",
    [
        {"simulations": 0},
        {"simulations": 2.5},
        {"seconds": -1},
        {"seconds": float("nan")},
        {"threads": 0},
        {"memory_mb": "lots"},
        {"policy": mcts.UCT},
        {"policy": mcts.UCT(cp=-1)},
        {"final": "best"},
        {"seed": "one"},
        {"player": 1},
        {"actions": [7]},
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments)).replace("policy", "policy|cp")):
        mcts.search(Nim(), **arguments)


INTERRUPTED = """
import _thread, threading, games, mcts, toys
agent = mcts.Agent.textbook(threads={threads})
state = {state}
agent.prepare(state)
try:
    threading.Timer(0.1, _thread.interrupt_main).start()
    agent.search(state, seconds=3600)
except KeyboardInterrupt:
    print(agent.search(state, simulations=10).simulations)
"""


@pytest.mark.parametrize(
    ("state", "threads"),
    [("games.ConnectFour()", 1), ("games.ConnectFour()", 2), ("toys.Plain(toys.Nim())", 1)],
)
def test_ctrl_c_stops_a_search_and_leaves_the_agent_usable(state, threads, pytestconfig):
    code = INTERRUPTED.format(state=state, threads=threads)
    tests = pytestconfig.rootpath / "tests"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120, cwd=tests)
    assert run.stdout == "10\n", run.stderr


WORDS = """
import mcts

class Words:
    def __init__(self, said=""):
        self.said = said
    def player(self):
        return len(self.said) % 2
    def legal_actions(self):
        return set("abcdef") - set(self.said)
    def play(self, action):
        return Words(self.said + action)
    def rewards(self):
        return None if len(self.said) < 5 else (1, 0) if self.said[3] < self.said[4] else (0, 1)

print(mcts.search(Words(), simulations=99, seed=1).children)
"""


def test_a_set_of_strings_gives_the_same_search_in_every_process():
    outputs = {
        subprocess.check_output([sys.executable, "-c", WORDS], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "123"
    }
    assert len(outputs) == 1
