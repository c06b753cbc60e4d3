"""Gives an option that the search has left behind another chance."""

from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.discrete import Score
from lamcts.models.losses import ranks
from lamcts.search import Task

_DRAWS = 48
_DOUBT = 0.2  # added to ranks, so that an option's trials count even if one of them is the best


@dataclass(frozen=True)
class Underdog:
    """An option that the best sample does not take.

    Attributes:
        coordinate, value: The option.
        parents: Where to look with it: the best samples given this option, and its own best ones.
        untried: Whether no sample takes it.
    """

    coordinate: int
    value: float
    parents: Array
    untried: bool

    def imposed_on(self, score: Score) -> Score:
        """The same score for points with this option, and the lowest possible for all others."""
        return lambda points: np.where(
            np.isclose(points[:, self.coordinate], self.value), score(points), -np.inf
        )


def underdog(task: Task, ranked: Rows) -> Underdog | None:
    """The option with the best claim, given finished rows, best first. None without such options.

    An option may have lost only because the other variables were set badly. It has the more claim
    the fewer its trials, the better the best of them, and the more variables it turns on or off.
    """
    space, rng, points = task.space, task.rng, task.samples.points[ranked]
    active, copies = space.active(points), np.tile(points[0], (_DRAWS, 1))
    discrete = np.flatnonzero(active[0] & (space.levels > 0))
    if not len(discrete):
        return None
    coordinates = rng.choice(discrete, _DRAWS)
    changed = space.neighbours(copies, rng, coordinates[:, None] == np.arange(task.dim))
    values = changed[np.arange(_DRAWS), coordinates]
    switched = (space.active(changed) != active[0]).sum(axis=1)
    options = np.flatnonzero(space.unordered[coordinates] | (switched > 0))
    if not len(options):
        return None
    trials = active[:, coordinates] & np.isclose(points[:, coordinates], values)
    best_rank = np.where(trials, ranks(task.samples.losses[ranked])[:, None], 1).min(axis=0)
    claims = np.sqrt(1 + switched) / (trials.sum(axis=0) + 0.5) / (best_rank + _DOUBT)
    chosen = options[claims[options].argmax()]
    leaders = np.where(active[:2], points[:2], rng.random((2, 2, task.dim))).reshape(4, -1)
    leaders[:, coordinates[chosen]] = values[chosen]
    own = points[trials[:, chosen]]
    parents = np.vstack([space.snap(leaders), own[:2]])
    return Underdog(int(coordinates[chosen]), float(values[chosen]), parents, untried=not len(own))
