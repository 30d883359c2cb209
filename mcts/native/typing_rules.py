"""Where our typing differs from Numba's: integers stay integers, and classes and methods can be called."""

import operator
from typing import Any

from numba.core import types, typing

from mcts.native.program import Member, Program
from mcts.native.records import PointerType, RecordType

_ARITHMETIC = {
    getattr(operator, prefix + name): name
    for name in ("add", "sub", "mul", "floordiv", "mod", "xor", "lshift", "rshift")
    for prefix in ("", "i")
} | {operator.and_: "and", operator.iand: "and", operator.or_: "or", operator.ior: "or"}
_SAME_TYPED = {operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge, min, max, divmod}
_OVER_ITEMS = {"getiter", operator.getitem, operator.contains, enumerate, sum, min, max}


_PLAIN = types.Number | types.Boolean | types.Array | types.RangeType | RecordType | PointerType


def is_scalar_builtin(called: Any, arguments: Any) -> bool:
    """Whether this is `int`, `min` or `max` of numbers. Numba would compile a function for each such call."""
    operation = called.typing_key if isinstance(called, types.Function) else None
    if operation is int and len(arguments) == 1:
        return isinstance(arguments[0], types.Integer | types.Boolean | types.Float)
    are_numbers = all(isinstance(given, types.Integer | types.Float) for given in arguments)
    return (operation is min or operation is max) and len(arguments) > 1 and are_numbers


def _are_integers(*given: Any) -> bool:
    return all(isinstance(t, types.Integer | types.Boolean) for t in given) and any(
        isinstance(t, types.Integer) for t in given
    )


def _common(*given: Any) -> Any:
    """Numba would make a float of int64 with uint64, and a uint64 of two bytes."""
    return types.uint64 if types.uint64 in map(types.unliteral, given) else types.int64


class TypingRules(typing.Context):
    """Numba's typing context, with our rules ahead of its own."""

    program: Program

    def unify_pairs(self, first: Any, second: Any) -> Any:
        if first != second and _are_integers(first, second):
            return _common(first, second)
        named = isinstance(first, types.BaseNamedTuple) and isinstance(second, types.BaseNamedTuple)
        if named and first.instance_class is second.instance_class:
            fields = list(map(self.unify_pairs, first, second))
            return None if None in fields else types.BaseTuple.from_types(fields, first.instance_class)
        return super().unify_pairs(first, second)

    def resolve_function_type(self, called: Any, arguments: Any, keywords: Any) -> Any:
        # Inference asks about each operator many times over, and Numba tries all its templates each time.
        is_operator = getattr(getattr(called, "typing_key", called), "__module__", "") == "_operator"
        if not (is_operator and not keywords and all(isinstance(given, _PLAIN) for given in arguments)):
            return self._resolve(called, arguments, keywords)
        key, known = (called, *arguments), self.program.signatures
        if key not in known:
            known[key] = self._resolve(called, arguments, keywords)
        return known[key]

    def _resolve(self, called: Any, arguments: Any, keywords: Any) -> Any:
        operation = getattr(called, "typing_key", None if isinstance(called, types.Type) else called)
        if isinstance(called, types.Function) and not keywords and _are_integers(*arguments):
            if operation in _ARITHMETIC:
                return self._arithmetic(_ARITHMETIC[operation], *arguments)
            if operation in _SAME_TYPED or operation is range:
                common = types.int64 if operation is range else _common(*arguments)
                arguments = (common,) * len(arguments)
        if not keywords and is_scalar_builtin(called, arguments):
            arguments = tuple(map(types.unliteral, arguments))
            result = self.unify_types(*arguments)
            return (types.int64 if operation is int and result not in types.integer_domain else result)(
                *arguments
            )
        if isinstance(called, Member | types.NamedTupleClass | types.Dispatcher):
            # Otherwise a function is compiled again for each constant that it is given.
            arguments = tuple(map(types.unliteral, arguments))
            keywords = {name: types.unliteral(given) for name, given in dict(keywords).items()}
            called = self.program.callee(called, arguments, tuple(keywords))
        elif operation is float and tuple(map(types.unliteral, arguments)) == (types.boolean,):
            arguments = (types.int64,)
        elif operation in _OVER_ITEMS and arguments:
            arguments = (self._uniform(arguments[0]), *arguments[1:])
        return super().resolve_function_type(called, arguments, keywords)

    def _uniform(self, items: Any) -> Any:
        """A tuple such as `(0.5, 0)` as one whose items have one type."""
        if (
            type(items) is types.Tuple
            and items
            and all(isinstance(t, types.Number | types.Boolean) for t in items)
        ):
            return types.UniTuple(self.unify_types(*map(types.unliteral, items)), len(items))
        return items

    def _arithmetic(self, name: str, left: Any, right: Any) -> Any:
        common = _common(left, right)
        if name == "lshift" and self.program.has_bitboards:
            common = types.uint64
        elif name in ("lshift", "rshift"):
            common = _common(left)
        small_mask = any(0 <= getattr(t, "literal_value", -1) < 1 << 32 for t in (left, right))
        narrows = (name == "and" and small_mask) or (name == "mod" and _common(right) == types.int64)
        return (types.int64 if narrows else common)(common, common)
