"""A limit on parameters. Sizes are known before any query, so it is part of the space."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
import torch

from lamcts.arrays import Array, Mask
from lamcts.checks import check_count
from lamcts.nas.spaces.base import ArchitectureSpace, Codes
from lamcts.nas.supernet.networks.base import Shape, count_parameters
from lamcts.nas.supernet.networks.families import build_supernet, mask_of

_BORROWED = (0, 0, 0, 0.2, 0.4, 0.6, 0.8, 0.9, 1)


class WithinLimit(ArchitectureSpace):
    """The architectures of `space` whose network of this `shape` has at most `most` parameters."""

    def __init__(self, space: ArchitectureSpace, shape: Shape, most: int) -> None:
        check_count("max_parameters", most)
        with torch.device("meta"):  # which counts weights without making them
            supernet = build_supernet(space, shape)
        super().__init__(dict(zip(space.names, space.levels.tolist(), strict=True)))
        self._space, self._shape, self._most = space, shape, most
        self._costs = supernet.costs()
        self._fixed = count_parameters(supernet) - self._costs.total()
        self._smallest = self._shrink(np.random.default_rng(0))
        if (least := self.parameters(self.build(self._smallest))) > most:
            raise ValueError(
                f"max_parameters={most} is too small: the smallest network found has {least:,}. "
                "Raise the limit, or use fewer channels or cells"
            )

    def parameters(self, x: Any) -> int:
        return self._fixed + sum(self._costs[key] for key in mask_of(x))

    def objection(self, x: Any) -> str | None:
        if (size := self.parameters(x)) > self._most:
            return f"it has {size:,} parameters, and the limit is {self._most:,}"
        return self._space.objection(x)

    def standardise(self, codes: Codes) -> tuple[Codes, Mask]:
        codes, valid = self._space.standardise(codes)
        return codes, valid & (self._sizes(codes) <= self._most)

    def draw(self, n: int, rng: np.random.Generator) -> Codes:
        """Where few are small enough, draws borrow ever more decisions from the smallest."""
        found = np.empty((0, self.dim), dtype=np.int64)
        for share in _BORROWED:
            if missing := n - len(found):
                codes = self._space.draw(missing, rng)
                borrowed = rng.random(codes.shape) < share
                codes, valid = self.standardise(np.where(borrowed, self._smallest, codes))
                found = np.vstack([found, codes[valid]])
        return rng.permutation(found)

    def members(self) -> Iterator[Any]:
        return (x for x in self._space.members() if self.parameters(x) <= self._most)

    def describe(self) -> dict[str, Any]:
        size = {"channels": self._shape.channels, "cells": self._shape.cells}
        return self._space.describe() | {"max_parameters": int(self._most)} | size

    def traits(self, codes: Codes) -> Array:
        return self._space.traits(codes)

    def vary(self, codes: Codes, rng: np.random.Generator) -> Codes:
        return self._space.vary(codes, rng)

    def build(self, code: Codes) -> Any:
        return self._space.build(code)

    def spell(self, x: Any) -> Codes:
        return self._space.spell(x)

    def read(self, x: Any) -> Any:
        return self._space.read(x)

    def dump(self, x: Any) -> Any:
        return self._space.dump(x)

    def key(self, x: Any) -> Hashable:
        return self._space.key(x)

    def keys(self, codes: Codes) -> list[Hashable]:
        return self._space.keys(codes)

    def _sizes(self, codes: Codes) -> Array:
        return np.array([self.parameters(self.build(code)) for code in codes])

    def _shrink(self, rng: np.random.Generator) -> Codes:
        """Descend by size. Ties move on, since it can take several changes to save anything."""
        code = self._space.draw(1, rng)[0]
        for _ in range(3 * self.dim):
            codes = np.vstack([self._space.variations(np.tile(code, (32, 1)), rng), code])
            code = codes[self._sizes(codes).argmin()]
        return code
