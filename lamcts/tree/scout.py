"""The search among discrete values: a noisy model ranks the neighbours of a good leaf's samples."""

from dataclasses import replace

import numpy as np

from lamcts.arrays import Array
from lamcts.local.acquisition import log_improvement
from lamcts.local.discrete import climb, first_new
from lamcts.local.features import FeatureSamples
from lamcts.local.local_model import LocalModel
from lamcts.models import Surrogate
from lamcts.models.gp import GaussianProcess
from lamcts.search import Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.partition import Node

_OPENING = 8
_PARENTS = 4
_REGROW_EVERY = 6
_SIZE = 100


class Scout(Strategy):
    def __init__(self, surrogate: Surrogate, tree: Tree | None, task: Task) -> None:
        self._task, self._tree, self._features = task, tree, FeatureSamples(task)
        if isinstance(surrogate, GaussianProcess):
            surrogate = GaussianProcess()
        self._model = LocalModel(surrogate, self._features, tune_every=3)
        self._leaf = Node(np.zeros(0, dtype=np.intp))
        self._steps = 0

    def propose(self) -> Array:
        task, samples, space = self._task, self._task.samples, self._task.space
        rows, best = samples.finished, samples.best()
        if best is None or len(samples) < _OPENING or len(rows) < 3:
            return task.region.sample(1, task.rng)[0]
        origin = space.features(samples.points[best])
        posterior = self._model.around(origin, rows, _SIZE)
        if self._tree and self._steps % _REGROW_EVERY == 0:
            self._leaf = self._tree.leaf(replace(task, samples=self._features), rows)
        self._steps += 1
        level = posterior.predict(self._features.points[self._model.rows] - origin)[0].min()

        def score(points: Array) -> Array:
            mean, std = posterior.predict(space.features(points) - origin)
            return log_improvement(mean, std, level)

        members = np.union1d(self._leaf.rows, [best]) if self._tree else rows
        parents = samples.points[members[np.argsort(samples.losses[members])[:_PARENTS]]]
        candidates = climb(task, score, parents)
        outside = ~self._leaf.contains(space.features(candidates[:40]))
        candidates[:40] = candidates[np.argsort(outside, kind="stable")]
        return first_new(task, candidates)
