"""The search among discrete values: a model ranks the neighbours of a good leaf's best samples."""

from dataclasses import replace

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.acquisition import log_improvement
from lamcts.local.discrete import climb, first_new
from lamcts.local.features import FeatureSamples
from lamcts.local.local_model import LocalModel
from lamcts.models import Surrogate
from lamcts.portfolio.survey import Survey
from lamcts.search import Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.partition import Node

_OPENING = 8
_PARENTS = 4
_FINALISTS = 40
_REGROW_EVERY = 8
_TRAINING_SAMPLES = 100
_MEMORY = 400
_APART = 0.02


class Scout(Strategy):
    """Takes the highest expected improvement within a few moves of the best samples.

    It reads everything from the task's samples, so added results serve it as well as its own.
    """

    def __init__(self, surrogate: Surrogate, tree: Tree | None, task: Task) -> None:
        self._task, self._tree, self._features = task, tree, FeatureSamples(task)
        self._model = LocalModel(surrogate, self._features, tune_every=3)
        self._survey = Survey(self._features)
        self._leaf = Node(np.zeros(0, dtype=np.intp))
        self._own: list[int] = []

    def propose(self) -> Array:
        task, samples, space = self._task, self._task.samples, self._task.space
        best = samples.best()
        if best is None or len(samples) < _OPENING or len(samples.finished) < 3:
            return task.region.sample(1, task.rng)[0]
        self._features.catch_up()
        rows, origin = self._rows(best), self._features.points[best]
        posterior = self._model.around(origin, rows, _TRAINING_SAMPLES)
        # Pending points count, or one that promises to be the best would promise that again.
        tried = np.append(self._model.rows, samples.pending)
        level = posterior.predict(self._features.points[tried] - origin)[0].min()

        def score(points: Array) -> Array:
            return log_improvement(*posterior.predict(space.features(points) - origin), level)

        if self._tree:
            if len(self._own) % _REGROW_EVERY == 0:
                self._leaf = self._tree.leaf(replace(task, samples=self._features), rows)
            rows = np.union1d(self._leaf.rows, [best])
        self._own.append(len(samples))
        parents = samples.points[rows[np.argsort(samples.losses[rows])[:_PARENTS]]]
        candidates = climb(task, score, space.snap(parents))
        outside = ~self._leaf.contains(space.features(candidates[:_FINALISTS]))
        candidates[: len(outside)] = candidates[np.argsort(outside, kind="stable")]
        return first_new(task, candidates)

    def _rows(self, best: int) -> Rows:
        """The best and the latest finished rows, without the heaps that polishing leaves."""
        losses = self._task.samples.losses
        rows = np.union1d(self._survey.spaced(_APART), [best, *self._own])
        rows = np.intersect1d(rows, self._task.samples.finished)
        return np.union1d(rows[np.argsort(losses[rows])[: _MEMORY // 2]], rows[-_MEMORY // 2 :])
