"""Imports of optional dependencies."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This feature needs {error.name}, from the {extra!r} extra. "
            f"In your clone of lamcts, run: pip install '.[{extra}]'"
        ) from error
