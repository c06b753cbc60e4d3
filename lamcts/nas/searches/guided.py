"""The default search for architectures: a model picks candidates, and the tree spreads them."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.checks import check_flag
from lamcts.models.losses import normal_scores, ranks
from lamcts.nas.searches.breeding import Breeder
from lamcts.nas.searches.history import History
from lamcts.nas.searches.model import Beliefs, Kernel
from lamcts.nas.spaces.base import Codes
from lamcts.search import Strategy, Task
from lamcts.tree.partition import Node, grow
from lamcts.tree.selection import select
from lamcts.tree.splitters import Boundary

_RANDOM_START = 5
# These bound the cost of a proposal, however long the run.
_MAX_ROUND, _MAX_TRAINING, _MAX_TUNING, _MAX_PENDING = 100, 1000, 250, 200


@dataclass(frozen=True)
class GuidedSearch:
    """`tree=False` leaves every choice to the model."""

    tree: bool = True

    def __post_init__(self) -> None:
        check_flag("tree", self.tree)

    def start(self, task: Task) -> Strategy:
        return _Rounds(self.tree, task)


def without_tree() -> GuidedSearch:
    return GuidedSearch(tree=False)


class _Rounds(Strategy):
    """Each round fits the model and plans a tenth as many trials as there have been."""

    def __init__(self, tree: bool, task: Task) -> None:
        self.tree, self.task, self.rng = tree, task, task.rng
        self.history = History(task, "lamcts")
        self.space = self.history.space
        sample = self.space.draw(500, self.rng)
        self.kernel = self.untuned = Kernel.untuned(self.space.traits(sample))
        self.tuned_at = 0
        self.shortlist = sample[:0]
        self.plan: deque[Codes] = deque()

    def propose(self) -> Array:
        if not self.plan:
            size = min(max(len(self.task.samples) // 10, 1), _MAX_ROUND)
            if len(self.history.finished) >= _RANDOM_START:
                self.plan.extend(self._round(size))
            if len(self.plan) < size:
                self.plan.extend(self.space.draw(size - len(self.plan), self.rng))
        return self.space.to_points(self.plan.popleft())

    def _round(self, size: int) -> Codes:
        rows = self._training_rows()
        codes, losses = self.history.codes(rows), self.history.losses[rows]
        traits = self.space.traits(codes)
        # Doubt says little at first, when it is everywhere, and pays less once much has been seen.
        daring = min(1, 120 / len(rows)) ** 0.7
        optimism = min(len(rows) / 25, 3 * daring)
        breeder = Breeder(self.history, self._fit(traits, losses), optimism, self.rng)

        whole = Node(np.arange(len(rows)))
        detours = int(self.rng.binomial(size, 0.25 * daring)) if self.tree else 0
        others = np.vstack([self.shortlist, self.space.draw(40, self.rng)])
        self.shortlist = breeder.shortlist(_best(codes, whole), others, size, whole)
        if detours == 0:
            return breeder.choose(self.shortlist, [whole] * size)
        leaf = self._select(self.kernel.embed(traits), ranks(losses))
        nearby = breeder.shortlist(_best(codes, leaf), codes[:0], detours, leaf)
        nodes = [whole] * (size - detours) + [leaf] * detours
        return breeder.choose(np.vstack([self.shortlist, nearby]), nodes)

    def _training_rows(self) -> Rows:
        """From best to worst. Of too many, the best stay, and a random part of the rest."""
        rows = self.rng.permutation(self.history.finished)  # ties fall at random
        rows = rows[np.argsort(self.history.losses[rows], kind="stable")]
        if len(rows) <= _MAX_TRAINING:
            return rows
        half = _MAX_TRAINING // 2
        rest = np.sort(self.rng.choice(len(rows) - half, half, replace=False))
        return np.append(rows[:half], rows[half + rest])

    def _fit(self, traits: Array, losses: Array) -> Beliefs:
        targets, told = normal_scores(losses), len(self.history.finished)
        if told >= 1.5 * self.tuned_at:
            some = self.rng.permutation(len(targets))[:_MAX_TUNING]
            self.kernel = self.kernel.tuned(traits[some], targets[some], self.untuned)
            self.tuned_at = told
        rows = self.task.samples.pending[-_MAX_PENDING:]
        pending = self.space.traits(self.history.codes(rows)) if len(rows) else traits[:0]
        return Beliefs(self.kernel, traits, targets, pending)

    def _select(self, embedded: Array, places: Array) -> Node:
        """A family of architectures that has good members, but has had few trials."""
        root = grow(embedded, places, _Families(), max(20, len(places) // 4), self.rng, max_depth=6)
        return select(root, lambda node: 1 - places[node.rows].min(), 0.3, self.rng)


def _best(codes: Codes, node: Node) -> Codes:
    """The best quarter of a node's architectures, given codes that run from best to worst."""
    return codes[node.rows[: max(20, len(node.rows) // 4)]]


class _Families:
    """Splits by 2-means, into the family of the best architecture and a distant one.

    A split by value would put near copies of the best ones on both sides.
    """

    def split(self, points: Array, losses: Array, rng: np.random.Generator) -> Boundary | None:
        near = points[losses.argmin()]
        squares = ((points - near) ** 2).sum(axis=1)
        if not squares.any():
            return None
        far = rng.choice(points, p=squares / squares.sum())
        for _ in range(4):
            middle, direction = (near + far) / 2, near - far
            good = (points - middle) @ direction > 0
            if good.all() or not good.any():
                return None
            near, far = points[good].mean(axis=0), points[~good].mean(axis=0)
        return lambda others: (others - middle) @ direction > 0
