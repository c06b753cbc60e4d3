"""Moves that suit any type of variable, and a search by such moves for a point that scores high."""

from collections.abc import Callable

import numpy as np

from lamcts.arrays import Array
from lamcts.search import Task
from lamcts.space import Space

Score = Callable[[Array], Array]
"""How much each of some snapped points `(n, dim)` is worth evaluating. Higher is better."""

_BROOD = 80
_SURVIVORS = 4
_NARROWING = (1, 0.6, 0.2)
_MAX_CHECKED = 60
_ALTERNATIVES = 8


def mutated(
    space: Space, parents: Array, reach: Array | float, rng: np.random.Generator, moves: float = 2
) -> Array:
    """Snapped copies of `parents` `(n, dim)`, each with about `moves` active coordinates moved.

    A number moves by about `reach`, but at least to its next level. A choice takes another option.
    """
    active = space.active(parents)
    lots = np.where(active, rng.random(parents.shape), 2)
    chance = rng.exponential(moves - 1, (len(parents), 1)) / active.sum(axis=1, keepdims=True)
    moved = (lots < chance) | (lots == lots.min(axis=1, keepdims=True))
    # What a changed condition brings to life starts anywhere.
    sliding = (moved | ~active) & ~space.unordered
    slid = space.snap(parents + sliding * reach * rng.standard_normal(parents.shape))
    return space.neighbours(slid, rng, moved & (slid == parents))


def climb(
    task: Task, score: Score, parents: Array, reach: Array | float = 0.2, moves: float = 2
) -> Array:
    """Candidates bred from `parents` `(n, dim)` over a few generations, the highest score first."""
    space, rng = task.space, task.rng
    candidates, scores = np.empty((0, space.dim)), np.empty(0)
    for narrowing in _NARROWING:
        brood = mutated(
            space, np.resize(parents, (_BROOD, space.dim)), narrowing * reach, rng, moves
        )
        candidates, scores = np.vstack([candidates, brood]), np.append(scores, score(brood))
        distinct = np.unique(candidates @ rng.random(space.dim), return_index=True)[1]
        order = distinct[np.argsort(-scores[distinct])]
        candidates, scores = candidates[order], scores[order]
        parents = candidates[:_SURVIVORS]
    return candidates


def leaps(space: Space, point: Array, slopes: Array, rng: np.random.Generator) -> Array:
    """Copies of `point` with ever more of its discrete coordinates moved, the most rewarding first.

    `slopes` is the gradient of a cost by the space's features. Mutation alone would take hundreds
    of generations to improve hundreds of choices.
    """
    copies = np.tile(point, (_ALTERNATIVES, 1))
    others = space.neighbours(copies, rng, np.ones(copies.shape, dtype=bool))
    changes = (space.features(others) - space.features(point)) * slopes
    costs = np.array([np.bincount(space.feature_coordinates, change) for change in changes])
    target, costs = others[costs.argmin(axis=0), np.arange(space.dim)], costs.min(axis=0)
    counts = np.geomspace(1, max((costs < 0).sum(), 1), _ALTERNATIVES)
    return space.snap(np.where(costs.argsort().argsort() < counts[:, None], target, point))


def first_new(task: Task, candidates: Array) -> Array:
    """The first that has not been asked for. Failing that, the study moves the very first."""
    return next(filter(task.is_new, candidates[:_MAX_CHECKED]), candidates[0])
