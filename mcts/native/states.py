"""The machine code that builds, loads, keeps and hashes states."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.cpython.listobj import ListInstance
from numba.extending import intrinsic

from mcts.native import machine
from mcts.native.intrinsics import make_array, spill
from mcts.native.records import WORD

_MULTIPLIER = 0x9E3779B97F4A7C15


@intrinsic
def keep_state(typing: Any, slot: Any, state: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        address = builder.bitcast(given[0], given[1].type.as_pointer())
        context.nrt.incref(builder, state, given[1])
        context.nrt.decref(builder, state, builder.load(address))
        builder.store(given[1], address)

    return types.void(slot, state), generate


def _digest_into(context: Any, builder: Any, hashed: Any, value_type: Any, value: Any) -> Any:
    if isinstance(value_type, types.BaseTuple):
        for item_type, item in zip(
            value_type, cgutils.unpack_tuple(builder, value, len(value_type)), strict=True
        ):
            hashed = _digest_into(context, builder, hashed, item_type, item)
        return hashed
    if isinstance(value_type, types.Array):
        array, total = context.make_array(value_type)(context, builder, value), spill(builder, hashed)
        with cgutils.for_range(builder, array.nitems) as loop:
            item = context.unpack_value(builder, value_type.dtype, builder.gep(array.data, [loop.index]))
            builder.store(_digest_into(context, builder, builder.load(total), value_type.dtype, item), total)
        return builder.load(total)
    if isinstance(value_type, types.Float):
        word = builder.bitcast(context.cast(builder, value, value_type, types.float64), WORD)
    else:
        word = context.cast(builder, value, value_type, types.int64)
    product = builder.mul(builder.xor(hashed, word), WORD(_MULTIPLIER))
    return builder.add(builder.xor(product, builder.lshr(product, WORD(29))), WORD(1))


@intrinsic
def digest(typing: Any, state: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _digest_into(context, builder, WORD(_MULTIPLIER), state, given[0])

    return types.int64(state), generate


def _load(context: Any, builder: Any, value_type: Any, words: Iterator[Any]) -> Any:
    if isinstance(value_type, types.BaseTuple):
        return context.make_tuple(
            builder, value_type, [_load(context, builder, t, words) for t in value_type]
        )
    if isinstance(value_type, types.Array):
        data = builder.inttoptr(next(words), cgutils.voidptr_t)
        return make_array(context, builder, value_type, data, [next(words) for _ in range(value_type.ndim)])
    if isinstance(value_type, types.Float):
        return builder.bitcast(next(words), ir.DoubleType())
    return context.cast(builder, next(words), types.int64, value_type)


def _fits(typing: Any, given: Any, wanted: Any) -> bool:
    if isinstance(wanted, types.Array):
        return isinstance(given, types.Array) and given.ndim == wanted.ndim
    if isinstance(wanted, types.UniTuple) and isinstance(given, types.List | types.Array):
        return getattr(given, "ndim", 1) == 1 and _fits(typing, given.dtype, wanted.dtype)
    if isinstance(wanted, types.BaseTuple):
        same_length = isinstance(given, types.BaseTuple) and len(given) == len(wanted)
        return same_length and all(_fits(typing, *pair) for pair in zip(given, wanted, strict=True))
    number = given.type if isinstance(given, types.Optional) else given  # its cast raises on None
    return isinstance(number, types.Number | types.Boolean)


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """A new reference to `value` as a field of type `wanted`."""
    if isinstance(wanted, types.Array) and given != wanted:
        dtype = wanted.dtype
        copy = wanted(given)
        return context.compile_internal(
            builder, lambda a: np.ascontiguousarray(a).astype(dtype), copy, [value]
        )
    if isinstance(wanted, types.BaseTuple) and given != wanted:
        items = _items(context, builder, value, given, len(wanted))
        sources = given if isinstance(given, types.BaseTuple) else [given.dtype] * len(wanted)
        fields = [_convert(context, builder, *triple) for triple in zip(items, sources, wanted, strict=True)]
        return context.make_tuple(builder, wanted, fields)
    context.nrt.incref(builder, given, value)
    return context.cast(builder, value, given, wanted)


def _items(context: Any, builder: Any, value: Any, given: Any, length: int) -> list[Any]:
    if isinstance(given, types.BaseTuple):
        return cgutils.unpack_tuple(builder, value, length)
    if isinstance(given, types.List):
        source = ListInstance(context, builder, given, value)
        size, read = source.size, source.getitem
    else:
        array = context.make_array(given)(context, builder, value)
        size = array.nitems

        def read(at: Any) -> Any:
            address = cgutils.get_item_pointer(context, builder, given, array, [at])
            return context.unpack_value(builder, given.dtype, address)

    with builder.if_then(builder.icmp_signed("!=", size, WORD(length)), likely=False):
        context.call_conv.return_user_exc(builder, ValueError, ())
    return [read(WORD(at)) for at in range(length)]


@intrinsic(prefer_literal=True)
def as_rewards(typing: Any, value: Any, players: Any) -> Any:
    """A sequence of one number a player as a tuple of floats; anything else as it is."""
    wanted = types.UniTuple(types.float64, players.literal_value)
    result = wanted if _fits(typing, types.unliteral(value), wanted) else value

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _convert(context, builder, given[0], value, result)

    return result(value, players), generate


class StateIntrinsics:
    """Those that need the types of one compile's classes."""

    def __init__(self, class_types: dict[Any, Any]) -> None:
        @intrinsic
        def construct(typing: Any, cls: Any, values: Any) -> Any:
            cls, given = cls.instance_class, [types.unliteral(value) for value in values]
            result = class_types.get(cls) or types.BaseTuple.from_types(given, cls)
            for field, source, wanted in zip(cls._fields, given, result, strict=True):
                if source != wanted and not _fits(typing, source, wanted):
                    raise errors.TypingError(f"field `{field}` holds {wanted}, but is given {source}")

            def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
                return _convert(context, builder, arguments[1], values, result)

            return result(types.NamedTupleClass(cls), values), generate

        @intrinsic
        def load_state(typing: Any, words: Any, cls: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
                start = builder.bitcast(given[0], WORD.as_pointer())
                stream = (builder.load(builder.gep(start, [WORD(at)])) for at in count())
                return _load(context, builder, signature.return_type, stream)

            return class_types[cls.instance_class](words, cls), generate

        @intrinsic
        def kept_state(typing: Any, slot: Any, cls: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
                state_type = context.get_value_type(signature.return_type)
                state = builder.load(builder.bitcast(given[0], state_type.as_pointer()))
                context.nrt.incref(builder, signature.return_type, state)
                return state

            return class_types[cls.instance_class](slot, cls), generate

        self.construct = construct
        self.table = {
            machine.digest: digest,
            machine.keep_state: keep_state,
            machine.kept_state: kept_state,
            machine.load_state: load_state,
        }
