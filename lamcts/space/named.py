"""Named parameters of mixed types, for an `f` that takes a dict."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.space.axis import Axis
from lamcts.space.base import MAX_DIMENSION, Space, naming
from lamcts.space.conditions import parents_first, read_condition
from lamcts.space.numeric import Integers, Interval, Steps, is_number
from lamcts.space.options import Options
from lamcts.space.parameters import Choice, Float, Int, Parameter
from lamcts.space.scales import Scales

Values = dict[str, Any]

# Listing a continuum on this fine a grid reaches one that hides under a rare condition.
_LISTED_POSITIONS = 10_000


class NamedSpace(Space):
    """Each parameter with more than one value has one coordinate, in the declared order."""

    def __init__(self, declared: Mapping[str, Any]) -> None:
        parameters = _read_parameters(declared)
        self._axes, self._conditions = {}, {}
        for name, parameter in parameters.items():
            with naming(name):
                self._axes[name] = _axis(parameter)
        for name, parameter in parameters.items():
            with naming(name):
                self._conditions[name] = read_condition(parameter.when, self._axes)
        self._order = parents_first(self._conditions)
        self._conditional = [name for name in self._order if self._conditions[name]]

        self.variables = tuple(parameters)
        self.names = tuple(name for name, axis in self._axes.items() if axis.levels != 1)
        self._coordinate = {name: i for i, name in enumerate(self.names)}
        free = [self._axes[name] for name in self.names]
        self.levels = np.array([min(axis.levels, 2**62) for axis in free], dtype=np.intp)
        self.unordered = np.array([axis.unordered for axis in free], dtype=bool)
        self.labels = tuple(axis.labels for axis in free)
        self._scales = Scales(free)
        self.logarithmic = self._scales.log
        self.continuous = not self.levels.any() and not self._conditional
        self._resting = self._scales.positions(np.full(self.dim, 0.5))

    def read(self, x: Any) -> Values:
        return self._gather(x, lambda axis, value: axis.read(value))

    def load(self, data: Any) -> Values:
        return self._gather(data, lambda axis, value: axis.load(value))

    def from_texts(self, texts: Mapping[str, str]) -> Values:
        return self._gather(texts, lambda axis, text: axis.parse(text))

    def dump(self, x: Values) -> Values:
        return {name: self._axes[name].dump(value) for name, value in x.items()}

    def to_texts(self, x: Values) -> dict[str, str]:
        return {name: axis.text(x[name]) if name in x else "" for name, axis in self._axes.items()}

    def encode(self, x: Values) -> Array:
        positions = [
            self._axes[name].position(x[name]) if name in x else resting
            for name, resting in zip(self.names, self._resting.tolist(), strict=True)
        ]
        return self._scales.points(np.array(positions, dtype=float))

    def decode(self, point: Array) -> Values:
        return self._at(dict(zip(self.names, self._scales.positions(point).tolist(), strict=True)))

    def key(self, x: Values) -> tuple[float | None, ...]:
        return tuple(a.position(x[name]) if name in x else None for name, a in self._axes.items())

    def describe(self) -> dict[str, Any]:
        parameters = {name: axis.describe() for name, axis in self._axes.items()}
        for name in self._conditional:
            when = parameters[name]["when"] = {}
            for parent, positions in self._conditions[name].items():
                axis = self._axes[parent]
                data = [axis.dump(axis.value(position)) for position in positions]
                when[parent] = data if len(data) > 1 else data[0]
        return {"kind": "named", "parameters": parameters}

    def objection(self, x: Values) -> str | None:
        for name, value in x.items():
            if objection := self._axes[name].objection(value):
                return f"{name} = {value} {objection}"
        return None

    def show(self, x: Values) -> str:
        return ", ".join(
            f"{name}={value:.6g}"
            if isinstance(value, float)
            else f"{name}={self._axes[name].text(value)}"
            for name, value in x.items()
        )

    def active(self, points: Array) -> Mask:
        return self._active(self._scales.positions(points))

    def snap(self, points: Array) -> Array:
        if self.continuous:
            return points
        positions = self._scales.positions(points)
        active = self._active(positions)
        snapped = self._scales.points(np.where(active, positions, self._resting))
        return np.where(active & ~self._scales.discrete, np.clip(points, 0, 1), snapped)

    def values(self, points: Array) -> Array:
        positions = self._scales.positions(points)
        origins = np.array([self._axes[name].origin for name in self.names], dtype=float)
        units = np.array([self._axes[name].unit for name in self.names], dtype=float)
        return np.where(self._active(positions), origins + units * positions, np.nan)

    def neighbours(
        self, points: Array, rng: np.random.Generator, moved: Mask | None = None
    ) -> Array:
        positions = self._scales.positions(points)
        movable = self._active(positions) & self._scales.discrete
        if moved is None:
            draws = rng.random(points.shape) * movable
            moved = draws == draws.max(axis=-1, keepdims=True, initial=0)
        steps = rng.choice([-1, 1], points.shape)
        steps = np.where(positions == 0, 1, np.where(positions == self._scales.last, -1, steps))
        levels = np.maximum(self.levels, 2)
        others = (positions + rng.integers(1, levels, points.shape)) % levels
        targets = np.where(self.unordered, others, positions + steps)
        stepping = moved & movable
        targets = self._scales.points(np.where(stepping, targets, positions))
        return self.snap(np.where(stepping, targets, points))

    def nudge(self, point: Array, scale: float, rng: np.random.Generator) -> Array:
        """No unordered choice is nearer than another, so `scale` is its chance of a fresh draw."""
        redrawn = np.where(rng.random(point.shape) < scale, rng.random(point.shape), point)
        return np.where(self.unordered, redrawn, super().nudge(point, scale, rng))

    def members(self) -> Iterator[Values]:
        """Counts like an odometer, in which inactive parameters have no wheel."""
        wheels = [name for name in self._order if name in self._coordinate]
        counts = dict.fromkeys(wheels, 0)
        while True:
            yield (x := self._at({name: self._listed(name, n) for name, n in counts.items()}))
            for name in reversed(wheels):
                levels = self._axes[name].levels or _LISTED_POSITIONS
                counts[name] = (counts[name] + 1) % levels if name in x else 0
                if counts[name]:
                    break
            else:
                return

    def _listed(self, name: str, count: int) -> float:
        first, last = self._axes[name].span
        fraction = count / _LISTED_POSITIONS
        return count if self._axes[name].levels else first + (last - first) * fraction

    def _at(self, positions: Mapping[str, float]) -> Values:
        """The `x` with these positions on the coordinates."""
        return self._complete(lambda name, axis: axis.value(positions.get(name, axis.span[0])))

    def _gather(self, given: Any, read: Callable[[Axis, Any], Any]) -> Values:
        """The `x` in a user's mapping, which may omit fixed parameters and hold inactive ones."""
        if not hasattr(given, "keys"):
            raise TypeError(f"{given!r:.80} is not a dict: give values for {self._listing()}")
        given = dict(given)
        for name in given.keys() - self._axes.keys():
            raise ValueError(f"{name!r} is not a parameter: the space has {self._listing()}")

        def value(name: str, axis: Axis) -> Any:
            with naming(name):
                if name in given:
                    return read(axis, given[name])
                if axis.levels == 1:
                    return axis.value(axis.span[0])
                raise ValueError("it is missing: give it a value")

        return self._complete(value)

    def _complete(self, value: Callable[[str, Axis], Any]) -> Values:
        """The `x` in the declared order, asking for the `value` of active parameters only."""
        x: Values = {}
        for name in self._order:
            if all(
                parent in x and self._axes[parent].position(x[parent]) in positions
                for parent, positions in self._conditions[name].items()
            ):
                x[name] = value(name, self._axes[name])
        return {name: x[name] for name in self.variables if name in x}

    def _active(self, positions: Array) -> Mask:
        active = np.ones(positions.shape, dtype=bool)
        exists: dict[str, Any] = {}
        for name in self._conditional:
            exists[name] = True
            for parent, allowed in self._conditions[name].items():
                exists[name] = exists[name] & exists.get(parent, True)
                if parent in self._coordinate:
                    column = positions[..., self._coordinate[parent]]
                    exists[name] = exists[name] & np.isin(column, allowed)
            if name in self._coordinate:
                active[..., self._coordinate[name]] = exists[name]
        return active

    def _listing(self) -> str:
        return f"{', '.join(self.variables):.300}"


def _read_parameters(declared: Mapping[str, Any]) -> dict[str, Parameter]:
    if not declared:
        raise ValueError("the space is empty: name a parameter, as in {'lr': Float(0, 1)}")
    if len(declared) > MAX_DIMENSION:
        raise ValueError(f"the space has {len(declared):,} names: the limit is {MAX_DIMENSION:,}")
    parameters = {}
    for name, entry in declared.items():
        with naming(name):
            if not isinstance(name, str):
                raise TypeError("its name is not a string: put it in quotes")
            parameters[name] = entry if isinstance(entry, Parameter) else _pair(entry)
    return parameters


def _pair(entry: Any) -> Float:
    with contextlib.suppress(TypeError, ValueError):
        low, high = entry
        if is_number(low) and is_number(high) and not isinstance(entry, range | set | Mapping):
            return Float(low, high)
    raise TypeError(f"{entry!r:.80} is not a (low, high) pair: use Float, Int or Choice")


def _axis(parameter: Parameter) -> Axis:
    if isinstance(parameter, Choice):
        return Options(parameter)
    if isinstance(parameter, Int):
        return Integers(parameter)
    return Interval(parameter) if parameter.step is None else Steps(parameter)
