"""In a puzzle nobody interferes, so the best game seen, now or at an earlier move, can be played."""

from typing import Any, NamedTuple

from mcts import conformance, game
from mcts.core.engine import Engine
from mcts.reading import with_line
from mcts.result import Result


class Planned(NamedTuple):
    """A line that was recommended."""

    reward: float
    line: list[Any]
    places: list[bytes | None]
    """Snapshots of the state before its first move, and after it."""


def follow_best_line(engine: Engine, result: Result, earlier: Planned | None) -> Planned | None:
    """Have `result` recommend the best line known. Returns what to remember for the next search."""
    worker = max(engine.workers, key=lambda worker: worker.best_reward)
    reward, line = worker.best_reward, list(engine.game.best_line(worker))
    here = conformance.snapshot(result.state)
    if earlier and here is not None and here in earlier.places:
        rest = earlier.line[earlier.places.index(here) :]
        reward, line = (earlier.reward, rest) if rest and earlier.reward >= reward else (reward, line)
    if not line:
        return None
    with_line(result, line, reward, None)
    if not engine.plan.reuse:
        return None
    return Planned(reward, line, [here, conformance.snapshot(game.successor(result.state, line[0]))])
