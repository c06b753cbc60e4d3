"""What every search space provides."""

import json
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from lamcts.arrays import Array, Mask, Rows

MAX_DIMENSION = 100_000


class Space(ABC):
    """Translates between an `x`, which `f` receives, and a `point` of the unit cube.

    Attributes:
        names: One for each coordinate of the cube. Variables held fixed have no coordinate.
        continuous: Whether every point of the cube decodes to an `x` of its own.
    """

    names: tuple[str, ...]
    continuous: bool = False

    @property
    def dim(self) -> int:
        return len(self.names)

    @abstractmethod
    def read(self, x: Any) -> Any:
        """A copy of a user's `x` in the form that `f` receives. Raises if it is malformed."""

    @abstractmethod
    def encode(self, x: Any) -> Array:
        """The point `(dim,)` of `x`. It may lie outside the cube if `x` is outside the space."""

    @abstractmethod
    def decode(self, point: Array) -> Any:
        """The `x` at a point `(dim,)` of the cube."""

    @abstractmethod
    def key(self, x: Any) -> Hashable:
        """Equal for two `x` exactly when evaluating both would be paying twice."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The declaration as JSON data, with a `kind`. A journal is refused if it differs."""

    @abstractmethod
    def dump(self, x: Any) -> Any:
        """`x` as JSON data."""

    def load(self, data: Any) -> Any:
        """The `x` that `dump` turned into `data`."""
        return self.read(data)

    def objection(self, x: Any) -> str | None:
        """Why `x` is outside the space, or None if it is inside."""
        return None

    def snap(self, points: Array) -> Array:
        """Where points `(n, dim)` end up once decoded, so that models see what `f` would."""
        if self.continuous:
            return points
        return np.array([self.encode(self.decode(point)) for point in points])

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """Uniformly random points `(n, dim)`."""
        return self.snap(rng.random((n, self.dim)))

    def nudge(self, point: Array, scale: float, rng: np.random.Generator) -> Array:
        """A random point about `scale` away from `point` in each coordinate."""
        return rng.uniform(np.maximum(point - scale, 0), np.minimum(point + scale, 1))

    def centre(self, rng: np.random.Generator) -> Any:
        """The `x` at which a search starts when the user gives none."""
        return self.decode(np.full(self.dim, 0.5))

    def members(self) -> Iterator[Any]:
        """Every `x` of a space small enough to list, so that its last members can be found."""
        return iter(())

    def show(self, x: Any) -> str:
        """`x` as a person would like to read it."""
        return str(x)

    # What models and local searches need to know of discrete and conditional coordinates.

    @cached_property
    def levels(self) -> Rows:
        """`(dim,)`: how many values each coordinate has, or 0 if it is continuous."""
        return np.zeros(self.dim, dtype=np.intp)

    @cached_property
    def unordered(self) -> Mask:
        """`(dim,)`: the choices whose order means nothing. Two options always count as ordered."""
        return np.zeros(self.dim, dtype=bool)

    def active(self, points: Array) -> Mask:
        """`(n, dim)`: false where a condition leaves a coordinate out of `x`."""
        return np.ones(points.shape, dtype=bool)

    @cached_property
    def feature_coordinates(self) -> Rows:
        """The coordinate behind each column of `features`."""
        return np.repeat(np.arange(self.dim), np.where(self.unordered, self.levels, 1))

    def features(self, points: Array) -> Array:
        """Snapped points `(n, dim)` with a column for each option of an unordered choice.

        Any two options lie 1 apart, and an inactive choice is equally far from all of them.
        """
        if not self.unordered.any():
            return points
        owner = self.feature_coordinates
        option = np.arange(len(owner)) - np.searchsorted(owner, owner)
        chosen = np.minimum(np.floor(points * self.levels), self.levels - 1)[..., owner]
        hot = (chosen == option) & self.active(points)[..., owner]
        return np.where(self.unordered[owner], hot / np.sqrt(2), points[..., owner])

    def neighbours(
        self, points: Array, rng: np.random.Generator, moved: Mask | None = None
    ) -> Array:
        """Snapped points `(n, dim)`, each with one active discrete coordinate moved at random.

        An ordered coordinate moves one level, and an unordered one to any other option. The mask
        `moved` `(n, dim)` names the coordinates to move instead; continuous ones always stay.
        """
        return points

    # What plots and sheets need.

    def values(self, points: Array) -> Array:
        """`(n, dim)` in the user's units: a choice is its index, and NaN marks an inactive one."""
        return points

    @cached_property
    def logarithmic(self) -> Mask:
        """`(dim,)`: the coordinates that are searched on a log scale."""
        return np.zeros(self.dim, dtype=bool)

    @cached_property
    def labels(self) -> tuple[tuple[str, ...], ...]:
        """For each coordinate, the text of its choices by index. Numbers have none."""
        return ((),) * self.dim

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The columns of a sheet that hold an `x`, fixed variables included."""
        return ("x",)

    def to_texts(self, x: Any) -> dict[str, str]:
        """A cell for each of `variables`, without loss of digits. An inactive one is empty."""
        return {"x": json.dumps(self.dump(x))}

    def from_texts(self, texts: Mapping[str, str]) -> Any:
        """The `x` in the cells of `variables`. An error names the variable at fault."""
        with naming("x"):
            return self.load(json.loads(texts.get("x", "")))


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a parameter's name in front of any complaint about it."""
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"parameter {name!r}: {error}") from None
