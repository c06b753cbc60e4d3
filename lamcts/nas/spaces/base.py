"""What every architecture space provides."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping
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
    """

    def __init__(self, levels: Mapping[str, int]) -> None:
        self.names = tuple(levels)
        self.levels = np.array(list(levels.values()), dtype=np.intp)
        self.unordered = self.levels > 2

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
    def traits(self, codes: Codes) -> Array:
        """For valid, standard codes: numbers `(n, any)`, in any units, for models to learn from."""

    def guess(self, n: int, rng: np.random.Generator) -> Codes:
        """Up to `n` random codes, which need not be valid."""
        return rng.integers(self.levels, size=(n, self.dim))

    def vary(self, codes: Codes, rng: np.random.Generator) -> Codes:
        """Each code with a small random change, which need not be valid."""
        varied, rows = codes.copy(), np.arange(len(codes))
        # Rules often tie decisions together, so that no single change is valid.
        for changing in (rows, rows[rng.random(len(rows)) < 0.25]):
            column = rng.integers(self.dim, size=len(changing))
            varied[changing, column] = _others(varied[changing, column], self.levels[column], rng)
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

    def survey(self, rng: np.random.Generator) -> Iterator[Codes]:
        """Batches of random valid codes, as many as is cheap, for finding one of a rare kind."""
        for n in (64, 256, 1024):
            yield self.draw(n, rng)

    def variations(self, codes: Codes, rng: np.random.Generator) -> Codes:
        """The valid ones among a random variation of each code."""
        varied, valid = self.standardise(self.vary(codes, rng))
        return varied[valid]

    def to_points(self, codes: Codes) -> Array:
        return (codes + 0.5) / self.levels

    def to_codes(self, points: Array) -> Codes:
        return np.clip((points * self.levels).astype(np.int64), 0, self.levels - 1)

    def encode(self, x: Any) -> Array:
        return self.to_points(self.spell(x))

    def decode(self, point: Array) -> Any:
        return self.build(self.to_codes(point))

    def snap(self, points: Array) -> Array:
        return self.to_points(self.standardise(self.to_codes(points))[0])

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        return self.to_points(self.draw(n, rng))

    def neighbours(
        self, points: Array, rng: np.random.Generator, moved: Mask | None = None
    ) -> Array:
        codes = self.to_codes(points).reshape(-1, self.dim)
        if moved is None:
            varied = self.vary(codes, rng)
        else:
            varied = np.where(moved, _others(codes, self.levels, rng), codes)
        varied, valid = self.standardise(varied)
        return self.to_points(np.where(valid[:, None], varied, codes)).reshape(points.shape)

    def nudge(self, point: Array, scale: float, rng: np.random.Generator) -> Array:
        """At least one change, however small the scale."""
        codes = self.to_codes(point[None])
        for _ in range(1 + int(4 * scale)):
            codes = self.vary(codes, rng)
        return self.to_points(codes[0])

    def centre(self, rng: np.random.Generator) -> Any:
        """Options have no order, so there is no middle: a search starts at random."""
        return self.build(self.draw(1, rng)[0])


def _others(options: Codes, levels: Codes, rng: np.random.Generator) -> Codes:
    return (options + rng.integers(1, levels, size=options.shape)) % levels


def architectures_only(space: Space, method: str) -> ArchitectureSpace:
    if not isinstance(space, ArchitectureSpace):
        raise ValueError(
            f"method={method!r} searches architectures only: "
            "pass a space from lamcts.nas in place of the bounds, or choose another method"
        )
    return space
