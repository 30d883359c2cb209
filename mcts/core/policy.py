"""Checks a policy, and connects its kernel to a `Choice`."""

import ctypes
import math
from typing import Any

from mcts.core.choice import NO_HINTS, policy_kernel
from mcts.core.records import TABLE_SIZE, TABULATE, Choice, Tables
from mcts.native.cache import Kernel
from mcts.native.layout import Kind, Layout
from mcts.native.marker import is_compiled

_kernels: dict[tuple[Kind, int], Kernel] = {}
_tables = Tables()


def check_policy(policy: Any) -> None:
    """Raise ValueError unless `policy` is a usable policy object."""
    if isinstance(policy, type):
        raise ValueError(f"a policy is an object, not a class: write {policy.__name__}()")
    if not (is_compiled(policy) and (hasattr(policy, "score") or hasattr(policy, "log_weight"))):
        raise ValueError(
            f"{policy!r} is not a policy: one is an @mcts.compiled NamedTuple with score() or log_weight()"
        )
    if type(policy).__module__.startswith("mcts.policies."):
        for name, value in zip(policy._fields, policy, strict=True):
            is_number = isinstance(value, int | float) or hasattr(value, "dtype")
            if value != policy._field_defaults.get(name) and not (is_number and 0 <= value < math.inf):
                raise ValueError(
                    f"{name} of {type(policy).__name__} must be a number of 0 or more, not {value!r}"
                )
    if hasattr(policy, "check"):
        policy.check()


def kernel_for(policy: Any, hints: int = NO_HINTS) -> Kernel:
    """The kernel that serves this policy, whatever the values of its fields."""
    kind = Layout(policy).kind
    if (kind, hints) not in _kernels or not _kernels[kind, hints].sources.is_current():
        _kernels[kind, hints] = Kernel(policy_kernel(type(policy), hints), Choice, (kind,))
    return _kernels[kind, hints]


def connect(choice: Choice, policy: Any, hints: int = NO_HINTS) -> Any:
    """Have `choice` answered by `policy`. Returns memory that the caller must keep alive."""
    layout = Layout(policy)
    words = (ctypes.c_int64 * layout.words)()
    arrays = layout.write(policy, words)
    choice.settings, choice.remembers = words, hasattr(policy, "remember")
    code = kernel_for(policy, hints).load()
    choice.kernel, choice.tables = code.address, ctypes.pointer(_tables)
    if not _tables.inverse_root[TABLE_SIZE - 1]:
        code.call_holding_gil(ctypes.addressof(choice), TABULATE)
    return words, arrays
