"""Gymnasium and PettingZoo, on the real packages."""

import copy
import pickle
import random

import numpy as np
import pytest

import games
import mcts
from mcts.check import check_game
from mcts.game import successor

gymnasium = pytest.importorskip("gymnasium")
pettingzoo = pytest.importorskip("pettingzoo")

LEFT, DOWN, RIGHT, UP = range(4)


def started(name, seed=0, **options):
    env = gymnasium.make(name, **options)
    env.reset(seed=seed)
    return env


def classic(name, moves=(), seed=0, **options):
    env = pettingzoo.make("aec", f"classic/{name}", **options)
    env.reset(seed=seed)
    for move in moves:
        env.step(move)
    return env


def summary(state, simulations=150):
    result = mcts.search(state, simulations=simulations, seed=1, early_stop=False)
    return [(child.action, child.visits, child.value) for child in result.children]


def test_the_search_does_not_foresee_slips():
    def lake(seed):
        return started("FrozenLake-v1", seed, desc=["HHH", "HSG", "HHH"])

    # Whatever the move, at most one of its three outcomes is the goal.
    result = mcts.search(games.from_gymnasium(lake(0)), simulations=1500, seed=1)
    assert result.value == pytest.approx(1 / 3, abs=0.06) and result.action != LEFT
    assert summary(games.from_gymnasium(lake(1))) == summary(games.from_gymnasium(lake(2)))


def test_the_callers_environment_goes_on_as_if_nothing_had_happened():
    searched, untouched = (started("FrozenLake-v1", 3, map_name="8x8") for _ in range(2))
    for _ in range(5):
        mcts.search(games.from_gymnasium(searched, horizon=5), simulations=20)
        assert searched.step(UP) == untouched.step(UP)
    assert searched.action_space._np_random is None


def test_rewards_are_summed_and_discounted_up_to_the_horizon():
    state = games.from_gymnasium(started("CliffWalking-v1"), horizon=3, discount=0.5)
    for action in (0, 2, 1):  # up, down, and right into the cliff
        assert state.rewards() is None
        state = successor(state, action)
    assert state.rewards() == (-1 - 0.5 - 25,)


def test_the_time_limit_counts_the_steps_already_taken():
    env = started("CartPole-v1", max_episode_steps=5)
    env.step(0), env.step(1)
    assert mcts.search(games.from_gymnasium(env), simulations=30).value == 3


def test_the_users_wrappers_are_searched_with_it():
    env = gymnasium.wrappers.TransformReward(started("CartPole-v1"), lambda reward: 10 * reward)
    assert mcts.search(games.from_gymnasium(env, horizon=2), simulations=30).value == 20


def test_it_walks_over_a_firm_lake():
    env, agent = started("FrozenLake-v1", is_slippery=False, desc=["SFF", "FHF", "HFG"]), mcts.Agent(seed=1)
    rewards = [env.step(agent.search(games.from_gymnasium(env, 8, 0.8), 500).action)[1] for _ in range(4)]
    assert rewards == [0, 0, 0, 1]


def test_without_luck_the_tree_and_the_best_line_are_kept():
    env, agent = started("CartPole-v1", max_episode_steps=60), mcts.Agent(seed=1)
    state, values, visits = games.from_gymnasium(env, deterministic=True), [], []
    while state.rewards() is None:
        result = agent.search(state, simulations=20)
        values.append(result.value)
        visits.append(sum(child.visits for child in result.children) - result.simulations)
        state.apply(result.action)
        fell = env.step(result.action)[2]
    assert not fell and state.rewards() == (60,)
    assert values == sorted(values) and max(visits) > 0


def test_a_copy_goes_on_just_as_its_original():
    state, rng = games.from_gymnasium(started("FrozenLake-v1", desc=["SFFFF"] * 5)), random.Random(0)
    copied = state.copy()
    for _ in range(30):
        action = rng.randrange(4)
        state.apply(action)
        copied = successor(pickle.loads(pickle.dumps(copied)), action)
        assert copied.env.unwrapped.s == state.env.unwrapped.s


def test_the_dealers_hole_card_is_not_seen():
    tables = [started("Blackjack-v1") for _ in range(2)]
    for table, hole_card in zip(tables, (10, 6), strict=True):
        table.unwrapped.player, table.unwrapped.dealer = [10, 7], [10, hole_card]
    assert summary(games.from_gymnasium(tables[0])) == summary(games.from_gymnasium(tables[1]))


class Guessing(gymnasium.Env):
    """Draws from generators other than `np_random`, and numbers its actions from 5."""

    def __init__(self, seed):
        self.action_space = gymnasium.spaces.Discrete(2, start=5, seed=seed)
        self.observation_space = gymnasium.spaces.Discrete(1)
        self.dice = {"old": np.random.RandomState(seed), "python": random.Random(seed)}

    def step(self, action):
        draws = [
            self.action_space.sample(),
            5 + self.dice["old"].randint(2),
            self.dice["python"].randint(5, 6),
        ]
        return 0, float(sum(action == draw for draw in draws)), True, False, {}


def test_every_generator_in_an_environment_is_replaced():
    first, second = (summary(games.from_gymnasium(Guessing(seed)), 400) for seed in (1, 2))
    assert first == second
    assert {action for action, _, _ in first} == {5, 6}
    assert first[0][2] == pytest.approx(1.5, abs=0.25)


def test_copies_draw_nothing(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    lake = started("FrozenLake-v1", render_mode="human")
    board = classic("connect_four_v3", [3], render_mode="human")
    for env in (lake, board):
        monkeypatch.setattr(type(env.unwrapped), "render", lambda self: pytest.fail("a copy was drawn"))
    assert mcts.search(games.from_gymnasium(lake), simulations=20).action in range(4)
    assert mcts.search(games.from_pettingzoo(board), simulations=20).action in range(7)
    assert lake.render_mode == board.render_mode == "human"


def unpicklable():
    env = started("CartPole-v1")
    env.unwrapped.engine = (step for step in range(3))
    return env


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: games.from_gymnasium(started("Pendulum-v1")), "only a Discrete"),
        (lambda: games.from_gymnasium(gymnasium.make("CartPole-v1")), "reset"),
        (lambda: games.from_gymnasium(gymnasium.make_vec("CartPole-v1", 2)), "not a single"),
        (lambda: games.from_gymnasium(started("CartPole-v1"), horizon=0), "horizon"),
        (lambda: games.from_gymnasium(started("CartPole-v1"), discount=1.5), "discount"),
        (lambda: games.from_gymnasium(started("Blackjack-v1"), deterministic=True), "hides something"),
        (lambda: games.from_gymnasium(unpicklable()), "cannot copy"),
        (lambda: games.from_pettingzoo(pettingzoo.make("aec", "classic/connect_four_v3")), "reset"),
        (lambda: games.from_pettingzoo(pettingzoo.make("parallel", "classic/rps_v2")), "parallel_to_aec"),
        (
            lambda: mcts.search(games.from_pettingzoo(classic("tictactoe_v3", [0, 3, 1, 4, 2]))),
            "game is over",
        ),
    ],
)
def test_what_cannot_be_searched_is_refused(make, words):
    with pytest.raises(ValueError, match=words):
        make()


@pytest.mark.parametrize(
    ("name", "moves", "best"), [("connect_four_v3", [2, 0, 2, 0, 2, 6], 2), ("tictactoe_v3", [0, 3, 1, 4], 2)]
)
def test_a_board_game_keeps_its_position(name, moves, best):
    env = classic(name, moves)
    before = env.last()[0]["observation"].copy()
    result = mcts.search(games.from_pettingzoo(env), simulations=100, seed=1)
    assert (result.action, result.proven) == (best, 1)
    assert (env.last()[0]["observation"] == before).all()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("connect_four_v3", {}),
        ("tictactoe_v3", {}),
        ("go_v6", {"board_size": 4}),
        ("chess_v6", {}),
        ("rps_v2", {"max_cycles": 4}),
    ],
)
def test_copies_play_as_the_real_environment_does(name, options):
    env, rng = classic(name, **options), random.Random(1)
    state, totals = games.from_pettingzoo(env, horizon=40), np.zeros(2)
    while state.rewards() is None:
        observation = env.last()[0]
        if isinstance(observation, dict):
            assert state.legal_actions() == list(np.flatnonzero(observation["action_mask"]))
        assert env.possible_agents[state.player()] == env.agent_selection
        action = rng.choice(state.legal_actions())
        env.step(action)
        state = successor(state, action)
        totals += [env.rewards[agent] for agent in env.possible_agents]
    assert state.rewards() == tuple(totals)
    assert all(env.terminations.values()) or all(env.truncations.values()) or name in ("chess_v6", "go_v6")


def test_the_second_player_does_not_see_the_firsts_hand():
    rock, paper = (summary(games.from_pettingzoo(classic("rps_v2", [hand], max_cycles=1))) for hand in (0, 1))
    assert rock == paper and abs(rock[0][2]) < 0.4


@pytest.mark.parametrize("name", ["leduc_holdem_v4", "texas_holdem_v4", "texas_holdem_no_limit_v6"])
def test_poker_hides_the_other_hand_and_the_pack(name):
    pytest.importorskip("rlcard")
    env = classic(name)
    first = summary(games.from_pettingzoo(env), 40)
    table = env.unwrapped.env.game
    other, deck = table.players[1 - env.possible_agents.index(env.agent_selection)], table.dealer.deck
    if isinstance(other.hand, list):
        other.hand[0], deck[0] = deck[0], other.hand[0]
    else:
        other.hand, deck[0] = deck[0], other.hand
    deck.reverse()
    assert summary(games.from_pettingzoo(env), 40) == first


def test_an_unknown_environment_must_say_what_it_hides():
    class Own(type(classic("tictactoe_v3").unwrapped)):
        pass

    env = Own()
    env.reset()
    with pytest.raises(ValueError, match="may hide something"):
        games.from_pettingzoo(env)
    for move in (0, 3, 1, 4):
        env.step(move)
    assert mcts.search(games.from_pettingzoo(env, all_visible=True), simulations=200, seed=1).action == 2


def test_the_adapters_pass_the_check():
    for state in (
        games.from_gymnasium(started("FrozenLake-v1")),
        games.from_pettingzoo(classic("tictactoe_v3")),
        games.from_pettingzoo(classic("rps_v2", max_cycles=2)),
    ):
        assert check_game(state, games=3, seconds=0.2).states


class DeepCopiedLake:
    """The wrapper that people write first."""

    players = 1

    def __init__(self, env, reward=None):
        self.env, self.reward = env, reward

    def player(self):
        return 0

    def legal_actions(self):
        return range(4)

    def play(self, action):
        env = copy.deepcopy(self.env)
        _, reward, ended, cut, _ = env.step(action)
        return DeepCopiedLake(env, [reward] if ended or cut else None)

    def rewards(self):
        return self.reward


class DeepCopiedBoard:
    def __init__(self, env):
        self.env = env

    def player(self):
        return self.env.possible_agents.index(self.env.agent_selection)

    def legal_actions(self):
        return np.flatnonzero(self.env.observe(self.env.agent_selection)["action_mask"]).tolist()

    def copy(self):
        return copy.deepcopy(self)

    def apply(self, action):
        self.env.step(action)

    def rewards(self):
        return list(self.env.rewards.values()) if all(self.env.terminations.values()) else None


class DeepCopiedAtEachPly(DeepCopiedBoard):
    def play(self, action):
        after = self.copy()
        after.apply(action)
        return after


def test_a_deep_copied_lake_is_named(unhurried):
    with pytest.raises(mcts.GameError, match="secretly random"):
        check_game(DeepCopiedLake(started("FrozenLake-v1")), games=2)


@pytest.mark.parametrize("cls", [DeepCopiedBoard, DeepCopiedAtEachPly])
def test_a_deep_copied_board_is_named(cls, unhurried):
    with pytest.raises(mcts.GameError, match="deep-copied"):
        mcts.search(cls(classic("connect_four_v3", [3, 3])), simulations=10)
