"""Binds a function's global names, attributes and methods to things that Numba can compile."""

import enum
import inspect
import operator
from collections import Counter
from types import MethodType, ModuleType
from typing import Any

import numpy as np
from numba.core import ir, ir_utils

from mcts.native import natural
from mcts.native.generators import Writer, assignments, is_op, position
from mcts.native.machine import Record, fill
from mcts.native.program import Member, Program
from mcts.native.records import RecordType
from mcts.native.sources import python_function

_LARGEST_CONSTANT_TUPLE = 128
_LIST_METHODS = ("append", "extend")
_HARMLESS = (operator.add, operator.sub, operator.mul, operator.or_, operator.and_, operator.xor)
_UNKNOWN = object()


def resolve(function: Any, program: Program) -> None:
    """Rewrite one function in place."""
    for step in (_fold_attributes, _route_members, _fill_directly, _convert_constants):
        step(function, program)
        function._definitions = ir_utils.build_definitions(function.blocks)


def _definition(function: Any, variable: Any) -> Any:
    definition = ir_utils.guard(ir_utils.get_definition, function, variable)
    if definition is None and variable.is_temp and (origin := _trace(function, variable)[1]):
        return origin[1].value
    return definition


def _constant(function: Any, variable: Any) -> Any:
    definition = _definition(function, variable)
    return definition.value if isinstance(definition, ir.Global | ir.FreeVar | ir.Const) else _UNKNOWN


def _users(function: Any, names: set[str]) -> list[tuple[Any, Any]]:
    return [
        (block, statement)
        for block in function.blocks.values()
        for statement in block.body
        if any(v.name in names and v is not getattr(statement, "target", None) for v in statement.list_vars())
        or (not isinstance(statement, ir.Assign) and any(v.name in names for v in statement.list_vars()))
    ]


def _redefine(function: Any, statement: Any, value: Any) -> None:
    known = function._definitions[statement.target.name]
    known[:] = [value if old is statement.value else old for old in known]
    statement.value = value


def _fold_attributes(function: Any, program: Program) -> None:
    """`helpers.f`, `Game.SIZE`, `self.SIZE` and `SETTINGS.size` become constants."""
    for _, statement in assignments(function.blocks):
        if not is_op(statement.value, "getattr"):
            continue
        name, holder = statement.value.attr, _constant(function, statement.value.value)
        if holder is _UNKNOWN and not function.func_id.modname.startswith("mcts.core."):
            holder = _only_class_with_constant(program, name)
        if isinstance(holder, tuple | list | np.ndarray | int | float | str):
            continue
        if holder is not _UNKNOWN and hasattr(holder, name):
            value = getattr(holder, name)
            is_library_code = (
                isinstance(holder, ModuleType) and callable(value) and not python_function(value)
            )
            if not (is_library_code and holder.__name__.startswith(("numpy", "math"))):
                _redefine(function, statement, ir.Global(name, value, statement.loc))


def _only_class_with_constant(program: Program, name: str) -> Any:
    owners: list[Any] = [cls for cls in program.classes if hasattr(cls, name)]
    if len(owners) != 1 or name in owners[0]._fields or hasattr(np.ndarray, name):
        return _UNKNOWN
    member = inspect.getattr_static(owners[0], name)
    return _UNKNOWN if hasattr(member, "__get__") or hasattr(list, name) else owners[0]


def _route_members(function: Any, program: Program) -> None:
    """`state.play(action)` becomes `Member("play")(state, action)`."""
    if function.func_id.code.co_filename == "<forwarder>":
        return
    for block, statement in assignments(function.blocks):
        access = statement.value
        if not is_op(access, "getattr") or access.attr.startswith("__"):
            continue
        owners: list[Any] = [cls for cls in program.classes if hasattr(cls, access.attr)]
        if all(access.attr in cls._fields or hasattr(tuple, access.attr) for cls in owners):
            if access.attr != "_replace":
                continue
        aliases = _trace(function, statement.target)[0]  # a branch among the arguments copies the callee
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


def _fill_directly(function: Any, program: Program) -> None:
    """In `fill(buffer, items)`, have the items made in the buffer rather than copied into it."""
    fills = [
        (block, statement)
        for block, statement in assignments(function.blocks)
        if is_op(statement.value, "call") and _constant(function, statement.value.func) is fill
    ]
    lists = {}
    for block, statement in fills:
        buffer, items = statement.value.args
        aliases, origin = _trace(function, items)
        users = [user for _, user in _users(function, aliases) if not _only_copies(user, aliases)]
        if origin is None:
            continue
        where, making = origin
        if is_op(making.value, "build_list") and not making.value.items:
            others = [user for user in users if all(user is not other for _, other in fills)]
            if all(_suits_buffer(function, user) for user in others):
                lists[id(making)] = (where, making, buffer)
        elif is_op(making.value, "call") and making.value.args and len(users) == 1 and where is block:
            if filling := _filling_form(program, _constant(function, making.value.func)):
                writer, call = Writer(where, position(where, making)), making.value
                pair = writer.assign(ir.Expr.build_tuple([call.args[0], buffer], making.loc))
                call.func, call.args = writer.constant(filling), [pair, *call.args[1:]]
    if len(lists) == 1:  # two lists cannot share the buffer
        [(where, making, buffer)] = lists.values()
        emptied = Writer(where, position(where, making)).constant(natural.emptied)
        making.value = ir.Expr.call(emptied, [buffer], (), making.loc)
        _append_without_branches(function, _trace(function, making.target)[0])


def _append_without_branches(function: Any, buffers: set[str]) -> None:
    """`if free: moves.append(cell)` always stores, and counts only if free: boards cannot be predicted."""
    blocks = function.blocks
    ways_in = Counter(target for block in blocks.values() for target in block.terminator.get_targets())
    for block in list(blocks.values()):
        branch = block.terminator
        if not isinstance(branch, ir.Branch):
            continue
        for taken, other, when in ((branch.truebr, branch.falsebr, True), (branch.falsebr, branch.truebr, False)):
            body = blocks[taken].body
            append = _only_append(body, buffers) if ways_in[taken] == 1 else None
            if append and _destination(blocks, body[-1].target) == _destination(blocks, other):
                block.body[-1:] = blocks.pop(taken).body
                writer = Writer(block, position(block, append))
                buffer = _definition(function, append.value.func).value
                arguments = [buffer, branch.cond, writer.constant(when), *append.value.args]
                append.value = ir.Expr.call(writer.constant(natural.append_when), arguments, (), append.loc)
                break


def _only_append(body: list[Any], buffers: set[str]) -> Any:
    """The call, if a block does nothing but append a value that is harmless to work out."""
    if not isinstance(body[-1], ir.Jump) or not all(isinstance(s, ir.Assign) for s in body[:-1]):
        return None
    methods = {s.target.name for s in body[:-1] if is_op(s.value, "getattr") and s.value.attr == "append"}
    calls = []
    for statement in body[:-1]:
        value = statement.value
        if is_op(value, "call") and value.func.name in methods:
            calls.append(statement)
        elif not statement.target.is_temp or not (
            isinstance(value, ir.Const | ir.Global | ir.Var)
            or (is_op(value, "binop") and value.fn in _HARMLESS)
            or (statement.target.name in methods and value.value.name in buffers)
        ):
            return None
    return calls[0] if len(calls) == 1 else None


def _destination(blocks: dict[int, Any], label: int) -> int:
    """Where a jump leads, past blocks that only pass on the loop's own temporaries."""
    for _ in blocks:
        *others, last = blocks[label].body
        if not isinstance(last, ir.Jump) or not all(map(_passes_on, others)):
            break
        label = last.target
    return label


def _passes_on(statement: Any) -> bool:
    return isinstance(statement, ir.Assign) and statement.target.is_temp and isinstance(statement.value, ir.Var)


def _trace(function: Any, variable: Any) -> tuple[set[str], Any]:
    """All names for a value, and the one assignment that makes it (with its block), if there is one."""
    statements = list(assignments(function.blocks))
    aliases: set[str] = set()
    found = {variable.name}
    while found - aliases:
        aliases |= found
        for _, statement in statements:
            if (
                isinstance(statement.value, ir.Var)
                and {statement.target.name, statement.value.name} & aliases
            ):
                found |= {statement.target.name, statement.value.name}
    origins = [(b, s) for b, s in statements if s.target.name in aliases and not isinstance(s.value, ir.Var)]
    return aliases, origins[0] if len(origins) == 1 else None


def _only_copies(statement: Any, aliases: set[str]) -> bool:
    return isinstance(statement, ir.Assign) and statement.target.name in aliases


def _suits_buffer(function: Any, statement: Any) -> bool:
    use = statement.value if isinstance(statement, ir.Assign) else None
    if is_op(use, "call"):
        return any(_constant(function, use.func) is builtin for builtin in (len, bool))  # type: ignore[union-attr]
    return is_op(use, "getattr") and use.attr in _LIST_METHODS  # type: ignore[union-attr]


def _filling_form(program: Program, called: Any) -> Any:
    if isinstance(called, Member):
        return Member(called.attribute, called.called, filling=True)
    function = python_function(called)
    return function and function not in program.intrinsics.table and program.dispatcher(function, True)


def _convert_constants(function: Any, program: Program) -> None:
    indexed = set()
    for block, statement in assignments(function.blocks):
        access = statement.value
        if is_op(access, "getitem"):
            index = _definition(function, access.index)
            if is_op(index, "call") and _constant(function, index.func) is slice:
                if any(_constant(function, bound) is _UNKNOWN for bound in index.args):
                    sliced = Writer(block, position(block, statement)).constant(natural.sliced)
                    statement.value = ir.Expr.call(sliced, [access.value, access.index], (), statement.loc)
            elif rows := _ragged(_constant(function, access.value)):
                writer = Writer(block, position(block, statement))
                parts = [writer.constant(part) for part in (natural.ragged_row, *rows)]
                statement.value = ir.Expr.call(parts[0], [*parts[1:], access.index], (), statement.loc)
                _definition(function, access.value).value = None
            elif not isinstance(index, ir.Const):
                indexed.add(id(_definition(function, access.value)))
    for block, statement in assignments(function.blocks):
        node = statement.value
        if is_op(node, "call") and isinstance(bound := _constant(function, node.func), MethodType):
            writer = Writer(block, position(block, statement))  # a class method
            node.func = writer.constant(program.dispatcher(bound.__func__))
            node.args = [writer.constant(bound.__self__), *node.args]
    for _, statement in assignments(function.blocks):
        node = statement.value
        if isinstance(node, ir.Global | ir.FreeVar | ir.Const):
            key = (id(node.value), id(node) in indexed)
            if key not in program.constants:
                program.constants[key] = (node.value, _converted(program, node.value, key[1]))
            if (value := program.constants[key][1]) is not node.value:
                statement.value = ir.Global(getattr(node, "name", "constant"), value, statement.loc)


def _converted(program: Program, value: Any, indexed: bool = False) -> Any:
    if value is tuple:
        return natural.to_tuple
    if program.owns(value):
        return value
    if isinstance(value, type) and issubclass(value, Record):
        return RecordType(value)
    if function := python_function(value):
        return program.intrinsics.table.get(function) or program.dispatcher(function)
    if isinstance(value, enum.IntEnum | enum.IntFlag):
        return int(value)
    if isinstance(value, np.ndarray):
        return np.ascontiguousarray(value)
    if isinstance(value, list | range | set | frozenset) or type(value) is tuple:
        return _table(program, value, indexed)
    if isinstance(value, MethodType) or _is_only_a_holder(value):
        return None
    return value


def _is_only_a_holder(value: Any) -> bool:
    """A class or object of the user's, whose attributes have been folded into constants by now."""
    cls = value if isinstance(value, type) else type(value)
    is_foreign = cls.__module__.partition(".")[0] in ("builtins", "numpy", "numba", "mcts", "_operator")
    return not is_foreign and not issubclass(cls, tuple | enum.Enum | BaseException | dict)


def _table(program: Program, items: Any, indexed: bool) -> Any:
    """A collection of numbers as an array, unless it is a tuple that works well as it is."""
    cells = np.array(list(items), dtype=object) if not any(isinstance(i, np.ndarray) for i in items) else None
    if cells is None or not cells.size:
        return tuple(items) if cells is None else items
    if all(isinstance(cell, int | float | np.number) for cell in cells.flat):
        stays = type(items) is tuple and cells.size <= _LARGEST_CONSTANT_TUPLE
        if stays and not (indexed and cells.ndim == 1) and _is_uniform(cells):
            return items
        return items if stays and not indexed and cells.ndim == 1 and len(items) <= 4 else _numbers(cells)
    return tuple(_converted(program, item) for item in items) if type(items) is not tuple else items


def _ragged(table: Any) -> tuple[Any, Any] | None:
    """The values and row starts of a table of numbers whose rows differ in length."""
    if not isinstance(table, list | tuple) or not all(isinstance(row, list | tuple | range) for row in table):
        return None
    cells = [cell for row in table for cell in row]
    if len(set(map(len, table))) < 2 or not all(isinstance(cell, int | float) for cell in cells):
        return None
    return _numbers(np.array(cells, dtype=object)), np.cumsum([0, *map(len, table)])


def _is_uniform(cells: Any) -> bool:
    return len({(type(cell), cell >= 1 << 63) for cell in cells.flat}) == 1


def _numbers(cells: Any) -> Any:
    if any(isinstance(cell, float | np.floating) for cell in cells.flat):
        return cells.astype(np.float64)
    if all(isinstance(cell, bool) for cell in cells.flat):
        return cells.astype(np.bool_)
    return cells.astype(np.uint64 if cells.max() >= 1 << 63 else np.int64)
