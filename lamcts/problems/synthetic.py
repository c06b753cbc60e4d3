"""Test functions, moved, rotated or hidden among inputs that do not matter."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.checks import check_count, check_flag
from lamcts.problems.functions import FUNCTIONS
from lamcts.problems.problem import Problem
from lamcts.space.base import MAX_DIMENSION

MAX_ROTATED = 2000
_REACH = 0.7  # how far an optimum may lie towards a wall


@dataclass(frozen=True, eq=False)
class Landscape:
    """One instance of a test function.

    Attributes:
        optimum: A point `(dim,)` at which the value is 0.
        active: The inputs that matter.
        rotation: Applied to those inputs, around the optimum.
    """

    function: Callable[[Array], float]
    optimum: Array
    active: Rows
    rotation: Array | None

    def __call__(self, x: Array) -> float:
        z = (x - self.optimum)[self.active]
        return self.function(z if self.rotation is None else self.rotation @ z)


def synthetic(
    name: str,
    dim: int = 10,
    *,
    active: int | None = None,
    rotated: bool = False,
    centred: bool = False,
) -> Problem:
    """One of `FUNCTIONS`, whose objective for each seed is a `Landscape`.

    Args:
        active: Only this many inputs, at random places, matter.
        rotated: Rotate them at random, so that they cannot be optimized one at a time.
        centred: Leave the optimum at the centre, which is where most methods start.
    """
    if name not in FUNCTIONS:
        raise ValueError(f"name={name!r} is unknown: choose from {', '.join(FUNCTIONS)}")
    least = 2 if name == "rosenbrock" else 1
    check_count("dim", dim, least, most=MAX_DIMENSION)
    used = dim if active is None else active
    check_count("active", used, least, most=dim)
    check_flag("rotated", rotated)
    check_flag("centred", centred)
    if rotated:
        check_count("the number of rotated inputs", used, most=MAX_ROTATED)
    function, half = FUNCTIONS[name]

    def instance(seed: int) -> Landscape:
        # Not `default_rng(seed)`: an optimizer with that seed would draw its way to the optimum.
        rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
        optimum = np.zeros(dim) if centred else _REACH * rng.uniform(-half, half, dim)
        inputs = np.sort(rng.permutation(dim)[:used])
        return Landscape(function, optimum, inputs, _rotation(used, rng) if rotated else None)

    size = f"{used}in{dim}" if used < dim else str(dim)
    title = "-".join([name, size] + ["rotated"] * rotated + ["centred"] * centred)
    return Problem(title, [(-half, half)] * dim, instance, best=0.0)


def _rotation(dim: int, rng: np.random.Generator) -> Array:
    from scipy.stats import ortho_group  # slow to import

    return ortho_group.rvs(dim, random_state=rng) if dim > 1 else np.eye(1)
