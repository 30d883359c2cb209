"""Rewrites generators and comprehensions as plain loops, in Numba's intermediate form.

Numba's own generators leak their arguments, and its lists live on the heap. Here a `yield` becomes an
append (to the search's buffer, in a filling function), or a step of `any`, `all` or `sum`.
"""

import dis
import inspect
import operator
from types import CellType, CodeType, FunctionType
from typing import Any

from numba.core import analysis, bytecode, interpreter, ir, ir_utils

from mcts.native.machine import fill
from mcts.native.statements import (
    Writer,
    assignments,
    constant_of,
    is_op,
    position,
)

_HAS_FORMAT_SPEC = 4


class _Interpreter(interpreter.Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """Numba's own also merges temporaries into variables, and so loses the value of a `:=`."""
        unused = self.assigner.unused_dests
        self.current_block.body = [
            statement
            for statement in self.current_block.body
            if not (
                isinstance(statement, ir.Assign)
                and statement.target.is_temp
                and statement.target.name in unused
            )
        ]


def translate(function: Any, identity: Any = None) -> Any:
    """A Python function in Numba's intermediate form."""
    identity = identity or bytecode.FunctionIdentity.from_function(function)
    identity.code = _without_inline_consumers(_without_formatting(identity.code))
    return _Interpreter(identity).interpret(bytecode.ByteCode(identity))


def _without_formatting(code: CodeType) -> CodeType:
    """Numba refuses `{x!r}` and `{x:.2f}`, even in the message of an exception, which is dropped anyway."""
    patched = bytearray(code.co_code)
    for at in range(0, len(patched), 2):
        name = dis.opname[patched[at]]
        if name == "FORMAT_WITH_SPEC" or (name == "FORMAT_VALUE" and patched[at + 1] & _HAS_FORMAT_SPEC):
            patched[at : at + 2] = dis.opmap["POP_TOP"], 0
        elif name == "CONVERT_VALUE":
            patched[at : at + 2] = dis.opmap["NOP"], 0
        elif name == "FORMAT_VALUE":
            patched[at + 1] = 0
    return code.replace(co_code=bytes(patched))


def _without_inline_consumers(code: CodeType) -> CodeType:
    """Python 3.14 writes `any(generator)` both as a loop and as a call. This always jumps to the call."""
    patched, steps = bytearray(code.co_code), list(dis.get_instructions(code))
    for at in range(len(steps) - 4):
        if [step.opname for step in steps[at : at + 3]] == ["COPY", "LOAD_COMMON_CONSTANT", "IS_OP"]:
            jump = next(step for step in steps[at:] if step.opname == "POP_JUMP_IF_FALSE")
            start, end = steps[at].offset, jump.offset + 4  # past the jump and its cache
            far, near = divmod(jump.arg or 0, 256)
            padding = [dis.opmap["NOP"], 0] * ((end - start) // 2 - 2)
            patched[start:end] = [*padding, dis.opmap["EXTENDED_ARG"], far, dis.opmap["JUMP_FORWARD"], near]
    return code.replace(co_code=bytes(patched))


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
    """Feed each yielded value to `list`, `any`, `all` or `sum`. Returns the variable with the result."""
    start = Writer(entry, sum(isinstance(getattr(s, "value", None), ir.Arg) for s in entry.body))
    if consumer is list:
        result = start.assign(ir.Expr.build_list([], start.loc))
    else:
        result = start.assign(ir.Const(consumer(()), start.loc))
    while found := next(((b, s) for b, s in assignments(blocks) if isinstance(s.value, ir.Yield)), None):
        block, statement = found
        item, loc = statement.value.value, statement.loc
        statement.value = ir.Const(None, loc)
        writer = Writer(block, position(block, statement))
        if consumer is list:
            writer.call(writer.assign(ir.Expr.getattr(result, "append", loc)), item)
        elif consumer is sum:
            writer.assign(ir.Expr.binop(operator.add, result, item, loc), result)
        else:
            truth = writer.call(bool, item)
            onward, decided = _add_block(blocks, block, block.body[writer.index :]), ir_utils.next_label()
            blocks[decided] = ir.Block(block.scope, loc)
            blocks[decided].body = [
                ir.Assign(ir.Const(consumer is any, loc), result, loc),
                ir.Return(result, loc),
            ]
            targets = (decided, onward) if consumer is any else (onward, decided)
            block.body[writer.index :] = [ir.Branch(truth, *targets, loc)]
    return result


def _add_block(blocks: dict[int, Any], like: Any, body: list[Any]) -> int:
    ir_utils._the_max_label.update(max(blocks))
    label = ir_utils.next_label()
    blocks[label] = ir.Block(like.scope, like.loc)
    blocks[label].body = body
    return label


def _inline_one_closure(function: Any) -> bool:
    function._definitions = ir_utils.build_definitions(function.blocks)
    for block, statement in assignments(function.blocks):
        call = statement.value
        if is_op(call, "call") and [name for name, _ in call.kws] == ["key"] and len(call.args) == 1:
            _pass_key_to_loop(function, block, statement)
        if is_op(call, "call") and not call.kws and not call.vararg:
            made = ir_utils.guard(ir_utils.get_definition, function, call.func)
            if is_op(made, "make_function") and made.code.co_argcount == len(call.args):
                _inline(function, block, statement, made)
                return True
    _drop_unused_closures(function)
    return False


def _greatest(items: Any, key: Any, sign: int) -> Any:
    found = False
    for item in items:
        score = key(item)
        if not found:
            best, top, found = item, score, True
        elif score > top if sign > 0 else score < top:
            best, top = item, score
    assert found
    return best


def _pass_key_to_loop(function: Any, block: Any, statement: Any) -> None:
    """`max(items, key=f)` becomes a call of `_greatest`, which is then inlined, and `f` within it."""
    call, called = statement.value, constant_of(function, statement.value.func)
    if called is max or called is min:
        writer = Writer(block, position(block, statement))
        call.func = writer.assign(ir.Expr.make_function(None, _greatest.__code__, None, None, call.loc))
        sign = writer.assign(ir.Const(1 if called is max else -1, call.loc))
        call.args, call.kws = [*call.args, call.kws[0][1], sign], ()
        function._definitions = ir_utils.build_definitions(function.blocks)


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
    """`list`, unless the generator goes straight into `any`, `all` or `sum`; that call is then dropped."""
    for later in block.body[position(block, statement) + 1 :]:
        call: Any = getattr(later, "value", None)
        if is_op(call, "call") and not call.kws and [a.name for a in call.args] == [statement.target.name]:
            called = getattr(ir_utils.guard(ir_utils.get_definition, function, call.func), "value", None)
            if called is any or called is all or called is sum:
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


def _drop_unused_closures(function: Any) -> None:
    """Remove what made the inlined closures, which Numba would otherwise try to compile."""
    dropped = True
    while dropped:
        uses: dict[str, int] = {}
        for block in function.blocks.values():
            for statement in block.body:
                for variable in statement.list_vars():
                    uses[variable.name] = uses.get(variable.name, 0) + 1
        dropped = False
        for block, statement in assignments(function.blocks):
            value = statement.value
            harmless = isinstance(value, ir.Const | ir.Global | ir.Var) or is_op(value, "make_function")
            if (harmless or is_op(value, "build_tuple")) and uses[statement.target.name] == 1:
                del block.body[position(block, statement)]
                dropped = True
