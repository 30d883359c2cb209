"""Reads a function into Numba's intermediate form, after patching the instructions that Numba refuses."""

import dis
import re
from itertools import pairwise
from types import CodeType
from typing import Any

from numba.core import bytecode, interpreter, ir

_HAS_FORMAT_SPEC = 4
_DELEGATION = ("LOAD_CONST", "SEND", "JUMP_BACKWARD_NO_INTERRUPT", "END_SEND")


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
    for patch in (_without_formatting, _without_inline_consumers, _without_delegation, _without_set_add):
        identity.code = patch(identity.code)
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


def _without_set_add(code: CodeType) -> CodeType:
    """Numba takes the wrong object for a comprehension's set. This appends; `calls.py` makes it add again."""
    patched = bytearray(code.co_code)
    for step in dis.get_instructions(code):
        if step.opname == "SET_ADD":
            patched[step.offset] = dis.opmap["LIST_APPEND"]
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


def _without_delegation(code: CodeType) -> CodeType:
    """`yield from items` becomes a `yield` of the bare instruction `GET_ITER`, which no source can write."""
    patched, steps, is_inside = bytearray(code.co_code), list(dis.get_instructions(code)), False
    for step, following in pairwise(steps):
        if step.opname == "GET_YIELD_FROM_ITER":
            patched[step.offset], is_inside = dis.opmap["GET_ITER"], True
        elif is_inside and step.opname in _DELEGATION:
            patched[step.offset : following.offset] = [dis.opmap["NOP"], 0] * (
                (following.offset - step.offset) // 2
            )
        elif step.opname not in ("EXTENDED_ARG", "YIELD_VALUE", "RESUME"):
            is_inside = False
    cleanups = {step.offset for step in steps if step.opname == "CLEANUP_THROW"}
    entries = re.findall(rb"[\x80-\xff][\x00-\x7f]*", code.co_exceptiontable)  # each starts with a high bit
    handlers = zip(entries, dis.Bytecode(code).exception_entries, strict=True)  # type: ignore[attr-defined]
    kept = b"".join(entry for entry, handler in handlers if handler.target not in cleanups)
    return code.replace(co_code=bytes(patched), co_exceptiontable=kept)
