"""GAME names."""

from __future__ import annotations

import contextlib
import inspect
from typing import Any

from mcts.catalog.loading import blamed_on, installed, load_object
from mcts.catalog.settings import Parameters, defaults_of, parameters_of, read_values
from mcts.catalog.syntax import split_name, split_settings, unknown
from mcts.native.marker import is_compiled

GROUP = "mcts.games"


def game_names() -> dict[str, dict[str, Any]]:
    """Each installed game, with its settings and their defaults."""
    names: dict[str, dict[str, Any]] = {}
    for name, entry in sorted(installed(GROUP).items()):
        names[name] = {}
        with contextlib.suppress(ImportError):  # naming that game says what it lacks
            factory = entry.load()
            names[name] = defaults_of(_settable(name, factory)) if inspect.isclass(factory) else {}
    return names


def _settable(name: str, factory: Any) -> Parameters:
    """A compiled game's fields are its whole state, so it says which of them are meant to be set."""
    parameters = parameters_of(factory)
    meant = getattr(factory, "settings", () if name in installed(GROUP) and is_compiled(factory) else None)
    if not isinstance(meant, tuple | list):
        return parameters
    return {key: parameter for key, parameter in parameters.items() if key in meant}


def load_game(text: str, position: str | None = None) -> Any:
    """The starting state of the game that `text` names, or the state at `position`."""
    name, rest = split_name(text)
    family, _, member = text.strip().partition(":")
    settings: dict[str, str] = {}
    if family.lower() in installed(GROUP):
        name, rest = family.lower(), member
        with blamed_on(name):
            factory = installed(GROUP)[name].load()
    elif ":" in name:
        factory = load_object(name)
    elif name.lower().endswith(".py"):
        raise ValueError(f"name the game's class too, as in {name}:MyGame")
    else:
        raise unknown("a game", name, [*sorted(installed(GROUP)), "file.py:Class"])

    if name in installed(GROUP) and not inspect.isclass(factory):  # a family, which reads the rest itself
        with blamed_on(name):
            state = factory(rest.strip())
    else:
        settings = split_settings(rest)
        values = read_values(name, settings, _settable(name, factory))
        with blamed_on(name):
            state = factory(**values)
    for method in ("player", "rewards"):
        if not callable(getattr(state, method, None)):
            instead = ", only an attribute or property of that name" * hasattr(state, method)
            raise ValueError(f"{name} is not a game: it has no {method}() method{instead}")
    if position is None:
        return state
    if settings and inspect.isclass(getattr(getattr(state, "from_text", None), "__self__", None)):
        raise ValueError(f"a position describes the whole game, so give {name} no settings beside it")
    return read_position(state, position)


def read_position(state: Any, position: str) -> Any:
    """The state that `position` describes, in the game of `state`."""
    if not hasattr(state, "from_text"):
        raise ValueError(f"{type(state).__name__} has no from_text(), so it cannot read a position")
    with blamed_on(f"position {position!r}"):
        return state.from_text(position)


def installed_game(text: str) -> Any:
    """As `load_game`, but it runs no file or module that the name points to."""
    name = text.partition(":")[0].strip().lower()
    if name not in installed(GROUP):
        raise ValueError(f"{text} is not an installed game; export its records with `mcts tournament`")
    return load_game(name)
