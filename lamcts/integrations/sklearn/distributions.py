"""scikit-learn's `param_distributions` as a named space."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import rv_continuous

from lamcts.integrations.lists import as_choice
from lamcts.space import Choice, Float, Int, NamedSpace
from lamcts.space.base import naming
from lamcts.space.parameters import Parameter

_BRANCH = "(which dict)"
# Random draws never hit the ends of a range, so users write uniform(0, 4) for a positive C.
_MARGIN = 1e-6
_TAIL = 1e-3
_DRAWS = 1000


class Distributions:
    """One dict of distributions, or a list of them, of which each candidate follows one."""

    def __init__(self, dicts: Any, random_state: np.random.RandomState) -> None:
        dicts = [dicts] if isinstance(dicts, Mapping) else dicts
        if not dicts or not all(isinstance(entries, Mapping) for entries in dicts):
            raise TypeError(f"param_distributions={dicts!r:.80}: pass a dict or a list of dicts")
        self._random_state = random_state
        self._settings: dict[str, tuple[str, Callable[[Any], Any]]] = {}
        parameters: dict[str, Parameter] = {_BRANCH: Choice(range(len(dicts)))}
        for branch, entries in enumerate(dicts):
            suffix = f" in dict {branch}" if len(dicts) > 1 else ""
            for name, entry in entries.items():
                with naming(name):
                    declared, convert = self._declare(entry)
                if suffix:
                    when = {parent + suffix: value for parent, value in _conditions(declared)}
                    declared = replace(declared, when=when | {_BRANCH: branch})
                parameters[name + suffix] = declared
                self._settings[name + suffix] = name, convert
        self.space = NamedSpace(parameters)

    def candidate(self, x: dict[str, Any]) -> dict[str, Any]:
        """The arguments of `set_params`."""
        settings = self._settings.items()
        return {name: convert(x[key]) for key, (name, convert) in settings if key in x}

    def _declare(self, entry: Any) -> tuple[Parameter, Callable[[Any], Any]]:
        """A parameter, and the function from its values to the estimator's."""
        family = getattr(entry, "dist", None)
        name = getattr(family, "name", None)
        if isinstance(entry, Parameter):
            return entry, _unchanged
        if name == "randint":
            return Int(*entry.support()), _unchanged
        if name in ("uniform", "loguniform", "reciprocal"):
            low, high = entry.ppf([_MARGIN, 1 - _MARGIN])
            return Float(low, high, log=name != "uniform"), _unchanged
        if isinstance(family, rv_continuous):  # any other shape is searched by its quantiles
            return Float(_TAIL, 1 - _TAIL), lambda quantile: float(entry.ppf(quantile))
        if hasattr(entry, "rvs"):
            draws = [entry.rvs(random_state=self._random_state) for _ in range(_DRAWS)]
            return as_choice(draws), _unchanged
        if isinstance(entry, range) and entry:
            low, high = sorted([entry[0], entry[-1]])
            return Int(low, high, step=abs(entry.step)), _unchanged
        if isinstance(entry, str) or not isinstance(entry, Collection):
            raise TypeError(f"{entry!r:.80} is no list or distribution: write [{entry!r:.80}]")
        return as_choice(entry), _unchanged


def _conditions(declared: Parameter) -> list[tuple[str, Any]]:
    return list(dict(declared.when or {}).items())


def _unchanged(value: Any) -> Any:
    return value
