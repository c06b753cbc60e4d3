"""The search among discrete values: a model ranks the neighbours of the best samples."""

from dataclasses import replace

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.acquisition import log_improvement
from lamcts.local.discrete import Score, climb, first_new, leaps
from lamcts.local.features import FeatureSamples
from lamcts.local.local_model import LocalModel
from lamcts.local.underdog import underdog
from lamcts.models import Posterior, Surrogate
from lamcts.models.surrogate import SmoothPosterior
from lamcts.portfolio.survey import Survey
from lamcts.search import Strategy, Task
from lamcts.tree.lazy import Tree

_OPENING = 8
_PARENTS = 4
_TRAINING_SAMPLES = 150
_MEMORY = 400
_APART = 0.02
_LEAF_SHARE = 0.25
_LEADERS = 6  # the best rows, which the leaf's model knows wherever the tree put them
_MANY_DISCRETE = 16
_UNDERDOG_SHARE = 0.4
_RETRIES = 5  # over the number of samples, is the share once an underdog has had a trial


class Scout(Strategy):
    """Takes the highest expected improvement within a few moves of the best samples.

    It reads everything from the task's samples, so added results serve it as well as its own.
    """

    def __init__(self, surrogate: Surrogate, tree: Tree | None, task: Task) -> None:
        self._task, self._tree, self._features = task, tree, FeatureSamples(task)
        self._model = LocalModel(surrogate, self._features, tune_every=3)
        self._leaf_model = LocalModel(surrogate, self._features, tune_every=1)
        self._survey = Survey(self._features)
        self._own: list[int] = []

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        best = samples.best()
        if best is None or len(samples) < _OPENING or len(samples.finished) < 3:
            return task.region.sample(1, task.rng)[0]
        self._features.catch_up()
        ranked = self._ranked_rows(best)
        self._own.append(len(samples))
        return first_new(task, self._candidates(ranked))

    def _candidates(self, ranked: Rows) -> Array:
        task, tree = self._task, self._tree
        lot = task.rng.random()
        option = underdog(task, ranked) if lot < _UNDERDOG_SHARE else None
        if option and (option.untried or lot < _RETRIES / len(task.samples)):
            _, score = self._fit(self._model, ranked)
            return climb(task, option.imposed_on(score), option.parents)
        if tree and len(ranked) > tree.leaf_size and task.rng.random() < _LEAF_SHARE:
            return self._in_leaf(tree, ranked)
        return self._near_best(ranked)

    def _near_best(self, ranked: Rows) -> Array:
        task, space = self._task, self._task.space
        posterior, score = self._fit(self._model, ranked)
        parents = space.snap(task.samples.points[ranked[:_PARENTS]])
        if np.count_nonzero(space.levels) >= _MANY_DISCRETE and isinstance(
            posterior, SmoothPosterior
        ):
            slopes = posterior.slopes(np.zeros(len(space.feature_coordinates)))[2]
            parents = np.vstack([parents, leaps(space, parents[0], slopes, task.rng)])
        return climb(task, score, parents)

    def _in_leaf(self, tree: Tree, ranked: Rows) -> Array:
        """A model of the good samples alone resolves differences that the bad ones would dwarf."""
        task = self._task
        leaf = tree.leaf(replace(task, samples=self._features), ranked)
        rows = np.append(ranked[:_LEADERS], np.setdiff1d(leaf.rows, ranked[:_LEADERS]))
        _, score = self._fit(self._leaf_model, rows)
        points = task.space.snap(task.samples.points[rows])
        return climb(task, score, points[:1], np.clip(points.std(axis=0), _APART, 0.2))

    def _fit(self, model: LocalModel, rows: Rows) -> tuple[Posterior, Score]:
        """A posterior over steps from the first of `rows`, and its log expected improvement."""
        features = self._features
        origin = features.points[rows[0]]
        posterior = model.around(origin, rows, max(_TRAINING_SAMPLES, 2 * self._task.dim))
        # Pending points count, or one that promises to be the best would promise that again.
        tried = np.append(model.rows, features.pending)
        level = posterior.predict(features.points[tried] - origin)[0].min()

        def score(points: Array) -> Array:
            return log_improvement(*posterior.predict(features.of(points) - origin), level)

        return posterior, score

    def _ranked_rows(self, best: int) -> Rows:
        """The best and the latest finished rows, best first, without the heaps of polishing."""
        samples = self._task.samples
        rows = np.union1d(self._survey.spaced(_APART), self._own).astype(np.intp)
        rows = np.setdiff1d(np.intersect1d(rows, samples.finished), [best])
        order = np.argsort(samples.losses[rows], kind="stable")
        kept = (np.arange(len(rows)) < _MEMORY // 2) | (order >= len(rows) - _MEMORY // 2)
        return np.append(best, rows[order[kept]])
