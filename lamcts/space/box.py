"""Continuous bounds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.optimize import Bounds

from lamcts.arrays import Array
from lamcts.space.base import MAX_DIMENSION, Space, naming
from lamcts.space.numeric import parse_number


class Box(Space):
    """A lower and an upper bound for each entry of an array. Equal bounds hold it fixed."""

    continuous = True

    def __init__(self, bounds: Any) -> None:
        self.low, self.high = _read_bounds(bounds).T
        self.free = np.flatnonzero(self.low < self.high)
        self.variables = tuple(f"x[{i}]" for i in range(len(self.low)))
        self.names = tuple(self.variables[i] for i in self.free)
        self._width = (self.high - self.low)[self.free]

    def read(self, x: Any) -> Array:
        try:
            values = np.array(x, dtype=float, ndmin=1)
        except (TypeError, ValueError):
            raise TypeError(f"{x!r} is not a list of {len(self.low)} numbers") from None
        if values.shape != self.low.shape:
            raise ValueError(f"it has shape {values.shape}: give {len(self.low)} numbers")
        for i in np.flatnonzero(~np.isfinite(values)):
            raise ValueError(f"x[{i}] = {values[i]} is not finite: give a finite number")
        return values

    def encode(self, x: Array) -> Array:
        return (x - self.low)[self.free] / self._width

    def decode(self, point: Array) -> Array:
        x = self.low.copy()
        x[self.free] += point * self._width
        return np.minimum(x, self.high)  # rounding can overshoot by one digit

    def key(self, x: Array) -> int:
        return hash((x + 0.0).tobytes())  # adding zero turns -0.0 into 0.0

    def describe(self) -> dict[str, Any]:
        return {"kind": "box", "bounds": np.column_stack([self.low, self.high]).tolist()}

    def dump(self, x: Array) -> list[float]:
        return x.tolist()

    def objection(self, x: Array) -> str | None:
        for i in np.flatnonzero((x < self.low) | (x > self.high)):
            return f"x[{i}] = {x[i]} is outside its bounds ({self.low[i]}, {self.high[i]})"
        return None

    def show(self, x: Array) -> str:
        return np.array2string(x, separator=", ", threshold=50, formatter={"all": "{:.6g}".format})

    def values(self, points: Array) -> Array:
        return self.low[self.free] + points * self._width

    def to_texts(self, x: Array) -> dict[str, str]:
        return dict(zip(self.variables, map(str, x.tolist()), strict=True))

    def from_texts(self, texts: Mapping[str, str]) -> Array:
        numbers = []
        for name in self.variables:
            with naming(name):
                numbers.append(parse_number(texts.get(name, "")))
        return self.read(numbers)


def _read_bounds(bounds: Any) -> Array:
    """Checked pairs `(d, 2)`."""
    example = "give one (low, high) pair for each variable, as in [(0, 1), (-5, 5)]"
    if isinstance(bounds, Bounds):
        bounds = np.column_stack([bounds.lb, bounds.ub])
    try:
        pairs = np.array(list(bounds), dtype=float)
    except (TypeError, ValueError):
        raise TypeError(f"bounds={bounds!r:.200} are not pairs of numbers: {example}") from None
    if pairs.size == 0:
        raise ValueError(f"bounds are empty: {example}")
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError(f"bounds have shape {pairs.shape}: {example}")
    if len(pairs) > MAX_DIMENSION:
        raise ValueError(f"bounds hold {len(pairs):,} variables: the limit is {MAX_DIMENSION:,}")
    for i, (low, high) in enumerate(pairs.tolist()):
        if not np.isfinite(high - low):
            raise ValueError(f"bounds of x[{i}] are ({low}, {high}): give a finite range")
        if low > high:
            raise ValueError(f"bounds of x[{i}] are ({low}, {high}): put the lower one first")
    return pairs
