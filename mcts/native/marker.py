"""The `@compiled` decorator. It only marks: compiling waits for the first search."""

import inspect
from typing import Any, TypeVar

from mcts.game import GameError

_Marked = TypeVar("_Marked")


def compiled(definition: _Marked) -> _Marked:
    """Have the search run this game, policy or evaluation function as machine code.

    A class must be a `typing.NamedTuple`. It stays an ordinary Python class.
    """
    if not (is_named_tuple(definition) or inspect.isfunction(definition)):
        name = getattr(definition, "__name__", repr(definition))
        raise GameError(
            f"@mcts.compiled needs a NamedTuple: write `class {name}(NamedTuple)` with annotated fields, "
            "or leave the decorator out to search the class as plain Python."
        )
    definition._mcts_compiled = True  # type: ignore[attr-defined]
    return definition


def is_compiled(thing: Any) -> bool:
    """Whether a class, its instance or a function carries the decorator."""
    return hasattr(thing, "_mcts_compiled")


def is_named_tuple(cls: Any) -> bool:
    """Whether `cls` is a NamedTuple class."""
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")
