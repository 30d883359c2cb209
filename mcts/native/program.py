"""One compile: its functions, the types of its classes, and what a call of a class or method means."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np
from numba.core import errors, types
from numba.core.extending import _Intrinsic
from numba.extending import models, register_model, typeof_impl
from numba.np.numpy_support import from_dtype

from mcts.native import intrinsics, layout, natural
from mcts.native.explain import Failure
from mcts.native.layout import ArrayKind, Kind, TupleKind
from mcts.native.machine import fill
from mcts.native.sources import python_function
from mcts.native.states import StateIntrinsics

_NUMBERS = {
    layout.INT: types.int64,
    layout.BITS: types.uint64,
    layout.FLOAT: types.float64,
    layout.BOOL: types.boolean,
}
_ABSENT = object()


class Member(types.Dummy):
    """`value.name`, read or called, to be looked up once the value's type is known."""

    def __init__(self, attribute: str, called: bool, filling: bool = False) -> None:
        self.attribute, self.called, self.filling = attribute, called, filling
        super().__init__(f"member({attribute}, {called}, {filling})")


register_model(Member)(models.OpaqueModel)
typeof_impl.register(Member)(lambda member, _: member)


def machine_type(kind: Kind) -> Any:
    """Numba's type for a kind."""
    if isinstance(kind, TupleKind):
        return types.BaseTuple.from_types([machine_type(item) for item in kind.items], kind.cls)
    if isinstance(kind, ArrayKind):
        return types.Array(from_dtype(np.dtype(kind.dtype)), kind.dimensions, "C")
    return _NUMBERS[kind]


def _named_kinds(kind: Kind) -> Iterator[TupleKind]:
    if isinstance(kind, TupleKind):
        if kind.cls:
            yield kind
        for item in kind.items:
            yield from _named_kinds(item)


def _all_positional(function: Any) -> Any:
    """Numba gives arguments to the wrong parameters where some are keyword-only."""
    code = function.__code__
    if not code.co_kwonlyargcount:
        return function
    count = code.co_argcount + code.co_kwonlyargcount
    named = function.__kwdefaults__ or {}
    defaults = (*(function.__defaults__ or ()), *map(named.get, code.co_varnames[code.co_argcount : count]))
    code = code.replace(co_argcount=count, co_kwonlyargcount=0)
    return FunctionType(code, function.__globals__, function.__name__, defaults, function.__closure__)


class Program:
    """The state shared by all the functions of one kernel while it compiles."""

    def __init__(self, kinds: tuple[Kind, ...], classes: list[type], jit: Callable[..., Any]) -> None:
        self.classes = classes
        self.class_types = {named.cls: machine_type(named) for kind in kinds for named in _named_kinds(kind)}
        self.has_bitboards = any(layout.BITS in layout.leaves(kind) for kind in kinds)
        self.tables: dict[str, bytes] = {}
        self.failures: list[Failure] = []
        self.constants: dict[tuple[int, bool], tuple[Any, Any]] = {}
        self.signatures: dict[tuple[Any, ...], Any] = {}
        self._jit = jit
        self._dispatchers: dict[tuple[Any, bool], Any] = {}
        self._forwarders: dict[Any, Any] = {}
        self._states = StateIntrinsics(self.class_types)
        self.intrinsics = intrinsics.TABLE | natural.OVERLOADED | self._states.table

    def dispatcher(self, function: Any, filling: bool = False) -> Any:
        """The compiled form of a function. A filling one takes `(first argument, buffer)` first."""
        if (function, filling) not in self._dispatchers:
            self._dispatchers[function, filling] = self._jit(self, _all_positional(function), filling)
        return self._dispatchers[function, filling]

    def owns(self, value: Any) -> bool:
        """Whether `value` is one of this compile's dispatchers, or one of Numba's intrinsics."""
        return isinstance(value, _Intrinsic) or any(value is known for known in self._dispatchers.values())

    def callee(self, called: Any, arguments: tuple[Any, ...], keywords: tuple[str, ...]) -> Any:
        """The type of the function that stands for a class or a `Member`; any other type is itself."""
        if not isinstance(called, Member | types.NamedTupleClass):
            return called
        cls = called.instance_class if isinstance(called, types.NamedTupleClass) else None
        if cls is None:
            receiver = arguments[0][0] if called.filling else arguments[0]
            cls = getattr(getattr(receiver, "type", receiver), "instance_class", None)
        key = (called, cls, len(arguments), keywords)
        if key not in self._forwarders:
            self._forwarders[key] = types.Dispatcher(self._forwarder(called, cls, len(arguments), keywords))
        return self._forwarders[key]

    def _forwarder(self, called: Any, cls: Any, count: int, keywords: tuple[str, ...]) -> Any:
        positional = [f"_{at}" for at in range(count)]
        scope: dict[str, Any] = {"__name__": "forwarder", "fill": fill, "cls": cls}
        if isinstance(called, types.NamedTupleClass):
            scope |= {f"default_{field}": value for field, value in cls._field_defaults.items()}
            given = dict(zip(cls._fields, positional, strict=False)) | {name: name for name in keywords}
            body = self._construction(cls, given, {f: f"default_{f}" for f in cls._field_defaults}, scope)
        elif called.attribute == "_replace" and cls:
            kept = {field: f"_0[{at}]" for at, field in enumerate(cls._fields)}
            body = self._construction(cls, {name: name for name in keywords}, kept, scope)
        else:
            member = inspect.getattr_static(cls, called.attribute, _ABSENT) if cls else _ABSENT
            method = python_function(member.fget if isinstance(member, property) else member)
            if method and not isinstance(member, staticmethod):
                return self.dispatcher(method, called.filling)
            receiver = "_0[0]" if called.filling else "_0"
            passed = [*positional[1:], *(f"{name}={name}" for name in keywords)]
            is_field = (
                member is _ABSENT or called.attribute in cls._fields or hasattr(tuple, called.attribute)
            )
            body = f"{receiver if is_field else 'cls'}.{called.attribute}"
            body += f"({', '.join(passed)})" if called.called else ""
            body = f"fill(_0[1], {body})" if called.filling else body
        source = f"lambda {', '.join((*positional, *keywords))}: {body}"
        return self.dispatcher(eval(compile(source, "<forwarder>", "eval"), scope))

    def _construction(self, cls: Any, given: dict[str, str], others: dict[str, str], scope: Any) -> str:
        values = others | given
        if wrong := set(values) ^ set(cls._fields):
            problem = "needs" if wrong <= set(cls._fields) else "has no"
            raise errors.TypingError(f"{cls.__name__} {problem} field `{min(wrong)}`")
        scope["construct"] = self._states.construct
        return f"construct(cls, ({''.join(values[field] + ', ' for field in cls._fields)}))"
