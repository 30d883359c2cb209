"""Classes with `copy` and `apply`, and the ways in which copying goes wrong."""

import copy
import random
from dataclasses import dataclass

import numpy as np
import pytest

import mcts
from mcts.check import check_game

pytestmark = pytest.mark.usefixtures("unhurried")

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Noughts:
    reward_range = (0, 1)

    def __init__(self, cells="........."):
        self.rows = [list(cells[at : at + 3]) for at in (0, 3, 6)]
        self.turn = cells.count("X") - cells.count("O")
        self.log = []

    def player(self):
        return self.turn

    def legal_actions(self):
        return [(row, column) for row in range(3) for column in range(3) if self.rows[row][column] == "."]

    def copy(self):
        twin = copy.copy(self)
        twin.rows, twin.log = [row[:] for row in self.rows], self.log[:]
        return twin

    def apply(self, action):
        self.rows[action[0]][action[1]] = "XO"[self.turn]
        self.log.append(action)
        self.turn = 1 - self.turn

    def rewards(self):
        cells = [cell for row in self.rows for cell in row]
        if any(cells[a] == cells[b] == cells[c] != "." for a, b, c in LINES):
            return (self.turn, 1 - self.turn)
        return None if "." in cells else (0.5, 0.5)


@pytest.mark.parametrize(("cells", "move", "value"), [("XO.XX.O.O", (1, 2), 1), ("XX..O....", (0, 2), 0.5)])
def test_it_finds_the_move_and_leaves_the_object_alone(cells, move, value):
    state = Noughts(cells)
    result = mcts.search(state, simulations=3000, seed=1)
    assert (result.action, result.proven, result.pv[0]) == (move, value, move)
    assert vars(state) == vars(Noughts(cells))


def test_it_copies_once_a_simulation():
    class Counted(Noughts):
        copies = 0

        def copy(self):
            Counted.copies += 1
            return super().copy()

    agent = mcts.Agent.textbook(seed=1)
    agent.prepare(Counted())
    Counted.copies = 0
    agent.search(Counted(), simulations=500)
    assert 500 <= Counted.copies <= 505


def test_the_tree_follows_an_object_that_the_caller_moves_on():
    state, agent = Noughts(), mcts.Agent(seed=1, proofs=False, early_stop=False)
    first = agent.search(state, simulations=2000)
    for action in first.pv[:2]:
        state.apply(action)
    assert sum(child.visits for child in agent.search(state, simulations=10).children) > 50
    assert sum(child.visits for child in agent.search(Noughts("O.X.X.O.."), simulations=10).children) == 10


def sharing(**shared):
    class Sharing(Noughts):
        def copy(self):
            twin = super().copy()
            for name, share in shared.items():
                setattr(twin, name, share(getattr(self, name)))
            return twin

    return Sharing


@pytest.mark.parametrize(
    ("part", "share"), [("rows", lambda rows: rows), ("rows", list), ("log", lambda log: log)]
)
def test_a_shared_part_is_named_before_it_does_harm(part, share):
    state = sharing(**{part: share})()
    with pytest.raises(mcts.GameError, match=f"shares a part.*`{part}`"):
        mcts.search(state, simulations=100)
    assert vars(state) == vars(Noughts())


def test_a_part_that_is_shared_only_later_is_named_too():
    class SharesLate(Noughts):
        is_sharing = False

        def copy(self):
            twin = super().copy()
            twin.log = self.log if self.is_sharing else twin.log
            return twin

    mcts.search(SharesLate(), simulations=10)
    SharesLate.is_sharing = True
    with pytest.raises(mcts.GameError, match="`log`"):
        mcts.search(SharesLate(), simulations=10)


@pytest.mark.parametrize("copier", [lambda self: self, lambda self: None])
def test_a_copy_must_be_a_new_state(copier):
    with pytest.raises(mcts.GameError, match=r"copy\(\) must return a new state"):
        mcts.search(type("Broken", (Noughts,), {"copy": copier})(), simulations=10)


def test_a_copy_that_forgets_is_named_but_one_that_drops_a_log_is_not():
    with pytest.raises(mcts.GameError, match="loses part of the position"):
        mcts.search(sharing(turn=lambda turn: 0)(), simulations=10)
    assert mcts.search(sharing(log=lambda log: [])("XO.XX.O.O"), simulations=100).action == (1, 2)


@dataclass
class Runner:
    steps: int = 0


class Race:
    """Each action holds one of the state's own pieces, which it only reads."""

    players = 1

    def __init__(self):
        self.runners, self.left = [Runner(0), Runner(10)], 6

    def player(self):
        return 0

    def legal_actions(self):
        return [(runner, 1) for runner in self.runners]

    def copy(self):
        return copy.deepcopy(self)

    def apply(self, action):
        self.runners[self.runners.index(action[0])].steps += action[1]
        self.left -= 1

    def rewards(self):
        return None if self.left else [self.runners[0].steps]


def test_an_action_that_holds_a_piece_is_not_carried_to_another_copy():
    state = Race()
    result = mcts.search(state, simulations=300, seed=1)
    assert result.action[0] is state.runners[0] and result.value == 6


class Slippery:
    """Five steps, each of which may slip."""

    players = 1

    def __init__(self, rng=None, matters=True):
        self.rng, self.matters, self.steps, self.gained = rng, matters, 0, 0

    def player(self):
        return 0

    def legal_actions(self):
        return [0, 1]

    def play(self, action):
        after = copy.deepcopy(self)
        draw = (after.rng or random).random()
        after.steps += 1
        after.gained += action == (draw < 0.5 and self.matters)
        return after

    def rewards(self):
        return [self.gained] if self.steps == 5 else None


@pytest.mark.parametrize("rng", [None, random.Random(1), np.random.default_rng(1), np.random.RandomState(1)])
def test_check_names_a_play_that_is_secretly_random(rng):
    with pytest.raises(mcts.GameError, match="secretly random"):
        check_game(Slippery(rng))


def test_a_search_refuses_dice_that_it_could_foresee():
    class Fresh(Slippery):
        pass

    with pytest.raises(mcts.GameError, match="foresee"):
        mcts.search(Fresh(random.Random(1)), simulations=100)


def test_a_generator_is_fine_if_it_decides_nothing_or_is_reseeded():
    class Reseeded(Slippery):
        def determinize(self, player, seed):
            twin = copy.deepcopy(self)
            twin.rng = np.random.default_rng(seed)
            return twin

    assert check_game(Slippery(random.Random(1), matters=False), games=5).games == 5
    result = mcts.search(Reseeded(np.random.default_rng(1)), simulations=400, seed=1)
    assert result.value == pytest.approx(2.5, abs=0.3)
