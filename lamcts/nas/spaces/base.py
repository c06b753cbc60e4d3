"""What every architecture space provides."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lamcts.arrays import Array, Mask
from lamcts.space import Space

Codes = NDArray[np.int64]

_LAST_DRAW = 100_000


class ArchitectureSpace(Space):
    """An architecture is a code: the index of the option taken in each of a row of decisions.

    Not every code is valid, and several may spell one architecture. Searches weigh hundreds of
    candidates for each one that is trained, so the methods for them take many codes `(n, dim)`.

    Attributes:
        sizes: `(dim,)`: how many options each decision has.
    """

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self.names = tuple(sizes)
        self.sizes = np.array(list(sizes.values()), dtype=np.int64)

    @abstractmethod
    def build(self, code: Codes) -> Any:
        """The architecture, as `f` receives it, that one code `(dim,)` spells."""

    @abstractmethod
    def spell(self, x: Any) -> Codes:
        """The code `(dim,)` of an architecture."""

    @abstractmethod
    def standardise(self, codes: Codes) -> tuple[Codes, Mask]:
        """The codes in their standard spelling, and which of them are valid."""

    @abstractmethod
    def keys(self, codes: Codes) -> list[Hashable]:
        """For standard codes: values that are equal exactly when the architectures are."""

    @abstractmethod
    def features(self, codes: Codes) -> Array:
        """For valid, standard codes: numbers `(n, any)`, in any units, for models to learn from."""

    def guess(self, n: int, rng: np.random.Generator) -> Codes:
        """Up to `n` random codes, which need not be valid."""
        return rng.integers(self.sizes, size=(n, self.dim))

    def vary(self, codes: Codes, rng: np.random.Generator) -> Codes:
        """Each code with a small random change, which need not be valid."""
        varied, rows = codes.copy(), np.arange(len(codes))
        # Rules often tie decisions together, so that no single change is valid.
        for changing in (rows, rows[rng.random(len(rows)) < 0.25]):
            column = rng.integers(self.dim, size=len(changing))
            step = rng.integers(1, np.maximum(self.sizes[column], 2))
            varied[changing, column] = (varied[changing, column] + step) % self.sizes[column]
        return varied

    def draw(self, n: int, rng: np.random.Generator) -> Codes:
        """`n` random valid codes. If those are very rare, the few that were found are repeated."""
        found = np.empty((0, self.dim), dtype=np.int64)
        tries = 4 * n
        while True:
            codes, valid = self.standardise(self.guess(tries, rng))
            found = np.vstack([found, codes[valid]])
            if len(found) >= n or (len(found) and tries > 64 * n):
                return np.resize(found, (n, self.dim))
            if tries > max(_LAST_DRAW, 64 * n):
                raise ValueError(
                    f"none of {tries:,} random architectures is valid: "
                    "check the rule, or give the space a way to sample valid ones"
                )
            tries *= 4

    def neighbours(self, codes: Codes, rng: np.random.Generator) -> Codes:
        """The valid ones among a random variation of each code."""
        varied, valid = self.standardise(self.vary(codes, rng))
        return varied[valid]

    def to_points(self, codes: Codes) -> Array:
        return (codes + 0.5) / self.sizes

    def to_codes(self, points: Array) -> Codes:
        return np.clip((points * self.sizes).astype(np.int64), 0, self.sizes - 1)

    def encode(self, x: Any) -> Array:
        return self.to_points(self.spell(x))

    def decode(self, point: Array) -> Any:
        return self.build(self.to_codes(point))

    def snap(self, points: Array) -> Array:
        return self.to_points(self.standardise(self.to_codes(points))[0])

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        return self.to_points(self.draw(n, rng))

    def nudge(self, point: Array, scale: float, rng: np.random.Generator) -> Array:
        """At least one change, however small the scale."""
        codes = self.to_codes(point[None])
        for _ in range(1 + int(4 * scale)):
            codes = self.vary(codes, rng)
        return self.to_points(codes[0])

    def centre(self, rng: np.random.Generator) -> Any:
        """Options have no order, so there is no middle: a search starts at random."""
        return self.build(self.draw(1, rng)[0])


def architectures_only(space: Space, method: str) -> ArchitectureSpace:
    if not isinstance(space, ArchitectureSpace):
        raise ValueError(
            f"method={method!r} searches architectures only: "
            "pass a space from lamcts.nas in place of the bounds, or choose another method"
        )
    return space
