"""Reads the ways in which users name problems and methods."""

import inspect
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lamcts import problems as built_in
from lamcts.comparison.rivals import RIVALS
from lamcts.comparison.run import Entrant
from lamcts.methods import ARCHITECTURE_METHODS, METHODS
from lamcts.problems import Problem
from lamcts.search import Method
from lamcts.space import as_space


def load(reference: str) -> Any:
    """What "module:name" or "folder/file.py:name" stands for. The current folder is searched."""
    module, _, name = reference.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))  # it stays, since workers must import the module too
    try:
        return resolve_name(f"{module}:{name}")
    except (ImportError, AttributeError, ValueError) as error:
        raise ImportError(f"{reference!r} cannot be loaded: {error}") from error


@dataclass(frozen=True)
class ProblemReader:
    """Holds the arguments of `compare` that complete a problem."""

    bounds: Any
    maximize: bool
    budget: int | None
    data: str | PathLike[str] | None

    def read(self, given: Any) -> dict[str, Problem]:
        entries = [(label, _loaded(entry)) for label, entry in _listed("problems", given)]
        if (self.bounds is not None or self.maximize) and not any(callable(e) for _, e in entries):
            raise ValueError(
                "bounds and maximize describe your own function: pass one as a problem"
            )
        problems = [(label, self._problem(entry)) for label, entry in entries]
        named = _by_name("problems", [(label or one.name, one) for label, one in problems])
        return {
            name: replace(one, space=as_space(one.space), budget=self.budget or one.budget)
            for name, one in named.items()
        }

    def _problem(self, entry: Any) -> Problem:
        from lamcts.nas.benchmark import Benchmark, load_benchmark

        if isinstance(entry, str):
            is_table = entry.lower().startswith("nasbench")
            entry = load_benchmark(entry.lower(), self.data) if is_table else built_in.get(entry)
        if isinstance(entry, Problem):
            return entry
        if hasattr(entry, "space") and hasattr(entry, "objective"):
            stated = {n: getattr(entry, n) for n in ("best", "budget") if hasattr(entry, n)}
            maximize = getattr(entry, "maximize", isinstance(entry, Benchmark))
            name = getattr(entry, "name", _name_of(entry))
            return Problem(name, entry.space, entry.objective, maximize=maximize, **stated)
        if not callable(entry):
            raise TypeError(f"{entry!r:.80} is no problem: pass a name, a function or a Problem")
        if self.bounds is None:
            raise ValueError(f"the function {_name_of(entry)} has no bounds: pass them as well")
        return Problem(_name_of(entry), self.bounds, lambda seed: entry, maximize=self.maximize)


def read_methods(given: Any) -> dict[str, Entrant]:
    entries = [(label, _loaded(entry)) for label, entry in _listed("methods", given)]
    return _by_name("methods", [(label or _name_of(e), _method(e)) for label, e in entries])


def _method(entry: Any) -> Entrant:
    if isinstance(entry, str):
        return _named_method(entry.strip().lower().replace("_", "-"))
    if isinstance(entry, type) and issubclass(entry, Method):
        return entry()
    if not isinstance(entry, Method):
        try:
            inspect.signature(entry).bind("f", "bounds", "budget", "seed")
        except TypeError:
            raise TypeError(
                f"{entry!r:.80} is no method: pass a name, a settings object, "
                "or a function of (f, bounds, budget, seed)"
            ) from None
    return entry


def _named_method(name: str) -> Entrant:
    built_in = METHODS | ARCHITECTURE_METHODS
    if name in built_in:
        return name
    if name not in RIVALS:
        raise ValueError(
            f"method={name!r} is unknown: choose from {', '.join([*built_in, *RIVALS])}"
        )
    if missing := RIVALS[name].missing:
        raise ImportError(f"{name} is not installed. Run: pip install {' '.join(missing)}")
    return RIVALS[name]


def _listed(kind: str, given: Any) -> list[tuple[str | None, Any]]:
    """Each entry, with the label that the user gave it, if any."""
    entries: list[tuple[str | None, Any]]
    if isinstance(given, Mapping):
        entries = [(str(label), entry) for label, entry in given.items()]
    elif isinstance(given, Iterable) and not isinstance(given, str):
        entries = [(None, entry) for entry in given]
    else:
        entries = [(None, given)]
    if not entries:
        raise ValueError(f"{kind} is empty: pass at least one")
    return entries


def _loaded(entry: Any) -> Any:
    return load(entry) if isinstance(entry, str) and ":" in entry else entry


def _name_of(entry: Any) -> str:
    return entry if isinstance(entry, str) else getattr(entry, "__name__", type(entry).__name__)


def _by_name(kind: str, entries: list[tuple[str, Any]]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for name, entry in entries:
        if name in named:
            raise ValueError(f"two {kind} are called {name!r}: drop one, or name them in a dict")
        named[name] = entry
    return named
