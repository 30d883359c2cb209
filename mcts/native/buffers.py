"""Has a game's list of moves made in the search's buffer, not on the heap."""

import operator
from collections import Counter
from typing import Any

from numba.core import ir

from mcts.native import natural
from mcts.native.machine import fill
from mcts.native.program import Member, Program
from mcts.native.sources import python_function
from mcts.native.statements import (
    Writer,
    assignments,
    constant_of,
    definition_of,
    is_op,
    position,
    trace,
    users_of,
)

_LIST_METHODS = ("append", "extend")
_HARMLESS = (operator.add, operator.sub, operator.mul, operator.or_, operator.and_, operator.xor)


def fill_directly(function: Any, program: Program) -> None:
    """In `fill(buffer, items)`, have the items made in the buffer rather than copied into it."""
    fills = [
        (block, statement)
        for block, statement in assignments(function.blocks)
        if is_op(statement.value, "call") and constant_of(function, statement.value.func) is fill
    ]
    lists = {}
    for block, statement in fills:
        buffer, items = statement.value.args
        aliases, origin = trace(function, items)
        users = [user for _, user in users_of(function, aliases) if not _only_copies(user, aliases)]
        if origin is None:
            continue
        where, making = origin
        if is_op(making.value, "build_list") and not making.value.items:
            others = [user for user in users if all(user is not other for _, other in fills)]
            rivals = [block for block, other in fills if other.value.args[1].name not in aliases]
            if all(_suits_buffer(function, user) for user in others) and not _is_read_after(
                function, rivals, aliases
            ):
                lists[id(making)] = (where, making, buffer)
        elif is_op(making.value, "call") and making.value.args and len(users) == 1 and where is block:
            writer, call = Writer(where, position(where, making)), making.value
            if filling := _filling_form(program, constant_of(function, call.func)):
                pair = writer.assign(ir.Expr.build_tuple([call.args[0], buffer], making.loc))
                call.func, call.args = writer.constant(filling), [pair, *call.args[1:]]
    if len(lists) == 1:  # two lists cannot share the buffer
        [(where, making, buffer)] = lists.values()
        emptied = Writer(where, position(where, making)).constant(natural.emptied)
        making.value = ir.Expr.call(emptied, [buffer], (), making.loc)
        _append_without_branches(function, trace(function, making.target)[0])


def reachable(blocks: dict[int, Any], starts: list[int]) -> set[int]:
    """The blocks that may run after those. Numba's `descendents` fails on some loops, by their labels."""
    found: set[int] = set()
    latest = set(starts)
    while latest := {to for at in latest for to in blocks[at].terminator.get_targets()} - found:
        found |= latest
    return found


def _is_read_after(function: Any, blocks: list[Any], aliases: set[str]) -> bool:
    """In `return captures() or moves`, the first arm fills the buffer before the second is read."""
    starts = [label for label, block in function.blocks.items() if any(block is start for start in blocks)]
    later = [function.blocks[label] for label in reachable(function.blocks, starts)]
    return any(block is other for block, _ in users_of(function, aliases) for other in later)


def _append_without_branches(function: Any, buffers: set[str]) -> None:
    """`if free: moves.append(cell)` always stores, and counts only if free: boards cannot be predicted."""
    blocks = function.blocks
    ways_in = Counter(target for block in blocks.values() for target in block.terminator.get_targets())
    for block in list(blocks.values()):
        branch = block.terminator
        if not isinstance(branch, ir.Branch):
            continue
        for taken, other, when in (
            (branch.truebr, branch.falsebr, True),
            (branch.falsebr, branch.truebr, False),
        ):
            body = blocks[taken].body
            append = _only_append(body, buffers) if ways_in[taken] == 1 else None
            if append and _destination(blocks, body[-1].target) == _destination(blocks, other):
                block.body[-1:] = blocks.pop(taken).body
                writer = Writer(block, position(block, append))
                buffer = definition_of(function, append.value.func).value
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
    return (
        isinstance(statement, ir.Assign) and statement.target.is_temp and isinstance(statement.value, ir.Var)
    )


def _only_copies(statement: Any, aliases: set[str]) -> bool:
    return isinstance(statement, ir.Assign) and statement.target.name in aliases


def _suits_buffer(function: Any, statement: Any) -> bool:
    use = statement.value if isinstance(statement, ir.Assign) else None
    if is_op(use, "call"):
        return any(constant_of(function, use.func) is builtin for builtin in (len, bool))  # type: ignore[union-attr]
    return is_op(use, "getattr") and use.attr in _LIST_METHODS  # type: ignore[union-attr]


def _filling_form(program: Program, called: Any) -> Any:
    if isinstance(called, Member):
        return Member(called.attribute, called.called, filling=True)
    function = python_function(called)
    return function and function not in program.intrinsics and program.dispatcher(function, True)
