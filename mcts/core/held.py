"""The Python states of a plain game's nodes, within a memory budget.

This is only a cache: a state that has been dropped is played again from its nearest held ancestor.
"""

import gc
import sys
from types import FunctionType, ModuleType
from typing import Any

_ENTRY_BYTES = 200
_OPAQUE_BYTES = 1024  # a guess at what an extension's object holds out of sight
_MOST_OBJECTS = 5000


class Held:
    """Two generations of entries by node key; using an old entry makes it young again."""

    def __init__(self, budget: int) -> None:
        self.young: dict[int, Any] = {}
        self._old: dict[int, Any] = {}
        self._budget, self._next_look = budget, 2

    def get(self, key: int) -> Any:
        """The entry, or None."""
        entry = self.young.get(key)
        if entry is None and (entry := self._old.pop(key, None)) is not None:
            self.add(key, entry)
        return entry

    def add(self, key: int, entry: Any) -> None:
        """Hold an entry."""
        self.young[key] = entry
        if len(self.young) >= self._next_look:
            room = max(1, self._budget // (2 * _size(entry)))
            if len(self.young) >= room:
                self._old, self.young = self.young, {}
            self._next_look = min(room, 4 * len(self.young) + 2)

    def __len__(self) -> int:
        return len(self.young) + len(self._old)


def _size(entry: Any) -> int:
    """Parts shared between states are counted in each, so this errs on the large side."""
    seen, waiting, total = set(), [entry], _ENTRY_BYTES
    while waiting and len(seen) < _MOST_OBJECTS:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, type | ModuleType | FunctionType):
            seen.add(id(thing))
            parts = gc.get_referents(thing)
            total += sys.getsizeof(thing)
            total += _OPAQUE_BYTES if not gc.is_tracked(thing) and type(thing).__module__ != "builtins" else 0
            waiting += parts
    return total + total * len(waiting) // len(seen)
