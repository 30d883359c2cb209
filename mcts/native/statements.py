"""Reading and writing the statements of Numba's intermediate form."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import ir, ir_utils

UNKNOWN = object()
"""Stands for the value of a variable that is not a constant."""


class Writer:
    """Inserts statements into a block, before the one at `index`."""

    def __init__(self, block: Any, index: int) -> None:
        self.block, self.index = block, index % len(block.body)
        self.loc = block.body[self.index].loc

    def assign(self, value: Any, target: Any = None) -> Any:
        """Add `target = value`; the target is a new variable unless given."""
        target = target or self.block.scope.redefine(ir_utils.mk_unique_var("$mcts"), self.loc)
        self.block.body.insert(self.index, ir.Assign(value, target, self.loc))
        self.index += 1
        return target

    def constant(self, value: Any) -> Any:
        """A variable that holds a Python object."""
        return self.assign(ir.Global(getattr(value, "__name__", "constant"), value, self.loc))

    def call(self, function: Any, *arguments: Any) -> Any:
        """A variable that holds the result of a call."""
        called = function if isinstance(function, ir.Var) else self.constant(function)
        return self.assign(ir.Expr.call(called, list(arguments), (), self.loc))


def assignments(blocks: dict[int, Any]) -> Iterator[tuple[Any, Any]]:
    """Each assignment with its block. Statements may be inserted meanwhile."""
    for block in list(blocks.values()):
        for statement in list(block.body):
            if isinstance(statement, ir.Assign):
                yield block, statement


def position(block: Any, statement: Any) -> int:
    """Where a statement stands. Statements compare by value, so `index` would find a twin."""
    return next(at for at, other in enumerate(block.body) if other is statement)


def is_op(value: Any, name: str) -> bool:
    """Whether `value` is an expression of this kind."""
    return isinstance(value, ir.Expr) and value.op == name


def definition_of(function: Any, variable: Any) -> Any:
    """The one expression that gives a variable its value, or None."""
    definition = ir_utils.guard(ir_utils.get_definition, function, variable)
    if definition is None and variable.is_temp and (origin := trace(function, variable)[1]):
        return origin[1].value
    return definition


def constant_of(function: Any, variable: Any) -> Any:
    """The Python object that a variable holds, or `UNKNOWN`."""
    definition = definition_of(function, variable)
    return definition.value if isinstance(definition, ir.Global | ir.FreeVar | ir.Const) else UNKNOWN


def users_of(function: Any, names: set[str]) -> list[tuple[Any, Any]]:
    """The statements that read any of these variables, each with its block."""
    return [
        (block, statement)
        for block in function.blocks.values()
        for statement in block.body
        if any(v.name in names and v is not getattr(statement, "target", None) for v in statement.list_vars())
        or (not isinstance(statement, ir.Assign) and any(v.name in names for v in statement.list_vars()))
    ]


def origins(function: Any, variable: Any) -> list[Any]:
    """The expressions whose value a variable may hold."""
    names = _spread(function, variable, _backward)
    values = (s.value for _, s in assignments(function.blocks) if s.target.name in names)
    return [value for value in values if not isinstance(value, ir.Var)]


def copies_of(function: Any, variable: Any) -> set[str]:
    """The names to which a variable's value may pass."""
    return _spread(function, variable, _onward)


def _onward(copy: Any) -> tuple[str, str]:
    return copy.value.name, copy.target.name


def _backward(copy: Any) -> tuple[str, str]:
    return copy.target.name, copy.value.name


def _spread(function: Any, variable: Any, *ways: Callable[[Any], tuple[str, str]]) -> set[str]:
    links = [way(s) for _, s in assignments(function.blocks) if isinstance(s.value, ir.Var) for way in ways]
    names = {variable.name}
    while found := {end for start, end in links if start in names} - names:
        names |= found
    return names


def drop_unused(function: Any, is_harmless: Callable[[Any], bool]) -> None:
    """Remove each assignment of a harmless value that nothing reads."""
    dropped = True
    while dropped:
        statements = (statement for block in function.blocks.values() for statement in block.body)
        uses = Counter(variable.name for statement in statements for variable in statement.list_vars())
        dropped = False
        for block, statement in assignments(function.blocks):
            if uses[statement.target.name] == 1 and is_harmless(statement.value):
                del block.body[position(block, statement)]
                dropped = True


def trace(function: Any, variable: Any) -> tuple[set[str], Any]:
    """All names for a value, and the one assignment that makes it (with its block), if there is one."""
    aliases = _spread(function, variable, _onward, _backward)
    made = [(b, s) for b, s in assignments(function.blocks) if s.target.name in aliases]
    made = [(b, s) for b, s in made if not isinstance(s.value, ir.Var)]
    return aliases, made[0] if len(made) == 1 else None
