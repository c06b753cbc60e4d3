"""A journal's trials without the script that made them, also while it is still running."""

import json
import os
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from lamcts.arrays import Array
from lamcts.space import Space, from_description
from lamcts.study.contents import Contents, JournalError
from lamcts.study.study import Study

# Searches on a table may keep to part of these spaces, which makes no difference to a reader.
_CELLS = {"nasbench101": "lamcts.nas:NasBench101", "nasbench201": "lamcts.nas:NasBench201"}


def read_journal(path: str | os.PathLike[str]) -> Study:
    """A copy in memory to look at: see its `result()` and `pending`. The file is only read."""
    contents = Contents(Path(path))
    if (header := contents.header) is None:
        raise JournalError(f"{path} is empty: its run has not begun")
    space = _space_for(header.space)
    contents.header = replace(header, space=space.describe())
    study = Study(
        space,
        budget=contents.budget(),
        seed=header.seed,
        method="random",  # learns nothing, so it costs nothing
        maximize=header.maximize,
        noisy=contents.terms().noisy,
    )
    study.restore(contents, max_replay=0, recheck=False)
    return study


def _space_for(description: dict[str, Any]) -> Space:
    kind = str(description.get("kind"))
    if kind in _CELLS:
        return resolve_name(_CELLS[kind])()
    return from_description(description) if kind in ("box", "named") else _Opaque(description)


class _Opaque(Space):
    """Stands in for a space that only its own script can build."""

    names = ("x",)

    def __init__(self, description: dict[str, Any]) -> None:
        self._description = description

    def read(self, x: Any) -> Any:
        return x

    def dump(self, x: Any) -> Any:
        return x

    def encode(self, x: Any) -> Array:
        return np.full(1, 0.5)

    def decode(self, point: Array) -> None:
        return None

    def key(self, x: Any) -> str:
        return json.dumps(x)

    def describe(self) -> dict[str, Any]:
        return self._description
