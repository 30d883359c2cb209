"""The machine code for the helpers of `mcts.bits` and `machine.py`."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.extending import intrinsic

from mcts import bits
from mcts.native import machine
from mcts.native.cache import target_features
from mcts.native.records import WORD

_LARGEST_SELECTED_TUPLE = 12


def spill(builder: Any, value: Any) -> Any:
    """The address of a copy of `value` on the stack."""
    with builder.goto_entry_block():
        slot = builder.alloca(value.type)
    builder.store(value, slot)
    return slot


def checked_index(context: Any, builder: Any, index: Any, length: int) -> Any:
    """An index as Python takes it: from the end if negative, an error if out of range."""
    index = builder.select(builder.icmp_signed("<", index, WORD(0)), builder.add(index, WORD(length)), index)
    with builder.if_then(builder.icmp_unsigned(">=", index, WORD(length)), likely=False):
        context.call_conv.return_user_exc(builder, IndexError, ())
    return index


def make_array(context: Any, builder: Any, array_type: Any, data: Any, shape: list[Any]) -> Any:
    """A C-ordered array over memory that it does not own."""
    array = context.make_array(array_type)(context, builder)
    size = WORD(context.get_abi_sizeof(context.get_data_type(array_type.dtype)))
    strides = [size]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    data = builder.bitcast(data, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


def _on_bits(operation: Callable[[Any, Any], Any]) -> Any:
    def typed(typing: Any, value: Any) -> Any:
        if not isinstance(value, types.Integer):
            return None
        return types.int64(types.uint64), lambda context, builder, _, given: operation(builder, given[0])

    return intrinsic(typed)


_signed = _on_bits(lambda builder, value: value)
bit_count = _on_bits(lambda builder, value: builder.ctpop(value))
lowest_bit = _on_bits(lambda builder, value: builder.cttz(value, cgutils.false_bit))
highest_bit = _on_bits(lambda builder, value: builder.sub(WORD(63), builder.ctlz(value, cgutils.false_bit)))


@intrinsic
def _deposited_bit(typing: Any, value: Any, n: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        deposit_type = ir.FunctionType(WORD, [WORD, WORD])
        deposit = cgutils.get_or_insert_function(builder.module, deposit_type, "llvm.x86.bmi.pdep.64")
        in_range = builder.icmp_unsigned("<", given[1], WORD(64))
        chosen = builder.select(in_range, builder.shl(WORD(1), given[1]), WORD(0))
        return builder.cttz(builder.call(deposit, [chosen, given[0]]), cgutils.false_bit)

    return types.int64(types.uint64, types.int64), generate


@intrinsic
def _with_item(typing: Any, items: Any, index: Any, value: Any) -> Any:
    if not isinstance(items, types.UniTuple):
        raise errors.TypingError("with_item needs a tuple whose items have one type")
    result = types.UniTuple(typing.unify_pairs(items.dtype, value) or items.dtype, len(items))

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        changed, at = given[0], checked_index(context, builder, given[1], len(items))
        if len(items) <= _LARGEST_SELECTED_TUPLE:
            for position, old in enumerate(cgutils.unpack_tuple(builder, changed)):
                new = builder.select(builder.icmp_signed("==", at, WORD(position)), given[2], old)
                changed = builder.insert_value(changed, new, position)
        else:
            slot = spill(builder, changed)
            builder.store(given[2], builder.gep(slot, [WORD(0), at], inbounds=True))
            changed = builder.load(slot)
        context.nrt.incref(builder, result, changed)
        return changed

    return result(result, types.int64, result.dtype), generate


@intrinsic(prefer_literal=True)
def _scratch(typing: Any, length: Any, dtype: Any = None) -> Any:
    if not isinstance(length, types.IntegerLiteral):
        raise errors.TypingError("the length of scratch() must be a constant")
    item = getattr(dtype, "dtype", types.int64)

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        with builder.goto_entry_block():
            data = builder.alloca(ir.ArrayType(context.get_data_type(item), length.literal_value))
            data.align = 64 if dtype else None  # a narrow type is chosen for vector instructions
        return make_array(context, builder, signature.return_type, data, [WORD(length.literal_value)])

    return item[::1](length, dtype or types.none), generate


@intrinsic
def _array_at(typing: Any, address: Any, length: Any, dtype: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        data = builder.inttoptr(given[0], cgutils.voidptr_t)
        return make_array(context, builder, signature.return_type, data, [given[1]])

    return dtype.dtype[::1](types.int64, types.int64, dtype), generate


@intrinsic(prefer_literal=True)
def _as_tuple(typing: Any, buffer: Any, length: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        items = context.get_getattr(buffer, "items")(context, builder, buffer, given[0], "items")
        filled = context.get_getattr(buffer, "count")(context, builder, buffer, given[0], "count")
        end = builder.gep(builder.bitcast(items, WORD.as_pointer()), [filled])
        values = [builder.load(builder.gep(end, [WORD(at)])) for at in range(-length.literal_value, 0)]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(types.int64, length.literal_value)(buffer, length), generate


@intrinsic
def _call_kernel(typing: Any, address: Any, record: Any, argument: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kernel_type = ir.FunctionType(WORD, [cgutils.voidptr_t, WORD])
        return builder.call(builder.inttoptr(given[0], kernel_type.as_pointer()), given[1:])

    return types.int64(types.int64, record, types.int64), generate


@intrinsic
def _call_python(typing: Any, function_id: Any, first: Any, second: Any, third: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        python = context.get_python_api(builder)
        arguments = [python.long_from_longlong(value) for value in given[1:]]
        returned = python.call_function_objargs(builder.inttoptr(given[0], python.pyobj), arguments)
        for argument in arguments:
            python.decref(argument)
        answer = spill(builder, WORD(machine.FAILED))
        with builder.if_then(cgutils.is_not_null(builder, returned), likely=True):
            builder.store(python.long_as_longlong(returned), answer)
            python.decref(returned)
        return builder.load(answer)

    return types.int64(*[types.int64] * 4), generate


@intrinsic
def _exchange(typing: Any, flags: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.atomic_rmw("xchg", builder.bitcast(given[0], WORD.as_pointer()), given[1], "acq_rel")

    return types.int64(flags, types.int64), generate


@intrinsic
def _present(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        if value == types.none:
            with builder.if_then(cgutils.true_bit):
                context.call_conv.return_user_exc(builder, TypeError, ())
            return context.get_constant_null(signature.return_type)
        context.nrt.incref(builder, signature.return_type, given[0])
        return given[0]

    if value == types.none:  # of a game that never ends
        return types.UniTuple(types.float64, 1)(value), generate
    inner = getattr(value, "type", value)
    return inner(inner), generate


@intrinsic
def _either(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        chosen = builder.select(*given)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


def _start_load(builder: Any, address: Any) -> None:
    flag = cgutils.int32_t
    function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
    address = builder.bitcast(address, cgutils.voidptr_t)
    builder.call(function, [address, flag(0), flag(3), flag(1)])  # for reading, into every cache, data


@intrinsic
def _prefetch_record(typing: Any, record: Any) -> Any:
    return types.void(record), lambda context, builder, _, given: _start_load(builder, given[0])


@intrinsic
def _prefetch_item(typing: Any, array: Any, index: Any) -> Any:
    if not isinstance(array, types.Array):
        raise errors.TypingError("prefetch() needs an array")

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        _start_load(
            builder, builder.gep(context.make_array(array)(context, builder, given[0]).data, given[1:])
        )

    return types.void(array, types.int64), generate


@intrinsic
def _record_at(typing: Any, address: Any, cls: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.inttoptr(given[0], cgutils.voidptr_t)

    return cls.instance_type(types.int64, cls), generate


@intrinsic
def _neighbour(typing: Any, record: Any, distance: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.gep(given[0], [builder.mul(given[1], WORD(ctypes.sizeof(record.cls)))])

    return record(record, types.int64), generate


TABLE: dict[Any, Any] = {
    bits.bit_count: bit_count,
    bits.highest_bit: highest_bit,
    bits.lowest_bit: lowest_bit,
    bits.prefetch: _prefetch_item,
    bits.scratch: _scratch,
    bits.with_item: _with_item,
    machine.array_at: _array_at,
    machine.as_tuple: _as_tuple,
    machine.call_kernel: _call_kernel,
    machine.call_python: _call_python,
    machine.either: _either,
    machine.exchange: _exchange,
    machine.neighbour: _neighbour,
    machine.prefetch: _prefetch_record,
    machine.present: _present,
    machine.record_at: _record_at,
    machine.signed: _signed,
}
"""The compiled form of each function that has no Python body worth compiling."""

if "+bmi2" in target_features():
    TABLE[bits.nth_bit] = _deposited_bit
