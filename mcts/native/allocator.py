"""Quicker forms of Numba's array allocation and reference counting, linked into kernels that use arrays.

A state never passes between threads, so counts need not be atomic.
"""

from ctypes import c_int64

from numba.core import types

from mcts.native.machine import Record, record_at

_DATA_OFFSET = 64
_allocate = types.ExternalFunction("PyMem_RawMalloc", types.int64(types.int64))
_free = types.ExternalFunction("PyMem_RawFree", types.void(types.int64))
_destroy = types.ExternalFunction("NRT_MemInfo_call_dtor", types.void(types.int64))


class MemInfo(Record):
    """As `struct MemInfo` in Numba's `nrt.cpp`."""

    _fields_ = tuple(
        (name, c_int64) for name in ("count", "destructor", "context", "data", "size", "allocator")
    )


def new(size: int, alignment: int) -> int:
    address = _allocate(_DATA_OFFSET + size)
    if address:
        info = record_at(address, MemInfo)
        info.count, info.data, info.size = 1, address + _DATA_OFFSET, size
        info.destructor = info.context = info.allocator = 0
    return address


def data(address: int) -> int:
    return record_at(address, MemInfo).data


def hold(address: int) -> int:
    if address:
        record_at(address, MemInfo).count += 1
    return 0


def release(address: int) -> int:
    if address:
        info = record_at(address, MemInfo)
        info.count -= 1
        if info.count == 0:
            if info.destructor or info.allocator:
                _destroy(address)
            else:
                _free(address)
    return 0


REPLACEMENTS = {
    "NRT_MemInfo_alloc_aligned": new,
    "NRT_MemInfo_data_fast": data,
    "NRT_incref": hold,
    "NRT_decref": release,
}
