"""Teaches Numba the ctypes records of `machine.py`: fields, pointers and inline arrays."""

import ctypes
import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import models, register_model

from mcts.native.machine import Record

_FLOATS = {ctypes.c_float: ir.FloatType(), ctypes.c_double: ir.DoubleType()}
WORD = ir.IntType(64)


class RecordType(types.Type):
    """The address of a record."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.fields = dict(cls._fields_)  # type: ignore[attr-defined]
        super().__init__(f"{cls.__name__}@{id(cls):x}")


class PointerType(types.Type):
    """The address of a row of records or numbers."""

    def __init__(self, element: type) -> None:
        self.element = element
        super().__init__(f"{element.__name__}@{id(element):x}*")


register_model(RecordType)(models.OpaqueModel)
register_model(PointerType)(models.OpaqueModel)


def _type_of(ctype: Any) -> Any:
    if issubclass(ctype, Record):
        return RecordType(ctype)
    if issubclass(ctype, ctypes._Pointer | ctypes.Array):
        return PointerType(ctype._type_)
    return types.float64 if ctype in _FLOATS else types.int64


def _stored_type(ctype: Any) -> Any:
    if issubclass(ctype, ctypes._Pointer):
        return cgutils.voidptr_t
    return _FLOATS.get(ctype) or ir.IntType(8 * ctypes.sizeof(ctype))


def _tagged(builder: Any, access: Any, tag: str) -> Any:
    """Tell LLVM that accesses with different tags never overlap, so that it can keep fields in registers."""
    module = builder.module
    kind = module.add_metadata([tag, module.add_metadata(["mcts records"]), WORD(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))
    return access


def _read(builder: Any, address: Any, ctype: Any, tag: str) -> Any:
    if issubclass(ctype, Record | ctypes.Array):
        return address
    value = _tagged(builder, builder.load(builder.bitcast(address, _stored_type(ctype).as_pointer())), tag)
    if ctype in _FLOATS:
        return builder.fpext(value, ir.DoubleType())
    if issubclass(ctype, ctypes._Pointer):
        return value
    return builder.sext(value, WORD) if ctype(-1).value == -1 else builder.zext(value, WORD)


def _write(builder: Any, address: Any, ctype: Any, tag: str, value: Any) -> None:
    stored = _stored_type(ctype)
    if not issubclass(ctype, ctypes._Pointer):
        value = builder.fptrunc(value, stored) if ctype in _FLOATS else builder.trunc(value, stored)
    _tagged(builder, builder.store(value, builder.bitcast(address, stored.as_pointer())), tag)


def _field(builder: Any, record: RecordType, address: Any, name: str) -> tuple[Any, Any, str]:
    offset = WORD(getattr(record.cls, name).offset)
    return builder.gep(address, [offset], inbounds=True), record.fields[name], f"{record.cls.__name__}.{name}"


def _element(builder: Any, row: PointerType, address: Any, index: Any) -> tuple[Any, Any, str]:
    offset = builder.mul(index, WORD(ctypes.sizeof(row.element)), flags=["nsw"])
    return builder.gep(address, [offset]), row.element, row.element.__name__


@infer_getattr
class _Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return _type_of(record.fields[name]) if name in record.fields else None


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, address: Any, name: str) -> Any:
    return _read(builder, *_field(builder, record, address, name))


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    record, given = signature.args
    value = context.cast(builder, arguments[1], given, _type_of(record.fields[name]))
    _write(builder, *_field(builder, record, arguments[0], name), value)


@infer_global(operator.getitem)
class _GetElement(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        row = arguments[0]
        return _type_of(row.element)(row, types.int64) if isinstance(row, PointerType) else None


@infer_global(operator.setitem)
class _SetElement(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        row = arguments[0]
        return types.void(row, types.int64, _type_of(row.element)) if isinstance(row, PointerType) else None


@lower_builtin(operator.getitem, PointerType, types.Integer)
def _get_element(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _read(builder, *_element(builder, signature.args[0], *arguments))


@lower_builtin(operator.setitem, PointerType, types.Integer, types.Any)
def _set_element(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    _write(builder, *_element(builder, signature.args[0], *arguments[:2]), arguments[2])
