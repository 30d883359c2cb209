"""Turns a failure inside Numba into a message about the user's line."""

import linecache
import os
import re
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from mcts.game import GameError

_OUR_FOLDERS = tuple(str(Path(__file__).parents[1] / name) for name in ("native", "core"))
_GENERAL_ADVICE = (
    "Compiled code has loops and arithmetic over numbers, tuples, lists and NumPy arrays, but not all of "
    "their methods, nor other libraries: write this line with plainer steps."
)
_ADVICE = (
    (r"MATCH_", "Write `if` and `elif` in place of this pattern."),
    (
        r"a list of \w+ cannot hold",
        "A list keeps the type of its first items: write `[0.0, 0.0]` for fractions.",
    ),
    (r"'super'", "Name the base class, as in `Base.play(self, action)`."),
    (r"'bin'", "Count bits with `number.bit_count()`."),
    (r"Random|default_rng", "Draw random numbers from a seed with `seed = mcts.mix(seed)`."),
    (r"deque", "Use a list, and an index for its front."),
    (r"DictType", "Count or collect in a list or an array, in place of a dict that changes."),
    (
        r"class 'dict'",
        "A constant dict has integers, or tuples of them, as keys. It can be read where it is named, but not "
        "changed, passed on or nested.",
    ),
    (r"UNPACK_EX", "Use indexes and slices in place of `*rest`."),
    (
        r"exception_match|Exception matching",
        "Test for the case with `if`, in place of catching an exception.",
    ),
    (r"imprecise type: list", "Append to the list, so that the type of its items is known."),
    (r"Untyped global.*builtin|Untyped global.*class 'type'", "Write this builtin's work as a loop."),
    (r"out of bounds for|too large", "Compiled integers have 64 bits: split this constant."),
    (r"IMPORT_NAME", "Move the import to the top of the file."),
    (r"STORE_GLOBAL", "Compiled code cannot change a global: keep that value in a field."),
    (
        r"Untyped global|non-precise type",
        "Make that constant a number, or a tuple, list or array of numbers.",
    ),
    (r"Can't unify return|Cannot unify", "A variable or result must have the same type on every branch."),
    (r"setitem\(.*Tuple", "A tuple cannot be changed: use `mcts.with_item(items, index, value)`."),
    (r"setitem\(readonly", "Constants are read-only in compiled code: change a `.copy()`."),
    (r"getitem\(Tuple", "Only a tuple whose items have one type can be indexed by a variable."),
    (r"append.*(unicode|Tuple|float)|actions must", "The actions of a compiled game are integers."),
    (r"make_function|closure|capture|key=", "Write a `for` loop in place of passing a function."),
)


class Failure(NamedTuple):
    reason: str
    file: str
    line: int


def describe(error: Any, function: Any) -> Failure:
    """What went wrong in compiling `function`, and on which of its lines."""
    code = function.__code__
    lines = {line for *_, line in _all_lines(code)}
    named = re.findall(re.escape(os.path.basename(code.co_filename)) + r'(?:", line | \()(\d+)', str(error))
    candidates = [getattr(getattr(error, "loc", None), "line", None), *map(int, named)]
    line = next((line for line in candidates if line and line in lines), code.co_firstlineno)
    return Failure(_reason(str(error)) or type(error).__name__, code.co_filename, line)


def _all_lines(code: CodeType) -> list[tuple[int, int, int | None]]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_lines(), *(line for constant in inner for line in _all_lines(constant))]


def explain(failures: list[Failure]) -> GameError:
    """The error to raise. `failures` runs from the innermost function outwards."""
    reason = failures[0].reason
    _, file, line = next((failure for failure in failures if _is_users(failure.file)), failures[0])
    advice = next((text for pattern, text in _ADVICE if re.search(pattern, reason)), _GENERAL_ADVICE)
    source = linecache.getline(file, line).strip()
    return GameError(
        f'@mcts.compiled cannot compile File "{file}", line {line}\n'
        + (f"    {source}\n" if source else "")
        + f"{reason}\n{advice}\nWithout @mcts.compiled, any Python works, at Python's speed."
    )


def _is_users(file: str) -> bool:
    return not file.startswith(_OUR_FOLDERS) and file != "<forwarder>"


def _reason(message: str) -> str:
    message = re.sub(r"\x1b\[\d*m", "", message)
    if name := re.search(r"NameError: name '(\w+)' is not defined", message):
        return f"`{name[1]}` is not defined, or cannot be compiled"
    if call := re.search(r">>> (.*)", message):
        inner = re.search(r"TypingError: (?!Failed|No impl)(.+)", message)
        return inner[1] if inner else f"Not supported: {call[1]}"
    lines = (line.strip() for line in message.splitlines())
    return next((line for line in lines if line and not line.startswith("Failed in nopython")), message)
