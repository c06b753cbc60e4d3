"""What every search space provides."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from lamcts.arrays import Array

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
