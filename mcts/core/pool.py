"""Spare engines. Setting one up takes far longer than a small search, and so does freeing a large one."""

import _thread
import contextlib
from collections import deque

from mcts.core.engine import Engine
from mcts.core.plan import Plan

_MOST_SPARES = 8
_MOST_SPARE_BYTES = 16 << 20
_MOST_SPARE_STATES = 2000

_spares: deque[Engine] = deque(maxlen=_MOST_SPARES)


def take(plan: Plan) -> Engine:
    """An engine for `plan`, with no tree."""
    for engine in tuple(_spares):
        if is_same(engine.plan, plan):
            try:
                _spares.remove(engine)
            except ValueError:  # another thread took it
                continue
            if engine.is_current():
                return engine
    return Engine(plan)


def give_back(engine: Engine) -> None:
    """Take an engine that its agent is done with."""
    engine.has_tree = False
    engine.generation += 1
    holds_little = engine.plan.compiled or len(engine.game.held) <= _MOST_SPARE_STATES
    if holds_little and engine.bytes_used() <= _MOST_SPARE_BYTES:
        engine.game.forget()
        _spares.appendleft(engine)
    else:
        # Not `threading`: this may run in a finaliser, while that module holds one of its locks.
        with contextlib.suppress(RuntimeError):  # the interpreter is ending
            _thread.start_new_thread(engine.release, ())


def is_same(plan: Plan, other: Plan) -> bool:
    """Whether an engine for one serves the other."""
    try:
        return plan is other or plan == other
    except ValueError:  # policies with array fields
        return False
