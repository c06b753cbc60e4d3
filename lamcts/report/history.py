"""A result as arrays of bounded size."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lamcts.arrays import Array, Mask, Rows
from lamcts.plurals import counted
from lamcts.space import Box, NamedSpace

if TYPE_CHECKING:
    from lamcts.study import Result, Trial

_MOST_TRIALS = 2000
_MOST_ENTRIES = 2_000_000
_MOST_SPREAD = 200
_CLOSEST = 0.01


class History:
    """The feasible and the failed trials or, from a long run, the best one and a random sample.

    An input is named by the index of its coordinate.

    Attributes:
        points: `(n, dim)`, in the unit cube.
        positions: The same points in the user's units; NaN where an input is absent.
        values: `(n,)`, in the user's sign; NaN after a failure.
        losses: `(n,)`, lower is better; infinite after a failure.
        centre: The point `(dim,)` through which slices go: the best, if there is one.
        inputs: The coordinates that a user can set one at a time. An architecture has none.
    """

    def __init__(self, result: "Result") -> None:
        check_one_objective(result)
        self.result, self.space = result, result.space
        space = self.space
        self.trials = [
            trial
            for trial in _sample(result)
            if space.objection(trial.x) is None and (trial.feasible or not trial.values)
        ]
        points = [space.encode(trial.x) for trial in self.trials]
        self.points = np.reshape(points, (len(points), space.dim))
        self.positions = space.values(self.points)
        self.values = values_of(self.trials)
        self.sign = -1 if result.maximize else 1
        self.losses = np.where(np.isnan(self.values), np.inf, self.sign * self.values)
        self.centre = space.encode(result.x) if result.success else np.full(space.dim, 0.5)
        self.inputs = np.arange(space.dim if isinstance(space, Box | NamedSpace) else 0)

    def counted(self) -> str:
        """How many trials these are, in words."""
        if len(self.trials) < self.result.nfev:
            return f"{len(self.trials):,} of the {counted(self.result.nfev, 'trial')}"
        return counted(len(self.trials), "trial")

    def find(self, names: Sequence[str | int]) -> list[int]:
        """The inputs with these names. The number `i` stands for `x[i]`."""
        known = [self.space.names[i] for i in self.inputs]
        listed = [names] if isinstance(names, str | int) else names
        wanted = [name if isinstance(name, str) else f"x[{name}]" for name in listed]
        for name in wanted:
            if name not in known:
                others = ", ".join(known) or "none in this space"
                raise ValueError(f"{name!r} is not an input that varies: those are {others:.300}")
        return [known.index(name) for name in wanted]

    def present(self) -> Mask:
        """`(dim,)`: the inputs that exist at the centre."""
        return self.space.active(self.centre[None])[0]

    def line(self, input: int, n: int) -> Array:
        """The centre, among up to `n` points that differ from it in one input, bound to bound."""
        points = np.tile(self.centre, (n + 1, 1))
        points[:n, input] = np.linspace(0, 1, n)
        points = self.space.snap(points)
        return points[np.unique(points[:, input], return_index=True)[1]]

    def evaluate(self, f: Callable[[Any], Any], points: Array) -> Array:
        """`(n,)`: what `f` returns, with NaN where it fails."""
        values = np.full(len(points), np.nan)
        for i, point in enumerate(points):
            try:
                returned = f(self.space.decode(point))
            except Exception:
                if self.result.failures:  # otherwise this may well be the wrong function
                    continue
                raise
            values[i] = np.asarray(_value(returned), dtype=float).item()
        return np.where(np.isfinite(values), values, np.nan)

    def spread(self, among: Mask) -> Rows:
        """Rows that lie apart, from the best on, so that a converged cluster counts once."""
        rows = np.flatnonzero(among)
        rows = rows[np.argsort(self.losses[rows], kind="stable")]
        points, gaps = self.points[rows], np.full(len(rows), np.inf)
        chosen: list[int] = []
        while len(chosen) < _MOST_SPREAD and gaps.max(initial=0) > _CLOSEST:
            chosen.append(int(gaps.argmax()))
            gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
        return np.sort(rows[chosen])

    def text(self, input: int, position: float) -> str:
        """One of an input's values, as a person would write it."""
        if labels := self.space.labels[input]:
            return labels[int(position)]
        if self.space.levels[input]:
            return f"{position:.12g}"
        return _rounded(position, np.ptp(self.space.values(self.line(input, 2))[:, input]))

    def value_text(self, loss: float) -> str:
        """A loss in the user's sign, with the digits that tell it from the best."""
        finite = self.losses[np.isfinite(self.losses)]
        gap = max(loss, np.quantile(finite, 0.5, method="lower")) - finite.min()
        return _rounded(self.sign * loss, gap or np.ptp(finite))


# A report or a notebook draws several pictures of one result in a row.
history_of = functools.lru_cache(maxsize=1)(History)


def check_one_objective(result: "Result") -> None:
    if len(result.directions) > 1:
        raise ValueError(
            "this shows one objective at a time: pass result.objective(0), or use plot_front"
        )


def _value(returned: Any) -> Any:
    return returned["value"] if isinstance(returned, Mapping) else returned


def values_of(trials: list["Trial"]) -> Array:
    return np.array([math.nan if trial.value is None else trial.value for trial in trials])


def _rounded(value: float, spread: float) -> str:
    """To three digits, or to more if values that are `spread` apart would look alike."""
    digits = 3 + int(min(np.log10(abs(value) / spread), 6)) if abs(value) > spread > 0 else 3
    return f"{float(f'{value:.{digits}g}'):.{max(digits, 6)}g}"  # 1230, not 1.23e+03


def _sample(result: "Result") -> list["Trial"]:
    width = max(len(result.space.feature_coordinates), 1)
    most = int(np.clip(_MOST_ENTRIES // width, 50, _MOST_TRIALS))
    kept = set(np.random.default_rng(0).permutation(result.nfev)[:most].tolist())
    return [trial for i, trial in enumerate(result.trials) if i in kept or trial is result.best]
