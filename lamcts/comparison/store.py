"""Finished runs on disk, one JSON file each, so that a comparison can resume."""

import json
import logging
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from lamcts.comparison.fingerprint import fingerprint, package_fingerprint
from lamcts.comparison.inputs import are_unchanged
from lamcts.comparison.results import Key
from lamcts.comparison.rivals import Rival
from lamcts.comparison.run import Entrant, Run
from lamcts.problems import Problem

logger = logging.getLogger("lamcts")

FORMAT = 1
"""Raise it whenever the harness changes what a run of an outside optimizer would record."""


class Store:
    """A run's file is named after everything that went into it, so a change finds no file."""

    def __init__(
        self, folder: Path, problems: Mapping[str, Problem], methods: Mapping[str, Entrant]
    ) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        package = package_fingerprint()
        self._problems = {name: _identify(name, problem) for name, problem in problems.items()}
        self._methods = {
            name: _identify(name, method if isinstance(method, Rival) else (method, package))
            for name, method in methods.items()
        }

    def load(self, key: Key) -> Run | None:
        try:
            record = json.loads(self._path(key).read_text(encoding="utf-8"))
            values = np.array(record["values"], dtype=float)
            run = Run(values, record["own_seconds"], record["warm"], None, record["inputs"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):  # absent or damaged
            return None
        return run if are_unchanged(run.inputs) else None

    def save(self, key: Key, run: Run) -> None:
        record = {
            "format": FORMAT,
            **key._asdict(),
            "values": [None if math.isnan(value) else value for value in run.values.tolist()],
            "own_seconds": run.own_seconds,
            "warm": run.warm,
            "inputs": run.inputs,
        }
        self._path(key).write_text(json.dumps(record), encoding="utf-8")

    def discard(self, keys: Iterable[Key]) -> None:
        """Or an interrupted fresh start would later be resumed as a mixture of old and new."""
        for key in keys:
            self._path(key).unlink(missing_ok=True)

    def _path(self, key: Key) -> Path:
        identity = FORMAT, self._problems[key.problem], self._methods[key.method], key.seed
        return self._folder / f"{fingerprint(identity)!s:.32}.json"


def _identify(name: str, thing: object) -> str:
    if (digest := fingerprint(thing)) is None:
        logger.warning("%s holds state that cannot be read, so its runs cannot be resumed.", name)
    return digest or os.urandom(16).hex()
