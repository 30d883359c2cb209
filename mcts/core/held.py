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
_LOOKS_A_GENERATION = 16


class Held:
    """Two generations of entries by node key; using an old entry makes it young again.

    Measuring an entry costs more than making it, so a few stand for those added since the last look.
    """

    def __init__(self, budget: int) -> None:
        self.young: dict[int, Any] = {}
        self._old: dict[int, Any] = {}
        self._dying: dict[int, Any] = {}  # freed bit by bit: all at once would overrun a deadline
        self._room = budget // 2
        self._bytes = self._counted = self._dying_share = 0
        self._next_look = 2

    def get(self, key: int) -> Any:
        """The entry, or None."""
        entry = self.young.get(key)
        if entry is None and (entry := self._old.pop(key, None)) is not None:
            self.add(key, entry)
        return entry

    def add(self, key: int, entry: Any) -> None:
        """Hold an entry."""
        self.young[key] = entry
        if self._dying:
            for _ in range(min(self._dying_share, len(self._dying))):
                self._dying.popitem()
        if len(self.young) >= self._next_look:
            self._look(_size(entry))

    def _look(self, size: int) -> None:
        count = len(self.young)
        self._bytes += size * (count - self._counted)
        if self._bytes + size > self._room:
            self._dying, self._old, self.young = self._old, self.young, {}
            self._bytes = count = 0
        left = max(1, (self._room - self._bytes) // size)
        self._dying_share = 2 + 2 * len(self._dying) // left
        step = min(left, 3 * count + 2, self._room // (_LOOKS_A_GENERATION * size))
        self._counted, self._next_look = count, count + max(1, step)

    def __len__(self) -> int:
        return len(self.young) + len(self._old) + len(self._dying)


def _size(entry: Any) -> int:
    """Parts shared between states are counted in each, so this errs on the large side."""
    seen: set[int] = set()
    waiting, total = [entry], _ENTRY_BYTES
    while waiting and len(seen) < _MOST_OBJECTS:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, type | ModuleType | FunctionType):
            seen.add(id(thing))
            total += sys.getsizeof(thing)
            waiting += gc.get_referents(thing)
            if not gc.is_tracked(thing) and type(thing).__module__ != "builtins":
                total += _OPAQUE_BYTES
                waiting.append(getattr(thing, "base", None))  # the data behind a view of an array
    # What is left is mostly the items of some long list, and a sample stands for them.
    sample = waiting[:: 1 + len(waiting) // 64]
    mean = sum(map(sys.getsizeof, sample)) // len(sample) if sample else 0
    has_parts = any(map(gc.is_tracked, sample))
    return total + len(waiting) * max(mean, total // len(seen) if has_parts else 0)
