"""Checks of a TOML table, whose messages give the key and the fix."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

# For each key: the types that its value may have, and an example.
Keys = Mapping[str, tuple[Any, str]]
NUMBER = (int, float)


def check_keys(table: Mapping[str, Any], keys: Keys, prefix: str = "") -> None:
    for key, value in table.items():
        if key not in keys:
            close = get_close_matches(key.lower(), keys, n=1)
            fix = f"write {close[0]}" if close else f"use {', '.join(keys)}"
            raise ValueError(f"the key {prefix}{key} is unknown: {fix}")
        kinds, example = keys[key]
        if not isinstance(value, kinds):
            raise TypeError(
                f"{prefix}{key} = {value!r:.80} is of the wrong kind: write it as {key} = {example}"
            )
