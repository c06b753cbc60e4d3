"""Spaces from the JSON or TOML data that `Space.describe` gives."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any

from lamcts.space.base import Space, naming
from lamcts.space.box import Box
from lamcts.space.named import NamedSpace
from lamcts.space.parameters import Choice, Float, Int

_TYPES: dict[str, Any] = {"float": Float, "int": Int, "choice": Choice}
_CONTENTS = {"box": "bounds", "named": "parameters"}


def from_description(data: Any) -> Space:
    """The space of `{"bounds": pairs}` or `{"parameters": {name: table}}`; `kind` is optional.

    A table holds a `type` (float, int or choice) and the arguments of that class; a pair stands
    for a float. Choices that JSON cannot hold come back as their labels.
    """
    if not isinstance(data, Mapping):
        raise TypeError(f"the space {data!r:.80} is not a table: give `bounds` or `parameters`")
    kind = data.get("kind", "box" if "bounds" in data else "named")
    if not isinstance(kind, str) or kind not in _CONTENTS:
        raise ValueError(f"kind={kind!r} is not a space that data can declare: use box or named")
    _check_keys(data, required=[_CONTENTS[kind]], optional=["kind"])
    if kind == "box":
        return Box(data["bounds"])
    tables = data["parameters"]
    if not isinstance(tables, Mapping):
        raise TypeError(f"parameters={tables!r:.80} is not a table: give each parameter a name")
    return NamedSpace({name: _parameter(name, table) for name, table in tables.items()})


def _parameter(name: str, table: Any) -> Any:
    if not isinstance(table, Mapping):
        return table
    with naming(name):
        kind = table.get("type", "choice" if "choices" in table else "float")
        if (declaration := _TYPES.get(str(kind).lower())) is None:
            raise ValueError(f"type={kind!r} is unknown: use {', '.join(_TYPES)}")
        required = [field.name for field in fields(declaration) if field.default is MISSING]
        optional = [field.name for field in fields(declaration) if field.default is not MISSING]
        _check_keys(table, required, [*optional, "type"])
    return declaration(**{key: value for key, value in table.items() if key != "type"})


def _check_keys(table: Mapping[str, Any], required: list[str], optional: list[str]) -> None:
    for key in table:
        if key not in required + optional:
            raise ValueError(f"the key {key!r} is unknown: use {', '.join(required + optional)}")
    for key in required:
        if key not in table:
            raise ValueError(f"the key {key!r} is missing: give {' and '.join(required)}")
