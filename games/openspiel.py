"""OpenSpiel's games as `openspiel:NAME`, and its C++ search as the agent `openspiel-mcts`."""

import contextlib
import functools
import os
import random
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, Self

import mcts
from games.connect_four import COLUMNS, HEIGHT, ROWS, ConnectFour
from games.hex import Hex
from games.tictactoe import TicTacToe
from mcts.catalog.syntax import unknown
from mcts.extras import require

_LARGEST_INT = 2**31 - 1  # seeds and counts are C++ ints
_LEAST_SECONDS = 1e-9


@functools.cache
def _pyspiel() -> Any:
    return require("pyspiel", "openspiel")


@contextlib.contextmanager
def _refusing(reason: str = "") -> Iterator[None]:
    """Turn OpenSpiel's error into a ValueError. Its C++ also prints each error, which would say it twice."""
    kept = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    except (_pyspiel().SpielError, IndexError) as error:
        raise ValueError(reason or str(error).partition("\n")[0]) from error
    finally:
        os.dup2(kept, 2)
        os.close(kept)


class OpenSpielGame:
    """A game of turns with nothing hidden. `state` is the `pyspiel.State`, and actions are its numbers."""

    def __init__(self, state: Any, players: int, reward_range: tuple[float, float] | None) -> None:
        self.state, self.players, self.reward_range = state, players, reward_range

    def player(self) -> int:
        return self.state.current_player()  # CHANCE and SIMULTANEOUS have the same numbers there

    def legal_actions(self) -> list[int]:
        return self.state.legal_actions()

    def copy(self) -> Self:
        return self._at(self.state.clone())

    def apply(self, action: int) -> None:
        self.state.apply_action(action)

    def rewards(self) -> list[float] | None:
        return self.state.returns() if self.state.is_terminal() else None

    def format_action(self, action: int) -> str:
        return self.state.action_to_string(self.player(), action).strip()

    def __str__(self) -> str:
        return str(self.state)

    def __repr__(self) -> str:
        return f"<{self.state.get_game()} after {self.state.history()}>"

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()

    def _at(self, state: Any) -> Self:
        return type(self)(state, self.players, self.reward_range)


class _WithChance(OpenSpielGame):
    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.state.chance_outcomes()


class _Simultaneous(_WithChance):
    def legal_actions_for(self, player: int) -> list[int]:
        return self.state.legal_actions(player) or [_pyspiel().INVALID_ACTION]

    def play_joint(self, actions: Sequence[int]) -> Self:
        after = self.copy()
        after.state.apply_actions(list(actions))
        return after

    def format_action(self, action: int) -> str:
        if self.player() != mcts.SIMULTANEOUS:
            return super().format_action(action)
        owners = (player for player in range(self.players) if action in self.state.legal_actions(player))
        return next((self.state.action_to_string(player, action).strip() for player in owners), "wait")


class _Hidden(_WithChance):
    # A card game's payoffs seldom come near its stated limits, so the usual constant explores too much.
    search_defaults = {"policy": mcts.UCT(cp=0.15)}  # noqa: RUF012

    def determinize(self, player: int, seed: int) -> Self:
        if self.state.is_initial_state():
            return self.copy()
        sampler = _pyspiel().UniformProbabilitySampler(seed & _LARGEST_INT, 0.0, 1.0)
        return self._at(self.state.resample_from_infostate(player, sampler))

    def information_key(self) -> str:
        return self.state.information_state_string()

    def view(self, player: int) -> str:
        return self.state.information_state_string(player)


class _Observed(_Hidden):
    """For a game that tells what a player sees now, but not all that they have seen."""

    def information_key(self) -> str:
        return f"{self.state.move_number()} {self.state.observation_string()}"

    def view(self, player: int) -> str:
        return self.state.observation_string(player)


def load(name: str) -> OpenSpielGame:
    """The start of a game, named as OpenSpiel names it: `breakthrough`, `hex(board_size=7)`."""
    pyspiel, family = _pyspiel(), name.partition("(")[0].strip()
    if not family:
        raise ValueError("name one of OpenSpiel's games, as in openspiel:breakthrough")
    if family.startswith("python_"):
        require("open_spiel.python.games", "openspiel")
    if family not in pyspiel.registered_names():
        raise unknown("a game of OpenSpiel", family, pyspiel.registered_names())
    with _refusing():
        start = pyspiel.load_game(name).new_initial_state()
    return from_openspiel(start)


def from_openspiel(state: Any) -> OpenSpielGame:
    """A game at a copy of a `pyspiel.State`. Raises ValueError for one that cannot be searched fairly."""
    game, kinds = state.get_game(), _pyspiel().GameType
    kind = game.get_type()
    if kind.dynamics == kinds.Dynamics.MEAN_FIELD:
        raise ValueError(f"{kind.short_name} is a mean-field game, which has no game tree")
    if kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC:
        raise ValueError(
            f"{kind.short_name} keeps its dice inside its states, so a search would foresee them"
        )
    if kind.short_name == "morpion_solitaire":
        raise ValueError("OpenSpiel's morpion_solitaire crashes when a move is made on a fresh copy")
    cls: type[OpenSpielGame]
    if kind.information == kinds.Information.IMPERFECT_INFORMATION:
        _check_resampling(game)
        cls = _Hidden if kind.provides_information_state_string else _Observed
    elif kind.dynamics == kinds.Dynamics.SIMULTANEOUS:
        cls = _Simultaneous
    else:
        cls = OpenSpielGame if kind.chance_mode == kinds.ChanceMode.DETERMINISTIC else _WithChance
    # The stated limits of a sum of step rewards are far wider than any play, and would flatten all values.
    is_bounded = kind.reward_model == kinds.RewardModel.TERMINAL and game.min_utility() < game.max_utility()
    limits = (game.min_utility(), game.max_utility()) if is_bounded else None
    return cls(state.clone(), game.num_players(), limits)


def _check_resampling(game: Any) -> None:
    reason = (
        f"{game.get_type().short_name} hides information, and OpenSpiel cannot deal it anew "
        "(it has no resample_from_infostate), so a search would see what its player may not"
    )
    with _refusing(reason):
        state, rng = game.new_initial_state(), random.Random(0)
        while state.is_chance_node():
            state.apply_action(rng.choice(state.chance_outcomes())[0])
        sampler = _pyspiel().UniformProbabilitySampler(0, 0.0, 1.0)
        state.resample_from_infostate(max(state.current_player(), 0), sampler)


class OpenSpielMCTS:
    """OpenSpiel's `MCTSBot`, or its `ISMCTSBot` where information is hidden.

    `uct_c` is on the scale of OpenSpiel's rewards, -1 to 1 in most games. Given both budgets, it keeps only
    to the seconds.
    """

    def __init__(
        self,
        uct_c: float = 2.0,
        solve: bool = True,
        rollouts: int = 1,
        memory_mb: int = 1000,
        seed: int | None = None,
    ) -> None:
        if not uct_c >= 0:
            raise ValueError(f"uct_c must be 0 or more, not {uct_c}")
        for name, count in (("rollouts", rollouts), ("memory_mb", memory_mb)):
            if not 1 <= count <= _LARGEST_INT:
                raise ValueError(f"{name} must be from 1 to {_LARGEST_INT:,}, not {count}")
        _pyspiel()
        self._uct_c, self._solve, self._rollouts, self._memory_mb = uct_c, solve, rollouts, memory_mb
        self._rng = random.Random(seed)
        self.last_simulations = 0

    def reset(self, seed: int | None = None) -> None:
        self._rng.seed(seed)

    def prepare(self, state: Any) -> None:
        """Refuse a game that the bot cannot play."""
        self._playable(state)

    def _playable(self, state: Any) -> Any:
        theirs, kinds = to_openspiel(state), _pyspiel().GameType
        kind = theirs.get_game().get_type()
        if kind.dynamics != kinds.Dynamics.SEQUENTIAL or kind.reward_model != kinds.RewardModel.TERMINAL:
            raise ValueError("OpenSpiel's MCTS plays only games of turns whose rewards all come at the end")
        return theirs

    def search(
        self, state: Any, simulations: int | None = None, seconds: float | None = None, player: int = 0
    ) -> int:
        """The bot's move. With no budget it takes a second."""
        pyspiel, theirs, seed = _pyspiel(), self._playable(state), self._rng.getrandbits(31)
        if theirs.current_player() < 0:
            raise ValueError("no player moves at this state")
        evaluator = pyspiel.RandomRolloutEvaluator(self._rollouts, self._rng.getrandbits(31))
        # Its first simulation only values the root, and a time of 0 or less means no limit.
        count = min(max(simulations or _LARGEST_INT, 2), _LARGEST_INT)
        limit = max(_LEAST_SECONDS, seconds) if seconds is not None else -1.0 if simulations else 1.0
        if isinstance(state, _Hidden):
            self.last_simulations = count if limit < 0 else 0  # it does not tell
            final, observes = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT, isinstance(state, _Observed)
            bot = functools.partial(
                pyspiel.ISMCTSBot,
                *(seed, evaluator, self._uct_c),
                final_policy_type=final,
                use_observation_string=observes,
                allow_inconsistent_action_sets=observes,
            )
            # It fails if the time is up before its second simulation; any other fault comes again.
            with contextlib.suppress(ValueError), _refusing():
                return bot(count, max_wall_clock_time=limit).step(theirs)
            return bot(2 if limit > 0 else count).step(theirs)
        root = pyspiel.MCTSBot(
            *(theirs.get_game(), evaluator, self._uct_c, count, self._memory_mb, self._solve, seed),
            verbose=False,
            max_wall_clock_time=limit,
        ).mcts_search(theirs)
        self.last_simulations = root.explore_count
        return root.best_child().action if root.children else self._rng.choice(theirs.legal_actions())


@functools.cache
def _game(name: str) -> Any:
    return _pyspiel().load_game(name)


def to_openspiel(state: Any) -> Any:
    """The `pyspiel.State` of the same position. Its actions have the same numbers as ours."""
    if isinstance(state, OpenSpielGame):
        return state.state
    if not isinstance(state, TicTacToe | ConnectFour | Hex):
        raise ValueError("OpenSpiel's MCTS plays only tictactoe, connect4, hex and openspiel:NAME")
    words: Any = (state.theirs, state.mine) if state.turn else (state.mine, state.theirs)
    first, second = (int(w[0]) | int(w[1]) << 64 for w in words) if isinstance(state, Hex) else words
    if isinstance(state, ConnectFour):
        cells = [
            "x" if first >> bit & 1 else "o" if second >> bit & 1 else "." for bit in range(COLUMNS * HEIGHT)
        ]
        position = {"board": [cells[row::HEIGHT] for row in range(ROWS)], "current_player": "xo"[state.turn]}
        return _game("connect_four").new_initial_state(position | {"is_terminal": False, "winner": ""})
    name = f"hex(board_size={state.size})" if isinstance(state, Hex) else "tic_tac_toe"
    theirs = _game(name).new_initial_state()
    # Stones never move, so any order of them gives the position.
    stones = ([cell for cell in range(own.bit_length()) if own >> cell & 1] for own in (first, second))
    for pair in zip_longest(*stones):
        for cell in pair:
            if cell is not None:
                theirs.apply_action(cell)
    return theirs
