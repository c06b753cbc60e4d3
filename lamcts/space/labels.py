"""Text and JSON data for any object, which come out the same in every process."""

import inspect
import math
import re
from enum import Enum
from typing import Any

import numpy as np

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def as_data(thing: Any) -> Any:
    """What JSON can hold of `thing`. The parts that it cannot hold become their labels."""
    thing = native(thing)
    if isinstance(thing, Enum):
        return label(thing)
    if thing is None or isinstance(thing, str | int):
        return thing
    if isinstance(thing, float) and math.isfinite(thing):
        return thing
    if isinstance(thing, list | tuple):
        return [as_data(item) for item in thing]
    if isinstance(thing, dict):
        return {label(key): as_data(item) for key, item in thing.items()}
    return label(thing)


def label(thing: Any) -> str:
    """One line that a person would recognise `thing` by."""
    thing = native(thing)
    if isinstance(thing, str | Enum):
        return thing.name if isinstance(thing, Enum) else thing
    if inspect.isroutine(thing) or inspect.isclass(thing):
        return thing.__name__
    if isinstance(thing, set | frozenset):  # their order changes with the process's hash seed
        return "{" + ", ".join(sorted(map(label, thing))) + "}"
    if type(thing) in (list, tuple, dict):
        return _container(thing)
    if type(thing).__repr__ is object.__repr__:
        return f"{type(thing).__name__}({', '.join(_settings(thing))})"
    return " ".join(_ADDRESS.sub("", repr(thing)).split())


def native(thing: Any) -> Any:
    """Python's own types in place of NumPy's."""
    return thing.tolist() if isinstance(thing, np.ndarray | np.generic) else thing


def _container(thing: list[Any] | tuple[Any, ...] | dict[Any, Any]) -> str:
    """Like its repr, with labels for the items."""

    def part(item: Any) -> str:
        return repr(native(item)) if isinstance(item, str) else label(item)

    if isinstance(thing, dict):
        return "{" + ", ".join(f"{part(key)}: {part(item)}" for key, item in thing.items()) + "}"
    items = ", ".join(map(part, thing))
    return f"[{items}]" if isinstance(thing, list) else f"({items}{',' * (len(thing) == 1)})"


def _settings(thing: Any) -> list[str]:
    """The plain public attributes, which tell apart objects without a repr of their own."""
    return [
        f"{name}={value!r}"
        for name, value in getattr(thing, "__dict__", {}).items()
        if name == name.strip("_") and isinstance(value, str | int | float)
    ]
