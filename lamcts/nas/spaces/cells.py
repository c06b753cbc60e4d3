"""What the cell spaces of the benchmarks share: each cell has a number."""

import functools
import hashlib
from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from lamcts.arrays import Mask
from lamcts.nas.spaces.base import ArchitectureSpace, Codes

_CHUNK = 4096  # codes whose temporary arrays fit in the processor's cache
_SURVEYED = 16  # chunks


class CellSpace(ArchitectureSpace):
    """A cell's number is its standard code, read as digits.

    Args:
        only: The ascending numbers of the cells to keep to, for a table that lacks the others.
    """

    kind: str
    count: int

    def __init__(self, levels: Mapping[str, int], only: Codes | None = None) -> None:
        super().__init__(levels)
        self.places = np.cumprod([1, *self.levels[:0:-1]])[::-1]
        self._only = only

    @abstractmethod
    def renumber(self, codes: Codes) -> tuple[Codes, Mask]:
        """The number `(n,)` of the cell that each code spells, and whether it obeys the rules."""

    @abstractmethod
    def rule_broken(self, x: Any) -> str:
        """What is wrong with a cell that does not obey the rules."""

    def digits(self, numbers: Codes) -> Codes:
        digits = numbers[..., None] // self.places
        digits %= self.levels
        return digits

    def number_all(self, codes: Codes) -> tuple[Codes, Mask]:
        """`renumber` for as many codes as a table has."""
        chunks = [self.renumber(c) for c in np.array_split(codes, 1 + len(codes) // _CHUNK)]
        return np.concatenate([c[0] for c in chunks]), np.concatenate([c[1] for c in chunks])

    def standardise(self, codes: Codes) -> tuple[Codes, Mask]:
        numbers, valid = self.renumber(codes)
        return self.digits(numbers), valid & self._listed(numbers)

    def keys(self, codes: Codes) -> list[Hashable]:
        return (codes @ self.places).tolist()

    def key(self, x: Any) -> int:
        return _identify(type(self), tuple(self.spell(x).tolist()))[0]

    def objection(self, x: Any) -> str | None:
        number, valid = _identify(type(self), tuple(self.spell(x).tolist()))
        if not valid:
            return self.rule_broken(x)
        return None if self._listed(np.array(number)) else "the table does not have this cell"

    def standard_form(self, code: Codes) -> Codes:
        return self.digits(np.array(_identify(type(self), tuple(code.tolist()))[0]))

    def draw(self, n: int, rng: np.random.Generator) -> Codes:
        if self._only is None:
            return super().draw(n, rng)
        return self.digits(rng.choice(self._only, n))

    @abstractmethod
    def numbers(self) -> Codes:
        """The numbers of all valid cells, ascending."""

    def survey(self, rng: np.random.Generator) -> Iterator[Codes]:
        yield self.draw(64, rng)  # listing is worth it only if these are not enough
        for start in rng.permutation(range(0, len(self._listing), _CHUNK))[:_SURVEYED]:
            chunk = self._listing[start : start + _CHUNK]
            yield chunk[rng.permutation(len(chunk))].astype(np.int64)

    def members(self) -> Iterator[Any]:
        for code in self._listing:
            yield self.build(code)

    @functools.cached_property
    def _listing(self) -> Codes:
        """In a scrambled order, so that a slice is a fair sample."""
        numbers = self.numbers() if self._only is None else self._only
        chunks = np.array_split(np.random.default_rng(0).permutation(numbers), 100)
        return np.vstack([self.digits(chunk).astype(np.int8) for chunk in chunks])

    def describe(self) -> dict[str, Any]:
        if self._only is None:
            return {"kind": self.kind}
        return {
            "kind": self.kind,
            "only": hashlib.sha256(self._only.astype("<i8").data).hexdigest(),
        }

    def _listed(self, numbers: Codes) -> Mask:
        if self._only is None:
            return np.ones(numbers.shape, dtype=bool)
        return self._only.take(np.searchsorted(self._only, numbers), mode="clip") == numbers


@functools.lru_cache(maxsize=1024)  # a study asks about each proposal several times
def _identify(kind: Any, code: tuple[int, ...]) -> tuple[int, bool]:
    numbers, valid = kind().renumber(np.array([code]))
    return int(numbers[0]), bool(valid[0])
