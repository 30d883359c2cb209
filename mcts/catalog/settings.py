"""Typed values for a constructor's parameters, from the text of settings."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

from mcts.catalog.loading import load_object
from mcts.catalog.syntax import SWITCHES, number, unknown

Parameters = Mapping[str, Parameter]

ANY_OTHER = "..."
"""Stands among the parameters for `**options`."""

_WANTED = {"bool": "true or false", "int": "a whole number", "float": "a number"}


def parameters_of(factory: Callable[..., Any]) -> dict[str, Parameter]:
    """What can be set by name in a call of `factory`."""
    try:
        parameters = inspect.signature(factory).parameters.values()
    except ValueError:  # classes written in C have no signature
        return {}
    return {
        ANY_OTHER if parameter.kind is Parameter.VAR_KEYWORD else parameter.name: parameter
        for parameter in parameters
        if parameter.kind not in (Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL)
    }


def defaults_of(parameters: Parameters) -> dict[str, Any]:
    """Each setting with its default; None where it has none."""
    return {name: None if p.default is Parameter.empty else p.default for name, p in parameters.items()}


def read_values(owner: str, settings: Mapping[str, str], parameters: Parameters) -> dict[str, Any]:
    """The settings as values. Names and types are checked against `parameters`."""
    values = {}
    for typed_key, text in settings.items():
        key = typed_key.replace("-", "_")
        if key not in parameters:
            if ANY_OTHER not in parameters:
                raise unknown(f"a setting of {owner}", typed_key, parameters)
            key = typed_key
        if key in values:
            raise ValueError(f"{key} is set twice")
        values[key] = _read_value(key, text, parameters.get(key) or parameters[ANY_OTHER])
    for key, parameter in parameters.items():
        if parameter.default is Parameter.empty and key not in (*values, ANY_OTHER):
            raise ValueError(f"{owner} needs a value for {key}, as in {owner}:{key}=...")
    return values


def _type_names(parameter: Parameter) -> set[str]:
    """From the annotation's text, since evaluating it may need imports that only a type checker makes."""
    if parameter.annotation is not Parameter.empty:
        return set(re.findall(r"\w+", str(parameter.annotation)))
    # `rate=1` does not say that 0.5 is wrong, so only a switch or a text is known by its default.
    if type(parameter.default) in (int, float):
        return {"float"}
    return {type(parameter.default).__name__} & {"bool", "str"}


def _read_value(key: str, text: str, parameter: Parameter) -> Any:
    types = _type_names(parameter)
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    text = text[1:-1] if quoted else text
    if text.lower() == "none" and not quoted and (parameter.default is None or "None" in types):
        return None
    if "Callable" in types or (not types & {"str"} and re.fullmatch(r".+\.py:\w+", text)):
        return load_object(text)
    if types & {"tuple", "list", "Sequence"} or (text.startswith(("(", "[")) and not quoted and not types):
        return _sequence(key, text)
    value = number(text)
    if "bool" in types and value in (0, 1) and not types & {"int", "float"}:
        return bool(value)
    if "bool" in types and text.lower() in SWITCHES:
        return SWITCHES[text.lower()]
    if value is not None and "float" in types:
        return (
            value
            if parameter.annotation is Parameter.empty and type(parameter.default) is int
            else float(value)
        )
    if value is not None and "int" in types and value == int(value):
        return int(value)
    if types & {"str", "Literal"}:
        return text
    if wanted := [words for name, words in _WANTED.items() if name in types]:
        raise ValueError(f"{key} must be {' or '.join(wanted)}, not {text!r}")
    if quoted:
        return text
    return SWITCHES.get(text.lower(), text) if value is None else value


def _sequence(key: str, text: str) -> tuple[Any, ...] | list[Any]:
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise ValueError(f"{key} must be a sequence such as (1,2,3), not {text!r}") from None
    return value if isinstance(value, tuple | list) else (value,)
