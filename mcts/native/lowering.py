"""Where our machine code differs from Numba's: shifts, tuple indexing, constant tables, classes, methods."""

import hashlib
import operator
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir as llvm_ir
from numba.core import cgutils, ir, lowering, types
from numba.core.imputils import fix_returning_optional, lower_cast

from mcts.native.cache import table_address
from mcts.native.intrinsics import checked_index, make_array, spill
from mcts.native.typing_rules import is_scalar_builtin

_INLINE_THRESHOLD = 750
_LARGEST_INLINE_TABLE = 512
_LARGEST_SELECTED_TUPLE = 4


@lower_cast(types.BaseNamedTuple, types.BaseNamedTuple)
def _cast_fields(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    fields = zip(cgutils.unpack_tuple(builder, value, len(given)), given, wanted, strict=True)
    return context.make_tuple(builder, wanted, [context.cast(builder, *field) for field in fields])


class Lowering(lowering.Lower):
    """Numba's lowering, with our cases ahead of its own."""

    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        # As an attribute, since llvmlite keeps only the low byte of its own option for this.
        set.add(self.function.attributes, f'"function-inline-threshold"="{_INLINE_THRESHOLD}"')

    def delvar(self, name: str) -> None:
        # Numba also zeroes numbers, which only gives LLVM more to remove.
        if self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo():
            super().delvar(name)

    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        is_shift = operation in (operator.lshift, operator.rshift)
        if not (is_shift and isinstance(signature.return_type, types.Integer)):
            return super().lower_binop(result_type, expression, operation)
        # The processor takes a count modulo 64, where Python never wraps it.
        builder, operand_type = self.builder, signature.args[0]
        value, count = (self._cast_var(side, operand_type) for side in (expression.lhs, expression.rhs))
        is_left = operation is operator.lshift
        shift = builder.shl if is_left else builder.ashr if operand_type.signed else builder.lshr
        if 0 <= getattr(self.typeof(expression.rhs.name), "literal_value", -1) < 64:
            return self.context.cast(builder, shift(value, count), signature.return_type, result_type)
        too_far = builder.icmp_unsigned(">", count, count.type(63))
        with builder.if_then(too_far if is_left else builder.icmp_signed("<", count, count.type(0)), False):
            self.context.call_conv.return_user_exc(builder, OverflowError, ())
        if is_left:
            shifted = shift(value, count)
        elif operand_type.signed:
            shifted = shift(value, builder.select(too_far, count.type(63), count))
        else:
            shifted = builder.select(too_far, value.type(0), shift(value, count))
        return self.context.cast(builder, shifted, signature.return_type, result_type)

    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        given = self.typeof(expression.value.name) if expression.op == "static_getitem" else None
        if not (isinstance(given, types.Optional) and isinstance(given.type, types.BaseTuple)):
            return super().lower_expr(result_type, expression)
        # Numba types `rewards[0]` where `rewards` may be None, and then has no code for it.
        signature = result_type(given.type, types.literal(expression.index))
        items = self._cast_var(expression.value, given.type)
        return self.context.get_function("static_getitem", signature)(self.builder, (items, expression.index))

    def lower_getitem(self, result_type: Any, expression: Any, value: Any, index: Any, signature: Any) -> Any:
        tuple_type = signature.args[0]
        if not (isinstance(tuple_type, types.UniTuple) and isinstance(signature.args[1], types.Integer)):
            return super().lower_getitem(result_type, expression, value, index, signature)
        # Numba branches on the index, which the processor cannot predict.
        builder, items = self.builder, self._cast_var(value, tuple_type)
        at = checked_index(self.context, builder, self._cast_var(index, types.int64), len(tuple_type))
        if 0 < len(tuple_type) <= _LARGEST_SELECTED_TUPLE:
            item, *others = cgutils.unpack_tuple(builder, items)
            for position, other in enumerate(others, 1):
                item = builder.select(builder.icmp_signed("==", at, at.type(position)), other, item)
        else:
            item = builder.load(builder.gep(spill(builder, items), [at.type(0), at], inbounds=True))
        self.incref(tuple_type.dtype, item)
        return self.context.cast(builder, item, tuple_type.dtype, result_type)

    def lower_assign(self, target_type: Any, instruction: Any) -> Any:
        table = instruction.value.value if isinstance(instruction.value, ir.Global | ir.FreeVar) else None
        if not isinstance(table, np.ndarray) or table.nbytes <= _LARGEST_INLINE_TABLE:
            return super().lower_assign(target_type, instruction)
        # Linked by name: as text in the module, a large table would take seconds to compile.
        content = table.tobytes()
        name = "mcts_table_" + hashlib.sha256(content).hexdigest()[:32]
        self.metadata["program"].tables[name] = content
        llvm.add_symbol(name, table_address(content))
        if name not in self.module.globals:
            symbol = llvm_ir.GlobalVariable(
                self.module, llvm_ir.ArrayType(cgutils.int8_t, len(content)), name
            )
            symbol.global_constant, symbol.align = True, 64
        shape = [cgutils.intp_t(extent) for extent in table.shape]
        return make_array(self.context, self.builder, target_type, self.module.globals[name], shape)

    def _lower_call_normal(self, called: Any, expression: Any, signature: Any) -> Any:
        arguments = tuple(self.typeof(argument.name) for argument in expression.args)
        if expression.vararg:
            arguments += tuple(self.typeof(expression.vararg.name))
        keywords = tuple(name for name, _ in expression.kws)
        if not keywords and is_scalar_builtin(called, signature.args):
            return self._lower_scalar_builtin(called, expression, signature)
        called = self.metadata["program"].callee(called, arguments, keywords)
        return super()._lower_call_normal(called, expression, signature)

    def _lower_scalar_builtin(self, called: Any, expression: Any, signature: Any) -> Any:
        builder, result = self.builder, signature.return_type
        given = self.fold_call_args(called, signature, expression.args, expression.vararg, expression.kws)
        kept, *others = (
            self.context.cast(builder, *pair, result) for pair in zip(given, signature.args, strict=True)
        )
        relation = operator.lt if called.typing_key is min else operator.gt
        for other in others:
            beats = self.context.get_function(relation, types.boolean(result, result))(builder, (other, kept))
            kept = builder.select(beats, other, kept)
        return kept

    def _lower_call_RecursiveCall(self, called: Any, expression: Any, signature: Any) -> Any:
        # All of a kernel is linked at once, so a function that is still compiling can be called by name.
        context, target = self.context, called.get_overloads(signature.args)
        values = self.fold_call_args(called, signature, expression.args, expression.vararg, expression.kws)
        name = context.mangler(target.qualname, signature.args, abi_tags=self.fndesc.abi_tags, uid=target.uid)
        if finished := called.dispatcher_type.dispatcher.overloads.get(signature.args):
            context.add_linking_libs([finished.library])
        function_type = context.call_conv.get_function_type(signature.return_type, signature.args)
        function = cgutils.get_or_insert_function(self.module, function_type, name)
        status, value = context.call_conv.call_function(
            self.builder, function, signature.return_type, signature.args, values
        )
        with self.builder.if_then(status.is_error, likely=False):
            context.call_conv.return_status_propagate(self.builder, status)
        return fix_returning_optional(context, self.builder, signature, status, value)
