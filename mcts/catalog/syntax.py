"""The grammar `NAME:setting=value,setting=value`, and sweeps such as `cp=0.1/0.3`."""

from __future__ import annotations

import difflib
import itertools
import math
import re
from collections.abc import Iterable

LONGEST_NAME = 4096
MOST_AGENTS = 200

SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}

_CLASS_NAME = re.compile(r"((?:[A-Za-z]:[\\/])?[^:]+):\s*([^\W\d]\w*)\s*(?:[:,](.*))?", re.DOTALL)
# A comma ends a setting unless its value is wholly in quotes or brackets.
_SETTING = re.compile(r"""([^=,]*)(?:=\s*+("[^"]*"|'[^']*'|\([^=]*\)|\[[^=]*\]|[^,]*+)\s*+)?(?:,|\Z)""")


def split_name(text: str) -> tuple[str, str]:
    """The name (`uct`, `file.py:Class`) and the text of its settings."""
    if len(text) > LONGEST_NAME:
        raise ValueError(f"a name may have up to {LONGEST_NAME} characters; this has {len(text)}")
    if not text.isprintable():
        raise ValueError(f"{text!r} holds a character that cannot be printed")
    if match := _CLASS_NAME.fullmatch(text.strip()):
        return f"{match[1]}:{match[2]}", match[3] or ""
    name, _, settings = text.partition(":")
    return name.strip(), settings


def split_settings(text: str) -> dict[str, str]:
    """Each setting's value as typed, with its quotes."""
    settings: dict[str, str] = {}
    for match in _SETTING.finditer(text):
        key, value = match[1].strip(), (match[2] or "").strip()
        if not key and not value:
            continue
        if not key or not value:
            raise ValueError(
                f"{match[0].strip(', ')!r} should be setting=value; put a value that holds a comma in quotes"
            )
        if key in settings:
            raise ValueError(f"{key} is set twice")
        settings[key] = value
    return settings


def number(text: str) -> int | float | None:
    """The finite number that `text` spells, else None."""
    try:
        if math.isfinite(value := float(text)):
            return int(text) if re.fullmatch(r"\s*[+-]?[\d_]+\s*", text) else value
    except ValueError:
        pass
    return None


def expand_sweep(text: str) -> list[str]:
    """The agents that `text` stands for: `uct:cp=0.1/0.3` gives `uct:cp=0.1` and `uct:cp=0.3`."""
    name, rest = split_name(text)
    settings = {key: _alternatives(key, value) for key, value in split_settings(rest).items()}
    count = math.prod(map(len, settings.values()))
    if count == 1:
        return [text]
    if count > MOST_AGENTS:
        raise ValueError(f"{text} stands for {count} agents; the most is {MOST_AGENTS}")
    return [
        f"{name}:" + ",".join(f"{key}={value}" for key, value in zip(settings, values, strict=True))
        for values in itertools.product(*settings.values())
    ]


def _alternatives(key: str, value: str) -> list[str]:
    """Only numbers, switches and final-move rules are swept: other slashes belong to a path."""
    parts = [part.strip() for part in value.split("/")]
    plain = all(number(part) is not None or part.lower() in (*SWITCHES, "none") for part in parts)
    return parts if (plain and key != "cmd") or (key == "final" and all(map(str.isalpha, parts))) else [value]


def unknown(what: str, name: str, known: Iterable[str]) -> ValueError:
    """An error that offers the nearest right name, and lists the rest."""
    known = list(known)
    nearest = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    listed = f"Choose from: {', '.join(known)}" if known else "There are none"
    return ValueError(f"{name!r} is not {what}.{hint} {listed}.")
