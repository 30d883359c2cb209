"""Rewrites generators and comprehensions as plain loops, in Numba's intermediate form.

Numba's own generators leak their arguments, and its lists live on the heap. Here a `yield` becomes an
append (to the search's buffer, in a filling function), or a step of `any`, `all` or `sum`.
"""

import inspect
import operator
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba.core import analysis, ir, ir_utils

from mcts.native import calls, natural
from mcts.native.bytecode import translate
from mcts.native.machine import fill
from mcts.native.statements import Writer, assignments, constant_of, drop_unused, is_op, position


def remove(function: Any, filling: bool) -> None:
    """Rewrite one function in place."""
    _simplify_raises(function.blocks)
    while _inline_one_closure(function):
        pass
    if function.is_generator:
        function.is_generator = function.func_id.is_generator = False
        entry = function.blocks[min(function.blocks)]
        result = _consume_yields(function.blocks, entry, list)
        for block in _returning(function.blocks):
            block.terminator.value = _cast(block, result)
    if filling:
        buffer = _take_buffer(function)
        for block in _returning(function.blocks):
            returned = _definition(function, block.terminator.value).value
            block.body = [s for s in block.body if getattr(s, "target", None) is not block.terminator.value]
            block.terminator.value = _cast(block, Writer(block, -1).call(fill, buffer, returned))
    function._definitions = ir_utils.build_definitions(function.blocks)


def _definition(function: Any, variable: Any) -> Any:
    function._definitions = ir_utils.build_definitions(function.blocks)
    return ir_utils.guard(ir_utils.get_definition, function, variable)


def _returning(blocks: dict[int, Any]) -> list[Any]:
    return [block for block in blocks.values() if isinstance(block.terminator, ir.Return)]


def _cast(block: Any, value: Any) -> Any:
    return Writer(block, -1).assign(ir.Expr.cast(value, block.loc))


def _simplify_raises(blocks: dict[int, Any]) -> None:
    """Drop the code that only builds an exception: the search replays a failure in Python to get it."""
    doomed: set[int] = set()
    while found := {
        label
        for label, block in blocks.items()
        if label not in doomed
        and not isinstance(block.terminator, ir.Return)
        and doomed.issuperset(block.terminator.get_targets())
    }:
        doomed |= found
    for label in doomed:
        block = blocks[label]
        kept = [s for s in block.body if isinstance(getattr(s, "value", None), ir.Arg)]
        block.body = [*kept, ir.StaticRaise(RuntimeError, (), block.terminator.loc)]
    for label in analysis.compute_cfg_from_blocks(blocks).dead_nodes():
        del blocks[label]


def _take_buffer(function: Any) -> Any:
    """Unpack a filling function's first argument, which is `(first argument, buffer)`."""
    entry = function.blocks[min(function.blocks)]
    first = next(s for s in entry.body if isinstance(s.value, ir.Arg) and s.value.index == 0)
    writer = Writer(entry, position(entry, first))
    pair = writer.assign(first.value)
    first.value = ir.Expr.static_getitem(pair, 0, None, first.loc)
    return writer.assign(ir.Expr.static_getitem(pair, 1, None, first.loc))


def _consume_yields(blocks: dict[int, Any], entry: Any, consumer: Any) -> Any:
    """Feed each yielded value to `list`, `any`, `all`, `sum` or `next`. Returns the result's variable."""
    _expand_delegations(blocks)
    start = Writer(entry, sum(isinstance(getattr(s, "value", None), ir.Arg) for s in entry.body))
    if consumer in (list, next):
        result = start.assign(ir.Expr.build_list([], start.loc))
    else:
        result = start.assign(ir.Const(consumer(()), start.loc))
    while found := next(((b, s) for b, s in assignments(blocks) if isinstance(s.value, ir.Yield)), None):
        block, statement = found
        item, loc = statement.value.value, statement.loc
        statement.value = ir.Const(None, loc)
        writer = Writer(block, position(block, statement))
        if consumer in (list, next):
            writer.call(writer.assign(ir.Expr.getattr(result, "append", loc)), item)
        if consumer is sum:
            writer.assign(ir.Expr.binop(operator.add, result, item, loc), result)
        elif consumer is not list:
            truth = writer.call(bool, result if consumer is next else item)
            onward, decided = _add_block(blocks, block, block.body[writer.index :]), ir_utils.next_label()
            blocks[decided] = ir.Block(block.scope, loc)
            verdict = [] if consumer is next else [ir.Assign(ir.Const(consumer is any, loc), result, loc)]
            blocks[decided].body = [*verdict, ir.Return(result, loc)]
            targets = (onward, decided) if consumer is all else (decided, onward)
            block.body[writer.index :] = [ir.Branch(truth, *targets, loc)]
    return result


def _expand_delegations(blocks: dict[int, Any]) -> None:
    """Write out the loop of each `yield from`, which `translate` has made the yield of an iterator."""
    iterators = {s.target.name for _, s in assignments(blocks) if is_op(s.value, "getiter")}
    for block, statement in reversed(list(assignments(blocks))):
        if isinstance(statement.value, ir.Yield) and statement.value.value.name in iterators:
            iterator, loc, at = statement.value.value, statement.loc, position(block, statement)
            statement.value = ir.Const(None, loc)
            after = _add_block(blocks, block, block.body[at:])
            head, body = (_add_block(blocks, block, [ir.Jump(after, loc)]) for _ in range(2))
            block.body[at:] = [ir.Jump(head, loc)]
            writer = Writer(blocks[head], 0)
            pair = writer.assign(ir.Expr.iternext(iterator, loc))
            item, has_item = (
                writer.assign(part(pair, loc)) for part in (ir.Expr.pair_first, ir.Expr.pair_second)
            )
            blocks[head].body[-1] = ir.Branch(has_item, body, after, loc)
            blocks[body].body = [ir.Jump(head, loc)]
            Writer(blocks[body], 0).assign(ir.Yield(item, loc, 0))


def _add_block(blocks: dict[int, Any], like: Any, body: list[Any]) -> int:
    ir_utils._the_max_label.update(max(blocks))
    label = ir_utils.next_label()
    blocks[label] = ir.Block(like.scope, like.loc)
    blocks[label].body = body
    return label


def _inline_one_closure(function: Any) -> bool:
    function._definitions = ir_utils.build_definitions(function.blocks)
    calls.rewrite(function)
    function._definitions = ir_utils.build_definitions(function.blocks)
    for block, statement in assignments(function.blocks):
        call = statement.value
        if is_op(call, "call") and not call.kws and not call.vararg:
            made = ir_utils.guard(ir_utils.get_definition, function, call.func)
            if is_op(made, "make_function") and made.code.co_argcount == len(call.args):
                _inline(function, block, statement, made)
                return True
    drop_unused(function, lambda value: _is_harmless(function, value))
    return False


def _inline(function: Any, block: Any, statement: Any, made: Any) -> None:
    captured = ir_utils.get_definition(function, made.closure).items if made.closure else []
    is_generator = made.code.co_flags & inspect.CO_GENERATOR
    consumer = _take_consumer(function, block, statement) if is_generator else None
    blocks = _copy_into(function, block.scope, made.code)
    first = min(blocks)
    result = _consume_yields(blocks, blocks[first], consumer) if is_generator else None
    for _, inner in assignments(blocks):
        if isinstance(inner.value, ir.Arg):
            inner.value = statement.value.args[inner.value.index]
        elif isinstance(inner.value, ir.FreeVar):
            inner.value = captured[inner.value.index]
    returning = _returning(blocks)
    function.blocks.update(blocks)
    at = position(block, statement)
    after = _add_block(function.blocks, block, block.body[at + 1 :])
    block.body[at:] = [ir.Jump(first, statement.loc)]
    for inner in returning:
        end = inner.body.pop()
        if inner.body and is_op(getattr(inner.body[-1], "value", None), "cast"):
            end.value = inner.body.pop().value.value
        inner.body += [ir.Assign(result or end.value, statement.target, end.loc), ir.Jump(after, end.loc)]


def _take_consumer(function: Any, block: Any, statement: Any) -> Any:
    """`list`, unless the generator goes straight into `any`, `all`, `sum` or `next`, and so needs none."""
    for later in block.body[position(block, statement) + 1 :]:
        call: Any = getattr(later, "value", None)
        if (
            is_op(call, "call")
            and not call.kws
            and [a.name for a in call.args[:1]] == [statement.target.name]
        ):
            called = constant_of(function, call.func)
            if called is next and statement.target.is_temp:
                call.func = Writer(block, position(block, later)).constant(
                    natural.first_or if call.args[1:] else natural.first
                )
                return next
            if len(call.args) == 1 and (called is any or called is all or called is sum):
                later.value = statement.target
                return called
    return list


def _copy_into(function: Any, scope: Any, code: Any) -> dict[int, Any]:
    """The blocks of an inner function, with labels and variables that its parent does not use."""
    cells = tuple(CellType(None) for _ in code.co_freevars)
    inner = translate(FunctionType(code, function.func_id.func.__globals__, closure=cells))
    ir_utils._the_max_label.update(max(function.blocks))
    blocks = ir_utils.add_offset_to_labels(inner.blocks, ir_utils.next_label())
    ir_utils._the_max_label.update(max(blocks))
    own = [v for v in blocks[min(blocks)].scope.localvars._con.values() if v.name not in code.co_freevars]
    suffix = f"_{min(blocks)}"
    ir_utils.replace_vars(
        blocks, {v.name: scope.redefine(v.name.replace(".", "_") + suffix, v.loc) for v in own}
    )
    for block in blocks.values():
        block.scope = scope
    _simplify_raises(blocks)
    return blocks


def _is_harmless(function: Any, value: Any) -> bool:
    """What makes a closure or names a function. Left over from inlining, Numba would try to compile it."""
    if is_op(value, "getattr"):
        return value.attr in ("all", "any") or isinstance(constant_of(function, value.value), ModuleType)
    return (
        isinstance(value, ir.Const | ir.Global | ir.Var)
        or is_op(value, "make_function")
        or is_op(value, "build_tuple")
    )
