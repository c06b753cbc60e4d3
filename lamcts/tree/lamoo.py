"""LaMOO (Zhao et al., 2022): the tree is split by dominance and valued by hypervolume.

It needs no gradients and takes any goal, so it also serves one objective among discrete values.
"""

from dataclasses import replace

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.beliefs import Beliefs, Models, surrogate_for
from lamcts.local.blend import BlendedDescents
from lamcts.local.discrete import Score, climb, first_new
from lamcts.local.hypervolume import Front
from lamcts.local.subproblem import MAX_SOLVED, Attitude, Subproblem
from lamcts.local.sweeps import Sweeps
from lamcts.models.losses import ranks
from lamcts.search import Strategy, Task
from lamcts.search.ranking import undominated
from lamcts.space.feasible import sliding
from lamcts.tree.lazy import Tree
from lamcts.tree.partition import Node, grow
from lamcts.tree.selection import ucb

_REGROW_EVERY = 5
_SWEEP_EVERY = 5
_FIRST_SHARE, _LAST_SHARE, _UNTIL = 0.9, 0.1, 0.8
_OPTIMISM = (0.0, 0.5, 1.5)
_BREEDING_REACH, _REFINING_REACH = (0.05, 0.15, 0.4), (0.03, 0.1, 0.3)
_MAX_PARENTS = 40
_MAX_GROWN = 500
_TRAINING = 150


class FrontSearch(Strategy):
    """Breeds candidates from the front of the selected leaf, and takes the one that adds most."""

    def __init__(self, tree: Tree | None, task: Task) -> None:
        self._task, self._tree = task, tree
        surrogate = surrogate_for(task.space, task.noisy)
        self._models = Models(task.space, task.samples, surrogate, tune_every=3)
        self._opening = min(max(task.dim + 2, 8), 20)
        self._design: list[Array] = []
        self._leaf: Node | None = None
        self._steps = 0
        self._smooth = task.objectives > 1 and task.space.continuous
        self._descents, self._sweeps = BlendedDescents(task), Sweeps(task)
        self._owed = 0.0

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        rows = samples.finished[samples.inside[samples.finished]]
        if samples.best() is None or len(rows) < 3 or len(samples) < self._opening:
            self._design = self._design or list(task.region.sample(self._opening, task.rng))
            return self._design.pop()
        if self._smooth and not task.noisy and self._deepens():
            return self._descents.propose()
        self._steps += 1
        parents = samples.points[self._parents(rows)]
        if self._smooth and self._steps % _SWEEP_EVERY == 0:
            return self._sweeps.redrawn(parents[0])
        return self._most_promising(parents)

    def observe(self, row: int) -> None:
        self._descents.observe(row)

    def _deepens(self) -> bool:
        """Early calls go mostly into reaching the true front, and later ones into covering it."""
        spent = len(self._task.samples) / self._task.budget
        self._owed += max(_FIRST_SHARE * (1 - spent / _UNTIL), _LAST_SHARE)
        due = self._owed >= 1
        self._owed -= due
        return due

    def _most_promising(self, parents: Array) -> Array:
        task, samples, rng = self._task, self._task.samples, self._task.rng
        beliefs = self._models.around(parents[0], samples.finished, _TRAINING)
        pending = samples.points[samples.pending]
        front = self._front(beliefs, pending)
        beliefs, optimism = beliefs.expecting(pending), rng.choice(_OPTIMISM)

        def score(points: Array) -> Array:
            chances = beliefs.log_feasibility(points)
            if front is None:
                return chances
            gains = front.gains(beliefs.losses(points, -optimism)[0])
            hopeless = 0.1 * np.minimum(chances + 3, 0)
            return np.where(gains > 0, gains * np.exp(chances), gains) + hopeless

        candidates = self._bred(score, parents)
        if 0 < len(sliding(task.space, candidates[0])) <= MAX_SOLVED:
            radius = rng.choice(_REFINING_REACH) * np.sqrt(task.dim)
            step = Subproblem(task, beliefs, candidates[0], radius)
            refined = step.solve(Attitude(optimism, caution=1), effort=8)
            if score(np.array([candidates[0], refined])).argmax():
                return refined
        return candidates[0] if task.noisy and rng.random() < 0.3 else first_new(task, candidates)

    def _bred(self, score: Score, parents: Array) -> Array:
        """Candidates that the known constraints allow, the highest score first."""
        task = self._task
        reach = task.rng.choice(_BREEDING_REACH)
        # A continuous space does not snap its candidates into the cube.
        candidates = climb(task, lambda points: score(points.clip(0, 1)), parents, reach).clip(0, 1)
        if task.feasible is None:
            return candidates
        allowed = [point for point in candidates[:100] if task.is_new(point)][:10]
        repaired = [task.feasible.repair(point, task.rng) for point in candidates[:3]]
        candidates = task.space.snap(np.array(allowed + repaired))
        return candidates[np.argsort(-score(candidates))]

    def _front(self, beliefs: Beliefs, pending: Array) -> Front | None:
        """None until a sample is feasible. Under noise, the models' losses replace the measured."""
        task, samples = self._task, self._task.samples
        if len(rows := samples.feasible) == 0:
            return None
        losses = samples.objectives[rows]
        if task.noisy:
            modelled = np.isin(rows, beliefs.rows)
            if modelled.any():
                losses[modelled] = beliefs.losses(samples.points[rows[modelled]], 0)[0]
        front = Front(losses[undominated(losses)], losses, task.rng)
        if len(pending):
            front.add(beliefs.losses(pending[-100:], 0)[0])
        return front

    def _parents(self, rows: Rows) -> Rows:
        """The best rows, shuffled: of the selected leaf and of the whole space, in turn."""
        task, samples = self._task, self._task.samples
        rows = rows[np.argsort(samples.losses[rows], kind="stable")[:_MAX_GROWN]]
        if self._tree and (self._leaf is None or self._steps % _REGROW_EVERY == 0):
            self._leaf = self._select(self._tree, rows)
        if self._leaf and self._steps % 2 == 0:
            rows = rows[
                self._leaf.contains(self._models.described(rows)) | (rows == self._leaf.rows[0])
            ]
        best = np.count_nonzero(samples.losses[rows] == samples.losses[rows[0]])
        return task.rng.permutation(rows[: max(best, 4)])[:_MAX_PARENTS]

    def _select(self, tree: Tree, rows: Rows) -> Node:
        """Leaves are scored directly, which spares the hypervolumes of the inner nodes."""
        import moocore

        task, samples = self._task, self._task.samples
        size = max(tree.leaf_size, len(rows) // 4)
        points, places = self._models.described(rows), ranks(samples.losses[rows])
        leaves = list(grow(points, places, tree.splitter, size, task.rng, max_depth=3).leaves())
        feasible = np.isin(rows, samples.feasible)
        if task.objectives == 1 or not feasible.any():
            values = np.array([1 - places[leaf.rows].min() for leaf in leaves])
        else:
            losses = samples.objectives[rows]
            known = losses[feasible]
            scaled = Front(known[undominated(known)], known, task.rng).scaled(losses)
            members = (scaled[leaf.rows[feasible[leaf.rows]]] for leaf in leaves)
            values = np.array([moocore.hypervolume(m, ref=1) if len(m) else 0 for m in members])
        values /= values.max() or 1
        bounds = [
            ucb(v, len(leaf.rows), len(rows), tree.cp)
            for v, leaf in zip(values, leaves, strict=True)
        ]
        leaf = leaves[int(np.argmax(bounds))]
        return replace(leaf, rows=rows[leaf.rows])
