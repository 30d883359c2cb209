"""Gives one type to the lists and results that Python lets vary, as from branch to branch."""

import operator
from collections.abc import Callable
from typing import Any

from numba.core import ir, ir_utils

from mcts.native import natural
from mcts.native.machine import fill
from mcts.native.program import Program
from mcts.native.statements import (
    Writer,
    assignments,
    constant_of,
    copies_of,
    is_op,
    origins,
    position,
    trace,
    users_of,
)
from mcts.native.states import as_rewards


def unify_sequences(function: Any, program: Program) -> None:
    """Rewrite one function in place."""
    for step in (_unify_moves, _type_empty_lists, _extend_lists, _guard_stores):
        step(function)
        function._definitions = ir_utils.build_definitions(function.blocks)
    _unify_rewards(function, program)


def _unify_rewards(function: Any, program: Program) -> None:
    """Rewards may be a list of ints on one branch and a tuple of floats on another."""
    source = function.func_id.func
    owners = [cls for cls in program.class_types if source.__name__ in ("rewards", "evaluate")]
    owners = [
        cls for cls in owners if getattr(getattr(cls, source.__name__, 0), "__code__", 0) == source.__code__
    ]
    if owners and isinstance(players := getattr(owners[0], "players", 2), int):

        def convert(writer: Writer, rewards: Any) -> Any:
            return writer.call(as_rewards, rewards, writer.constant(players))

        for block, statement in assignments(function.blocks):
            if is_op(statement.value, "cast"):
                statement.value.value = _each_arm(function, block, statement, statement.value.value, convert)


def _unify_moves(function: Any) -> None:
    """Moves may be a range on one branch and a list on another."""
    for block, statement in assignments(function.blocks):
        if _is_fill(function, statement.value) and len(origins(function, statement.value.args[1])) > 1:
            buffer, moves = statement.value.args
            statement.value = _each_arm(
                function,
                block,
                statement,
                moves,
                lambda writer, arm, buffer=buffer: writer.call(fill, buffer, arm),
            )


def _each_arm(function: Any, block: Any, reader: Any, variable: Any, convert: Callable[..., Any]) -> Any:
    """The arms of `a if c else b` are converted each by itself, before they meet."""
    arms = [(b, s) for b, s in assignments(function.blocks) if s.target.name == variable.name]
    is_copy = variable.is_temp and all(isinstance(arm.value, ir.Var) for _, arm in arms)
    if not is_copy or len(origins(function, variable)) == 1:  # a comprehension copies its list as it fills it
        return convert(Writer(block, position(block, reader)), variable)
    for where, arm in arms:
        arm.value = _each_arm(function, where, arm, arm.value, convert)
    return variable


def _type_empty_lists(function: Any) -> None:
    """Numba can give no type to the list of `return []`, so it is taught that of the other results."""
    results = [(b, s) for b, s in assignments(function.blocks) if _is_fill(function, s.value)] or [
        (b, s) for b, s in assignments(function.blocks) if is_op(s.value, "cast")
    ]
    for _, making in assignments(function.blocks):
        if not is_op(making.value, "build_list") or making.value.items:
            continue
        users = [user for _, user in users_of(function, copies_of(function, making.target))]
        ends = [user for user in users if not isinstance(getattr(user, "value", None), ir.Var)]
        if not all(any(end is result for _, result in results) for end in ends):
            continue
        if all(_is_fill(function, end.value) and trace(function, end.value.args[1])[1] for end in ends):
            making.value = ir.Expr.build_tuple([], making.loc)
            continue
        empty = Writer(function.blocks[min(function.blocks)], 0).assign(making.value)
        for block, result in results:
            returned = result.value.value if is_op(result.value, "cast") else result.value.args[1]
            if not all(
                made is making.value or isinstance(made, ir.Const) for made in origins(function, returned)
            ):
                writer = Writer(block, position(block, result))
                extend = writer.assign(ir.Expr.getattr(empty, "extend", result.loc))
                writer.call(extend, writer.call(natural.none_of, returned))
        making.value = empty


def _is_fill(function: Any, use: Any) -> bool:
    return is_op(use, "call") and constant_of(function, use.func) is fill


def _extend_lists(function: Any) -> None:
    """Numba learns the type of an empty list from `extend`, but not from `+=`."""
    made = [s.target for _, s in assignments(function.blocks) if is_op(s.value, "build_list")]
    lists = set().union(*(trace(function, variable)[0] for variable in made))
    for block, statement in assignments(function.blocks):
        addition = statement.value
        if is_op(addition, "inplace_binop") and addition.fn is operator.iadd and addition.lhs.name in lists:
            writer = Writer(block, position(block, statement))
            writer.call(writer.assign(ir.Expr.getattr(addition.lhs, "extend", statement.loc)), addition.rhs)
            statement.value = addition.lhs
            store = block.body[writer.index + 1]
            if isinstance(store, ir.Assign) and store.target.name == addition.lhs.name:
                del block.body[writer.index + 1]  # a second definition would hide what `extend` tells


def _guard_stores(function: Any) -> None:
    for block in function.blocks.values():
        for store in [statement for statement in block.body if isinstance(statement, ir.SetItem)]:
            Writer(block, position(block, store)).call(natural.check_store, store.target, store.value)
