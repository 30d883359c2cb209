"""Finds everything that a function's compiled form depends on, and hashes it.

The hash is of bytecode and live values, not of files, so it holds for a class typed at a prompt and
for a module that was edited after its import.
"""

from __future__ import annotations

import enum
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import mcts
from mcts.native.machine import Record
from mcts.native.marker import is_named_tuple

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}
_LITERALS = (int, float, complex, str, bytes, range, enum.Enum, type(None))
_WATCHED_ITEMS = 4096
_MISSING = object()


def python_function(value: Any) -> FunctionType | None:
    """The user's function that `value` is or wraps (`njit`, `functools.cache`), if any."""
    if isinstance(value, ModuleType) or not callable(value):
        return None
    if not isinstance(value, FunctionType):
        value = getattr(value, "py_func", None) or getattr(value, "__wrapped__", None)
    return value if isinstance(value, FunctionType) and not is_library(value.__globals__) else None


def is_library(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a module of Python's, NumPy's or Numba's."""
    # A user's own `code.py` or `queue.py` shares its name with a standard module, but not its folder.
    root = str(namespace.get("__name__", "")).partition(".")[0]
    file = namespace.get("__file__") or sys.base_prefix
    return root in _LIBRARIES and (root in ("numpy", "numba") or file.startswith(sys.base_prefix))


class Sources:
    """The code and constants that `roots` can reach."""

    def __init__(self, roots: Iterable[Any]) -> None:
        self.classes: list[type] = []
        self._hash = hashlib.sha256()
        self._seen: dict[int, tuple[int, Any]] = {}
        self._names: set[str] = set()
        self._holders: list[tuple[Any, set[str]]] = []
        self._bindings: dict[tuple[int, str], tuple[Mapping[str, Any], str, Any]] = {}
        self._probes: list[tuple[Callable[[], Any], Any]] = []
        for root in roots:
            self._add(root)
        while self._add_attributes():
            pass
        self.digest = self._hash.hexdigest()

    def is_current(self) -> bool:
        """False once a name has been bound anew, or a small list or array changed, as in a notebook."""
        for namespace, name, value in self._bindings.values():
            if namespace.get(name, _MISSING) is not value:
                return False
        return all(probe() == value for probe, value in self._probes)

    def _note(self, *facts: Any) -> None:
        self._hash.update(repr(facts).encode())

    def _add(self, value: Any) -> None:
        if isinstance(value, _LITERALS):
            self._note(value)
        elif id(value) in self._seen:
            self._note("again", self._seen[id(value)][0])
        elif isinstance(value, tuple):  # equal tuples may or may not be one object, so they are not numbered
            self._add_collection(value)
        else:
            self._seen[id(value)] = (len(self._seen), value)
            self._add_object(value)

    def _add_object(self, value: Any) -> None:
        if function := python_function(value):
            self._add_function(function)
        elif isinstance(value, list | set | frozenset):
            self._add_collection(value)
        elif type(value) is dict:
            self._add(tuple(value.items()))
            if len(value) <= _WATCHED_ITEMS:
                self._probes.append((lambda: value, value.copy()))
        elif isinstance(value, property):
            self._add(value.fget)
        elif isinstance(value, staticmethod | classmethod):
            self._note(type(value).__name__)
            self._add(value.__func__)
        elif type(value).__module__ == "numpy" and hasattr(value, "tobytes"):
            self._note(value.dtype, value.shape)
            self._hash.update(value.tobytes())
            if value.ndim and value.flags.writeable and value.size <= _WATCHED_ITEMS:
                self._probes.append((value.tobytes, value.tobytes()))
        else:
            self._add_holder(value)

    def _add_collection(self, items: Any) -> None:
        self._note(len(items), isinstance(items, tuple))
        if is_named_tuple(type(items)):
            self._add(type(items))
        if set(map(type, items)) <= {int, float, bool, str}:
            self._note(sorted(items, key=repr) if isinstance(items, set | frozenset) else items)
            if isinstance(items, list | set) and len(items) <= _WATCHED_ITEMS:
                self._probes.append((lambda: items, items.copy()))
            return
        for item in items:
            self._add(item)

    def _add_function(self, function: FunctionType) -> None:
        names = self._add_code(function.__code__)
        self._names |= names
        self._add((function.__defaults__, tuple((function.__kwdefaults__ or {}).items())))
        for cell in function.__closure__ or ():
            self._add(cell.cell_contents)
            if not function.__module__.startswith("mcts."):
                self._probes.append((lambda cell=cell: id(cell.cell_contents), id(cell.cell_contents)))  # type: ignore[misc]
        for name in sorted(names & function.__globals__.keys()):
            self._bind(function.__globals__, name, function.__module__)

    def _add_code(self, code: CodeType) -> set[str]:
        self._note(code.co_code, code.co_names, code.co_varnames, code.co_freevars, code.co_exceptiontable)
        self._note(code.co_argcount, code.co_kwonlyargcount)
        # pytest adds names such as `@pytest_ar` to a failing assert, and they lead to its whole session.
        names = set(filter(str.isidentifier, code.co_names))
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                names |= self._add_code(constant)
            else:
                self._add(constant)
        return names

    def _add_holder(self, value: Any) -> None:
        """A module, class or other object: it counts through the attributes that the code names."""
        self._note(getattr(value, "__name__", None) or type(value).__name__)
        if isinstance(value, enum.EnumMeta):
            self._note(dict(value.__members__))
        elif is_named_tuple(value):
            self.classes.append(value)
            self._add((value._fields, tuple(value._field_defaults.items())))
        elif isinstance(value, type) and issubclass(value, Record):
            self._note([(name, kind.__name__) for name, kind in value._fields_])  # type: ignore[misc]
            kind: Any
            for _, kind in value._fields_:  # type: ignore[misc]
                while isinstance(getattr(kind, "_type_", None), type):
                    kind = kind._type_
                self._add(kind)
            return
        elif type(value).__module__.startswith("numpy"):
            self._note(value)
            return
        if not (isinstance(value, ModuleType) and is_library(vars(value))):
            self._holders.append((value, set()))

    def _add_attributes(self) -> bool:
        grew = False
        for holder, done in list(self._holders):
            names = self._names - done
            done |= names
            namespaces: list[Mapping[str, Any]] = [vars(base) for base in inspect.getmro(type(holder))[:-1]]
            if isinstance(holder, type):
                namespaces = [vars(base) for base in holder.__mro__[:-1]]
            elif holder is mcts:  # its other attributes come and go with imports, and none can be compiled
                eager = {"bits", *mcts.__all__} - mcts._LAZY.keys()
                namespaces = [{name: vars(mcts)[name] for name in eager}]
            elif hasattr(holder, "__dict__"):
                namespaces.insert(0, vars(holder))
            for namespace in namespaces:
                for name in sorted(names & namespace.keys()):
                    if not name.startswith("__"):
                        self._bind(namespace, name, namespace.get("__module__") or namespace.get("__name__"))
                        if inspect.isdatadescriptor(namespace[name]) and not isinstance(holder, type):
                            self._add(getattr(holder, name, None))
            grew = grew or bool(names)
        return grew or any(not done for _, done in self._holders if self._names)

    def _bind(self, namespace: Mapping[str, Any], name: str, module: str | None) -> None:
        value = namespace[name]
        self._note(name)
        self._add(value)
        if not str(module).startswith("mcts."):
            self._bindings[id(namespace), name] = (namespace, name, value)
