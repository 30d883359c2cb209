"""Optional dependencies."""

import importlib
from typing import Any


class MissingExtra(ImportError):
    """An optional dependency is not installed."""


def require(module: str, extra: str) -> Any:
    """Import a module that comes with one of the project's extras."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f'{error.name} is not installed. In a clone of the project, run: pip install ".[{extra}]"'
        ) from None
