"""Copies of an environment. `copy.deepcopy` would take its future draws along, and may lose its position."""

import io
import pickle
import random
from collections.abc import Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from mcts.extras import require

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)

# They only check calls or make pictures, and a search's steps need neither.
_SKIPPED_WRAPPERS = {
    "gymnasium": ("PassiveEnvChecker", "OrderEnforcing", "HumanRendering", "RenderCollection", "RecordVideo"),
    "pettingzoo": ("OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "TerminateIllegalWrapper"),
}


class Frozen(NamedTuple):
    """An environment at one moment, less its random generators."""

    pickled: bytes
    shared: tuple[Any, ...]
    """What no step changes, and so all copies hold in common."""
    generator_kinds: tuple[type, ...]

    def seeded(self, seed: int) -> list[Any]:
        """New generators for `thaw`."""
        return [
            np.random.default_rng(seed + at) if kind is np.random.Generator else kind((seed + at) % 2**32)
            for at, kind in enumerate(self.generator_kinds)
        ]

    def thaw(self, generators: Sequence[Any]) -> Any:
        """A working environment, which draws nothing on screen."""
        env = _Thawer(self.pickled, (*self.shared, *reversed(generators))).load()
        env.unwrapped.render_mode = None
        return env


def freeze(env: Any) -> tuple[Frozen, list[Any]]:
    """The environment as it stands, and the generators that it holds."""
    stream = io.BytesIO()
    freezer = _Freezer(stream, env.unwrapped)
    try:
        freezer.dump(env)
    except (TypeError, ValueError, pickle.PicklingError) as error:
        raise ValueError(f"{env} keeps its position where Python cannot copy it: {error}") from error
    kinds = tuple(map(type, freezer.generators))
    return Frozen(stream.getvalue(), tuple(freezer.shared), kinds), freezer.generators


class _Freezer(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, base: Any) -> None:
        super().__init__(stream)
        gymnasium = require("gymnasium", "gymnasium")
        self._constant = (
            type,
            FunctionType,
            ModuleType,
            gymnasium.Space,
            gymnasium.envs.registration.EnvSpec,
        )
        self._restarting = gymnasium.utils.EzPickle
        # The toy-text games' table of transitions is far larger than their position.
        is_toy_text = type(base).__module__.startswith("gymnasium.envs.toy_text")
        self._places: dict[int, int] = {}
        self.shared: list[Any] = []
        self.generators: list[Any] = []
        if is_toy_text and hasattr(base, "P"):
            self._share(base.P)

    def _share(self, thing: Any) -> None:
        self._places[id(thing)] = len(self.shared)
        self.shared.append(thing)

    def persistent_id(self, thing: Any) -> int | None:
        if id(thing) not in self._places:
            if isinstance(thing, self._constant):
                self._share(thing)
            elif isinstance(thing, _GENERATORS):
                self.generators.append(thing)
                self._places[id(thing)] = -len(self.generators)
        return self._places.get(id(thing))

    def reducer_override(self, thing: Any) -> Any:
        package = type(thing).__module__.partition(".")[0]
        if package == "pygame":
            return _same, (None,)
        if type(thing).__name__ in _SKIPPED_WRAPPERS.get(package, ()):
            return _same, (thing.env,)
        if isinstance(thing, self._restarting):  # its own pickle holds only the constructor's arguments
            return _blank, (type(thing),), vars(thing), None, None, _fill
        return NotImplemented


class _Thawer(pickle.Unpickler):
    def __init__(self, pickled: bytes, outside: Sequence[Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._outside = outside

    def persistent_load(self, place: int) -> Any:
        return self._outside[place]


def _same(thing: Any) -> Any:
    return thing


def _blank(cls: type) -> Any:
    return object.__new__(cls)


def _fill(thing: Any, attributes: dict[str, Any]) -> None:
    vars(thing).update(attributes)
