"""Information-set search, on games small enough to solve by hand."""

import random
from typing import NamedTuple

import pytest

import mcts
from mcts.check import check_game
from mcts.policies import POLICIES

PASS, GO = 0, 1
IS_DOWN, TOSSED_LATER, PLACED_BY_RIVAL, NAMES_THE_MOVER = range(4)


def define_coin():
    class Coin(NamedTuple):
        """Pass for 0.7, or go on and guess a hidden coin for 1. `kind` says where the coin comes from.

        In the last kind nobody guesses: the coin says who moves next, and that player may take the prize.
        """

        kind: int = IS_DOWN
        coin: int = 0
        stage: int = 0
        prize: float = -1.0

        reward_range = (0.0, 1.0)

        def player(self):
            if self.stage == 1:
                return mcts.CHANCE if self.kind == TOSSED_LATER else 1
            return self.coin if self.stage == 2 and self.kind == NAMES_THE_MOVER else 0

        def legal_actions(self):
            return range(2)

        def chance_outcomes(self):
            yield 0, 0.5
            yield 1, 0.5

        def play(self, action):
            if self.stage == 0:
                stage = 1 if self.kind == TOSSED_LATER or self.kind == PLACED_BY_RIVAL else 2
                return self._replace(stage=stage, prize=0.7 if action == PASS else -1.0)
            if self.stage == 1:
                return self._replace(stage=2, coin=action)
            if self.kind == NAMES_THE_MOVER:
                return self._replace(stage=3, prize=float(action) * (1.0 - 0.2 * self.coin))
            return self._replace(stage=3, prize=float(action == self.coin))

        def rewards(self):
            return None if self.prize < 0 else (self.prize, 1 - self.prize)

        def determinize(self, player, seed):
            is_known = self.kind == NAMES_THE_MOVER and self.stage == 2
            return self if is_known else self._replace(coin=mcts.mix(seed) & 1)

    return Coin


Coin, CompiledCoin = define_coin(), mcts.compiled(define_coin())
both_ways = pytest.mark.parametrize("cls", [Coin, CompiledCoin], ids=["plain", "compiled"])


def summary(result):
    return (
        result.action,
        result.value,
        [(child.action, child.visits, child.value) for child in result.children],
    )


def value_of(action, state, **settings):
    return mcts.search(state, simulations=4000, actions=[action], early_stop=False, seed=1, **settings).value


@both_ways
@pytest.mark.parametrize("kind", [IS_DOWN, TOSSED_LATER, PLACED_BY_RIVAL])
def test_it_does_not_plan_on_knowing_the_coin(cls, kind):
    assert mcts.search(cls(kind), simulations=3000, seed=1).action == PASS
    assert value_of(GO, cls(kind)) == pytest.approx(0.5, abs=0.04)


@both_ways
def test_two_movers_never_share_a_node(cls):
    # Half the time we take 1, and half the time the rival leaves us 0.
    assert value_of(GO, cls(NAMES_THE_MOVER)) == pytest.approx(0.5, abs=0.04)


@both_ways
@pytest.mark.parametrize("name", ["uct", "laplace", "exp3", "exp3-ix", "puct"])
def test_every_policy_passes_and_none_peeks(cls, name):
    heads, tails = (mcts.search(cls(coin=coin), POLICIES[name], simulations=3000, seed=2) for coin in (0, 1))
    assert heads.action == PASS and heads.proven is None
    assert summary(heads) == summary(tails)


class Peek:
    """Pass for 0.7, guess at once, or pay 0.1 to see the coin first. It changes in place."""

    players = 1

    def __init__(self, coin=0, seen=False, prize=None):
        self.coin, self.seen, self.prize = coin, seen, prize

    def player(self):
        return 0

    def legal_actions(self):
        return [0, 1] if self.seen else [0, 1, "pass", "look"]

    def copy(self):
        return Peek(self.coin, self.seen, self.prize)

    def apply(self, action):
        if action == "look":
            self.seen = True
        else:
            self.prize = 0.7 if action == "pass" else (action == self.coin) - 0.1 * self.seen

    def rewards(self):
        return None if self.prize is None else [self.prize]

    def determinize(self, player, seed):
        return self if self.seen else Peek(random.Random(seed).randrange(2), False, self.prize)

    def information_key(self):
        return self.seen and 1 + self.coin


def test_an_information_key_lets_it_plan_on_what_it_will_see():
    state = Peek()
    result = mcts.search(state, simulations=3000, seed=1)
    assert result.action == "look" and result.value == pytest.approx(0.9, abs=0.05)
    assert vars(state) == vars(Peek())
    assert mcts.search(state, simulations=3000, seed=1, transpositions=False).action == "pass"


def test_what_earlier_searches_left_in_memory_changes_nothing():
    from games import Whist

    def run(deal, **settings):
        return summary(mcts.search(Whist().from_seed(deal), simulations=20_000, seed=3, **settings))

    for settings in ({"transpositions": True}, {"transpositions": False}, {"memory_mb": 0.1}):
        first = run(1, **settings)
        run(2, **settings)
        assert run(1, **settings) == first


class DealsInPlace(Peek):
    def __init__(self):
        super().__init__()
        self.pack = list(range(20))

    def determinize(self, player, seed):
        random.Random(seed).shuffle(self.pack)
        return self


class IgnoresItsSeed(Peek):
    def determinize(self, player, seed):
        return self if self.seen else IgnoresItsSeed(random.randrange(2), False, self.prize)

    def copy(self):
        return IgnoresItsSeed(self.coin, self.seen, self.prize)


class ShowsTheCoin(Coin):
    def view(self, player):
        return str(self.coin)


class KeyedByTheCoin(Coin):
    def information_key(self):
        return self.coin


@pytest.mark.parametrize(
    ("cls", "words"),
    [
        (DealsInPlace, "must deal on a copy"),
        (IgnoresItsSeed, "by its seed alone"),
        (ShowsTheCoin, r"view\(\) shows"),
        (KeyedByTheCoin, r"information_key\(\) must not"),
    ],
)
def test_check_names_a_leak(cls, words, unhurried):
    with pytest.raises(mcts.GameError, match=words):
        check_game(cls(), games=50)


def test_a_search_leaves_the_callers_cards_where_they_are():
    state = DealsInPlace()
    with pytest.raises(mcts.GameError, match="must deal on a copy"):
        mcts.search(state, simulations=10)
    assert state.pack == list(range(20))


def test_check_passes_sound_games(unhurried):
    for state in (Peek(), *map(Coin, range(4))):
        assert check_game(state, games=20).games == 20
