"""A journal's trials without the script that made them, also while it is still running."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from lamcts.arrays import Array
from lamcts.space import Space, from_description
from lamcts.study.contents import Contents, JournalError
from lamcts.study.study import Study

_DECLARED_BY_DATA = ("box", "named")


def read_journal(path: str | os.PathLike[str]) -> Study:
    """A copy in memory to look at: see its `result()` and `pending`. The file is only read."""
    contents = Contents(Path(path))
    if (header := contents.header) is None:
        raise JournalError(f"{path} is empty: its run has not begun")
    declared = header.space.get("kind") in _DECLARED_BY_DATA
    study = Study(
        from_description(header.space) if declared else _Opaque(header.space),
        budget=contents.budget(),
        seed=header.seed,
        method="random",  # learns nothing, so it costs nothing
        maximize=header.maximize[0],
    )
    study.restore(contents, max_replay=0)
    return study


class _Opaque(Space):
    """Stands in for a space that only code can build, such as one of architectures."""

    names = ()

    def __init__(self, description: dict[str, Any]) -> None:
        self._description = description

    def read(self, x: Any) -> Any:
        return x

    def dump(self, x: Any) -> Any:
        return x

    def encode(self, x: Any) -> Array:
        return np.empty(0)

    def decode(self, point: Array) -> None:
        return None

    def key(self, x: Any) -> str:
        return json.dumps(x)

    def describe(self) -> dict[str, Any]:
        return self._description
