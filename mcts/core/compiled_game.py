"""Python's side of a compiled game: loading its kernel, handing it a root, and explaining its failures."""

import ctypes
from collections.abc import Sequence
from typing import Any, NoReturn

from mcts import conformance, game
from mcts.core import both_ways
from mcts.core.records import APART, Desk, Worker
from mcts.core.rules import Rules
from mcts.core.walker import game_kernel
from mcts.native.cache import Code, Kernel
from mcts.native.layout import Kind, Layout, Misfit, widened

_TRIAL_SECONDS = 0.002

_kernels: dict[tuple[Kind, Rules], Kernel] = {}
_tried: set[Code] = set()


def kernel_for(state: Any, rules: Rules) -> Kernel:
    """The kernel that serves states laid out like this one."""
    kind = Layout(state).kind
    if (kind, rules) not in _kernels or not _kernels[kind, rules].sources.is_current():
        _kernels[kind, rules] = Kernel(game_kernel(type(state), rules), Desk, (kind,))
    return _kernels[kind, rules]


def load(state: Any, rules: Rules) -> Code:
    """The game's machine code. A new compile must first play a few games as Python does."""
    kernel, games = kernel_for(state, rules), []

    def kinds() -> tuple[Kind, ...]:
        games.extend(both_ways.sample_games(state))
        return (widened(kernel.kinds[0], (seen for played in games for seen, _ in played)),)

    code = kernel.load(kinds, lambda code: both_ways.compare(code, rules, games))
    # It may have been compiled for a smaller board. Evaluations are too slow in Python to try each time.
    if not games and code not in _tried and not rules.evaluate and state.rewards() is None:
        both_ways.compare(code, rules, both_ways.sample_games(state, 1, _TRIAL_SECONDS))
    _tried.add(code)
    return code


class CompiledGame:
    """Serves the workers of one engine."""

    def __init__(self, workers: Sequence[Worker], rules: Rules) -> None:
        self._workers, self._rules = workers, rules
        self._layout: Layout | None = None
        self._kernel: Kernel | None = None

    def is_current(self) -> bool:
        """False if the game's code has changed since it was loaded."""
        return self._kernel is None or self._kernel.sources.is_current()

    def prepare(self, state: Any) -> None:
        """Load the kernel that serves `state`, and hand it the state."""
        try:
            if self._layout is None:
                raise Misfit
            self._arrays = [self._layout.write(state, words) for words in self._roots]
        except Misfit:
            self._connect(state)

    def set_root(self, state: Any, seed: int) -> None:
        """Start from `state`, which has been prepared."""
        self.root = state

    def _connect(self, state: Any) -> None:
        address, layout = load(state, self._rules).address, Layout(state)
        self._roots = [(ctypes.c_int64 * layout.words)() for _ in self._workers]
        for worker, words in zip(self._workers, self._roots, strict=True):
            worker.game, worker.desk.root = address, words
            worker.desk.slot = (ctypes.c_int64 * (both_ways.slot_words(layout) + APART // 8))()
        try:
            self._arrays = [layout.write(state, words) for words in self._roots]
        except Misfit:
            raise both_ways.misfit(state) from None
        self._layout, self._kernel = layout, kernel_for(state, self._rules)

    def code_of(self, action: Any, player: int) -> int:
        """The number by which the loop knows a move of the root."""
        return int(action)

    def root_action(self, code: int, player: int) -> Any:
        """The reverse of `code_of`."""
        return code

    def best_line(self, worker: Worker) -> list[Any]:
        """The moves of the best game that this worker has seen."""
        return worker.best_line.items[: worker.best_line.count]

    def check_root_unchanged(self) -> None:
        """The kernel works on its own copies of the root's arrays, so a change shows there."""
        if self._arrays[0] and self._layout is not None:
            fresh = self._layout.write(self.root, (ctypes.c_int64 * self._layout.words)())
            if any(
                a.tobytes() != b.tobytes() for own in self._arrays for a, b in zip(own, fresh, strict=True)
            ):
                raise conformance.changed_in_place(self.root)

    def forget(self) -> None:
        """Drop what the last search left."""
        self.root = None

    def explain_failure(self, worker: Worker) -> NoReturn:
        """Play the failed trail in Python, where the game's own exception comes with its traceback."""
        self.check_root_unchanged()
        desk = worker.desk
        trail = desk.trail.items[: desk.trail.count]
        state = game.seen_by(self.root, desk.searcher, desk.deal)
        while True:
            conformance.check_state(state)
            if state.rewards() is not None:
                break
            if self._rules.evaluate:
                conformance.check_rewards(state, self._rules.evaluate(state), "the evaluation")
            if self._rules.priors and state.player() >= 0:
                conformance.check_priors(state, list(self._rules.priors(state)))
            joint = state.player() == game.SIMULTANEOUS
            width = self._rules.players if joint else 1
            if len(trail) < width:
                for action in () if joint else game.choices(state):  # playouts look one move ahead
                    conformance.check_state(game.successor(state, action))
                break
            step, trail = trail[:width] if joint else trail[0], trail[width:]
            if not joint and step not in game.choices(state):
                raise game.broken_rule(state, _ILLEGAL.format(step))
            state, played = game.successor(state, step), desk.trail.count - len(trail)
            is_in_tree = self._rules.redeals and played < worker.paths[0].depth
            if is_in_tree and state.rewards() is None and state.player() == desk.searcher:
                state = game.seen_by(state, desk.searcher, (desk.deal + played) & 0xFFFFFFFF)
        raise both_ways.difference(state, "the compiled game raised an exception, and Python did not")


_ILLEGAL = (
    "The search came to play {}, which is not legal here: key() is equal for states that differ, "
    "or the compiled game differs from Python's."
)
