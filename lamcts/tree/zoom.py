"""Coarse-to-fine search: the tree says where and how widely to look, and ripples count as noise."""

import math

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.ellipsoid import Ellipsoid
from lamcts.local.local_model import LocalModel
from lamcts.models.gp import GaussianProcess
from lamcts.portfolio.survey import Survey
from lamcts.search import Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.partition import Node

_FIRST_REACH = 0.12
_LEAF_SHARE = 0.8
_HALVING = 2
_REGROW_EVERY = 5
_CENTRE_EVERY = 4
_THINNING = 0.3
_PERSIST = 1.5
_WIDEN = 5


class Zoom(Strategy):
    """Samples a shell around the minimum of a noisy model, as wide as the selected leaf.

    Only well-spaced samples count, so the model sees the trend and not the dips that descents have
    found. As the good leaf contracts the shell follows, and finer samples begin to count.
    """

    def __init__(self, task: Task, survey: Survey, tree: Tree) -> None:
        self._task, self._survey, self._tree = task, survey, tree
        surrogate = GaussianProcess(trend=True)
        self._model = LocalModel(surrogate, task.samples, tune_every=4)
        self._centre: Array | None = None
        self._leaf = Node(np.zeros(0, dtype=np.intp))
        self._record = math.inf
        self._patience = 1.0
        self._steps = self._ends = 0
        self.radius = _FIRST_REACH * math.sqrt(task.dim)
        self.visited: list[int] = []

    def resume(self) -> None:
        """Begin a visit, which lasts as long as its samples keep improving."""
        self.finished, self.visited = False, []
        self._ends = self._steps + int((3 * self._task.dim + 5) * self._patience)

    def widen(self) -> None:
        """Start again from higher up, with larger leaves and a slower descent."""
        widest = 1.3 * _FIRST_REACH * math.sqrt(self._task.dim)
        self.radius = min(max(_WIDEN * self.radius, math.sqrt(self.radius * widest)), widest)
        self._patience = min(1.5 * self._patience, 10)
        self._record = math.inf

    @property
    def reach(self) -> float:
        return self.radius / math.sqrt(self._task.dim)

    @property
    def has_trend(self) -> bool:
        """Without one, the good leaf stays scattered over the space, and the shell grows."""
        return self.reach <= 1.25 * _FIRST_REACH

    @property
    def is_too_late(self) -> bool:
        """Whether the rest of the budget is needed for a last descent."""
        return 0 <= self._task.budget - len(self._task.samples) <= 3 * self._task.dim

    @property
    def rows(self) -> Rows:
        """The finished samples that count at the present scale."""
        own = np.array(self.visited, dtype=np.intp)
        return np.union1d(self._survey.spaced(_THINNING * self.radius), own)

    def propose(self) -> Array:
        task, samples, rows = self._task, self._task.samples, self.rows
        self._steps += 1
        self.finished = self._steps >= self._ends or self.is_too_late
        if samples.best(rows) is None or len(rows) < 3:
            return task.region.sample(1, task.rng)[0]
        if self._centre is None or self._steps % _REGROW_EVERY == 1:
            self._leaf = self._tree.leaf(task, rows, self._patience)
        origin = samples.points[samples.best(rows)] if self._centre is None else self._centre
        posterior = self._model.around(origin, rows, 10 * (task.dim + 2) * self._patience)
        metric = self._model.metric
        shift = Ellipsoid(origin, 0.3 * self.radius, metric).lowest(posterior, task.rng, effort=4)
        centre = self._centre = origin + shift
        self._follow_leaf(metric.lengths(samples.points[self._leaf.rows] - centre))
        if self._steps % _CENTRE_EVERY == 0:
            others = np.append(rows, samples.pending)
            if metric.lengths(samples.points[others] - centre).min() > 0.15 * self.radius:
                return centre
        directions = task.rng.standard_normal((20, task.dim))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        shell = centre + Ellipsoid(centre, self.radius, metric).steps(directions)
        mean, std = posterior.predict(shell - origin)
        return shell[np.lexsort([mean - 2 * std, ~self._leaf.contains(shell)])[0]]

    def observe(self, row: int) -> None:
        self.visited.append(row)
        task = self._task
        # Among smooth basins, records short of the best are just the way back to a known one.
        if task.samples.losses[row] < self._record and (
            self._survey.rugged or row == task.samples.best()
        ):
            self._record = task.samples.losses[row]
            self._ends = max(self._ends, self._steps + int(_PERSIST * (task.dim + 5)))
            self.finished &= self.is_too_late

    def _follow_leaf(self, distances: Array) -> None:
        rate = 2 ** (1 / (_HALVING * self._task.dim * self._patience))
        wanted = max(_LEAF_SHARE * float(np.median(distances)), 1e-6)
        self.radius = min(max(wanted, self.radius / rate), self.radius * rate)
