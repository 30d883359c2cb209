"""Binds a function's global names, attributes and methods to things that Numba can compile."""

import enum
import inspect
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import ir, ir_utils

from mcts.native.buffers import fill_directly
from mcts.native.constants import convert_constants
from mcts.native.lookups import replace_lookups
from mcts.native.program import Member, Program
from mcts.native.sequences import unify_sequences
from mcts.native.sources import python_function
from mcts.native.statements import (
    UNKNOWN,
    Writer,
    assignments,
    constant_of,
    is_op,
    position,
    trace,
)

# A field of the search's records may share its name with a constant of the user's class.
_READERS_OF_RECORDS = ("mcts.core.", "mcts.native.", "forwarder")


def resolve(function: Any, program: Program) -> None:
    """Rewrite one function in place."""
    for step in (
        _fold_attributes,
        replace_lookups,
        _route_members,
        unify_sequences,
        fill_directly,
        convert_constants,
    ):
        step(function, program)
        function._definitions = ir_utils.build_definitions(function.blocks)


def _redefine(function: Any, statement: Any, value: Any) -> None:
    known = function._definitions[statement.target.name]
    known[:] = [value if old is statement.value else old for old in known]
    statement.value = value


def _fold_attributes(function: Any, program: Program) -> None:
    """`helpers.f`, `Game.SIZE`, `self.SIZE` and `SETTINGS.size` become constants."""
    module = function.func_id.func.__globals__.get("__name__", "")
    for _, statement in assignments(function.blocks):
        if not is_op(statement.value, "getattr"):
            continue
        name, holder = statement.value.attr, constant_of(function, statement.value.value)
        if holder is UNKNOWN and not module.startswith(_READERS_OF_RECORDS):
            holder = _only_class_with_constant(program, name)
        if isinstance(holder, tuple | list | dict | np.ndarray | int | float | str) and not isinstance(
            holder, enum.Enum
        ):
            continue
        if holder is not UNKNOWN and hasattr(holder, name):
            value = getattr(holder, name)
            is_library_code = (
                isinstance(holder, ModuleType) and callable(value) and not python_function(value)
            )
            if not (is_library_code and holder.__name__.startswith(("numpy", "math"))):
                _redefine(function, statement, ir.Global(name, value, statement.loc))


def _only_class_with_constant(program: Program, name: str) -> Any:
    owners: list[Any] = [cls for cls in program.classes if hasattr(cls, name)]
    if len(owners) != 1 or name in owners[0]._fields or hasattr(np.ndarray, name):
        return UNKNOWN
    member = inspect.getattr_static(owners[0], name)
    return UNKNOWN if hasattr(member, "__get__") or hasattr(list, name) else owners[0]


def _route_members(function: Any, program: Program) -> None:
    """`state.play(action)` becomes `Member("play")(state, action)`."""
    if function.func_id.code.co_filename == "<forwarder>":
        return
    for block, statement in assignments(function.blocks):
        access = statement.value
        if not is_op(access, "getattr") or access.attr.startswith("__"):
            continue
        owners: list[Any] = [cls for cls in program.classes if hasattr(cls, access.attr)]
        is_native = all(access.attr in cls._fields or hasattr(tuple, access.attr) for cls in owners)
        if is_native and access.attr != "_replace":
            continue
        aliases = trace(function, statement.target)[0]  # a branch among the arguments copies the callee
        calls = [
            (b, s)
            for b, s in assignments(function.blocks)
            if is_op(s.value, "call") and s.value.func.name in aliases
        ]
        member = Member(access.attr, called=bool(calls))
        if not calls:
            reader = Writer(block, position(block, statement)).constant(member)
            statement.value = ir.Expr.call(reader, [access.value], (), statement.loc)
            continue
        statement.value = access.value
        for where, user in calls:
            user.value.args = [user.value.func, *user.value.args]
            user.value.func = Writer(where, position(where, user)).constant(member)
