"""Bayesian optimization: one model of the whole space, and log expected improvement."""

from dataclasses import dataclass, field, replace

import numpy as np

from lamcts.arrays import Array
from lamcts.local.acquisition import log_improvement, refine
from lamcts.local.opening import Opening
from lamcts.local.running_model import MAX_TRAINING_SAMPLES, RunningModel
from lamcts.models import Posterior, Surrogate
from lamcts.models.gp import GaussianProcess
from lamcts.search import Strategy, Task

_SPREAD_CANDIDATES = 200
_FEASIBLE_CANDIDATES = 10  # each may cost a projection onto the known constraints
_NEIGHBOURS = 60
_NEIGHBOUR_SCALES = (0.3, 0.1, 0.02)


@dataclass(frozen=True)
class BayesianOptimization:
    """Evaluates the point of the region that has the highest expected improvement.

    It models every result, so nothing is lost when it is started again. It therefore counts as
    finished after each step, which lets a tree choose a new region for the next one.
    """

    surrogate: Surrogate = field(default_factory=GaussianProcess)

    def start(self, task: Task) -> Strategy:
        return _Loop(self.surrogate, task)


class _Loop(Strategy):
    def __init__(self, surrogate: Surrogate, task: Task) -> None:
        self._task = task
        self._opening = Opening(replace(task, known=tuple(range(len(task.samples)))))
        self._model = RunningModel(surrogate, task.samples)

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        best = samples.best()
        if best is None or not self._opening.over or len(samples.finished) < 3:
            return self._opening.propose()
        self.finished = True
        posterior = self._model.given(samples.finished)
        incumbent = float(posterior.targets.min())
        if len(samples.pending):
            pending = samples.points[samples.pending[-MAX_TRAINING_SAMPLES:]]
            # A pending point that promises to be the best must not promise that again.
            incumbent = min(incumbent, float(posterior.predict(pending)[0].min()))
            posterior = posterior.expecting(pending)
        ranked = self._ranked_candidates(posterior, incumbent, samples.points[best])
        peak = refine(posterior, incumbent, ranked[0], np.zeros(task.dim), np.ones(task.dim))
        refined = self._allowed(np.clip(peak, 0, 1)[None])
        if len(refined):  # rounding to the space can undo the climb, so the two compete
            pair = np.vstack([refined, ranked[:1]])
            order = np.argsort(-log_improvement(*posterior.predict(pair), incumbent))
            ranked = np.vstack([pair[order], ranked[1:]])
        return next(filter(task.is_new, ranked), ranked[0])

    def _ranked_candidates(self, posterior: Posterior, incumbent: float, best: Array) -> Array:
        """Points of the region, most promising first: a spread, then ever closer neighbours.

        This needs no gradient, so it also climbs the steps of a forest.
        """
        task = self._task
        count = _FEASIBLE_CANDIDATES if task.feasible else _SPREAD_CANDIDATES
        candidates = task.region.sample(count, task.rng)
        scores = log_improvement(*posterior.predict(candidates), incumbent)
        for scale in _NEIGHBOUR_SCALES:
            parents = np.vstack([best, candidates[np.argsort(-scores)[:2]]])
            near = self._allowed(self._mutated(parents, scale))
            if len(near):
                candidates = np.vstack([candidates, near])
                scores = np.append(scores, log_improvement(*posterior.predict(near), incumbent))
        return candidates[np.argsort(-scores)]

    def _mutated(self, parents: Array, scale: float) -> Array:
        """Copies of `parents`, each with about three coordinates moved."""
        rng = self._task.rng
        copies = parents[np.arange(_NEIGHBOURS) % len(parents)]
        lots = rng.random(copies.shape)
        moved = (lots < 3 / self._task.dim) | (lots == lots.min(axis=1, keepdims=True))
        return np.clip(copies + moved * rng.normal(0, scale, copies.shape), 0, 1)

    def _allowed(self, points: Array) -> Array:
        points = self._task.space.snap(points)
        return points[self._task.region.contains(points)]
