"""Finding the object behind a name: an entry point, `file.py:Class` or `package.module:Class`."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib
import os
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from mcts.catalog.syntax import unknown
from mcts.extras import MissingExtra
from mcts.game import GameError

MOST_SOURCE_BYTES = 16 * 2**20

_LIBRARIES = (
    str(Path(__file__).parents[1]) + os.sep,
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
)


@functools.cache
def installed(group: str) -> dict[str, EntryPoint]:
    """The names that installed packages offer in an entry point group."""
    return {entry.name: entry for entry in entry_points(group=group)}


def names_a_file(name: str) -> bool:
    """Whether `name` is `file.py:Class`."""
    return name.rpartition(":")[0].lower().endswith(".py")


def describe_error(error: BaseException) -> str:
    """An exception on one line, with the last place in the user's own code that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith((*_LIBRARIES, "<"))]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


@contextlib.contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """Turn whatever the code behind `name` raises into a ValueError that names it."""
    try:
        yield
    except (GameError, MissingExtra):
        raise
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error
    except (Exception, SystemExit) as error:
        raise ValueError(f"{name}: {describe_error(error)}") from error


def load_object(name: str) -> Any:
    """The class or function that `file.py:name` or `package.module:name` stands for."""
    source, _, attribute = name.rpartition(":")
    if not source:
        raise ValueError(f"{name!r} should name a file and something in it, as in file.py:Name")
    with blamed_on(source):
        module = _load_file(Path(source).expanduser()) if names_a_file(name) else _import(source)
        found = getattr(module, attribute, None)
    if not callable(found):
        own = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise unknown(f"a class or function in {source}", attribute, own)
    return found


def _import(name: str) -> ModuleType:
    _search_also(Path.cwd())  # as `python -m` does; an installed command does not look there
    return importlib.import_module(name)


def _search_also(folder: Path) -> None:
    # Last, so that a stray `random.py` beside the user's file shadows nothing.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _load_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise ValueError("there is no such file")
    if path.stat().st_size > MOST_SOURCE_BYTES:
        raise ValueError(f"a Python file may have up to {MOST_SOURCE_BYTES // 2**20} MB")
    path = path.resolve()
    source = path.read_bytes()
    # Named by place and content: two `game.py` never meet, and an edited file is read again.
    name = f"_user_{hashlib.sha256(os.fsencode(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        _search_also(path.parent)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
