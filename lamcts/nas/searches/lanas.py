"""LaNAS (Wang et al., 2021): linear splits, UCB on means, and uniform draws from a leaf."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.checks import check_count, check_number
from lamcts.models.losses import fill_failures
from lamcts.nas.searches.history import History
from lamcts.nas.spaces.base import Codes
from lamcts.search import Strategy, Task
from lamcts.tree.partition import Node, grow
from lamcts.tree.selection import select
from lamcts.tree.splitters import LinearSplitter

_REMEMBERED = 5000


@dataclass(frozen=True)
class LaNAS:
    """The defaults are those published for NAS-Bench-101.

    Attributes:
        levels: Of the tree, the root included.
        initial: Random architectures to begin with.
        selections: Proposals between one tree and the next.
        cp: The weight of exploration, in standard deviations of the results so far. The
            published 0.1 is in units of accuracy, whose deviation there is about 0.05.
    """

    levels: int = 5
    initial: int = 10
    selections: int = 20
    cp: float = 2.0

    def __post_init__(self) -> None:
        for name in ("levels", "initial", "selections"):
            check_count(name, getattr(self, name))
        check_number("cp", self.cp, least=0)

    def start(self, task: Task) -> Strategy:
        return _LatentActions(self, task)


class _LatentActions(Strategy):
    root: Node
    rows: Rows  # the sample behind each of the tree's own rows
    draws: dict[Node, Iterator[Codes]]

    def __init__(self, settings: LaNAS, task: Task) -> None:
        self.settings, self.task = settings, task
        self.history = History(task, "lanas")
        self.space = self.history.space
        self.selections_left = 0

    def propose(self) -> Array:
        if self.selections_left == 0:
            if len(self.history.finished) < self.settings.initial:
                return self.space.sample(1, self.task.rng)[0]
            self._learn()
        self.selections_left -= 1
        rewards = self._rewards()
        cp, rng = self.settings.cp, self.task.rng
        chosen = select(self.root, lambda node: float(np.nanmean(rewards[node.rows])), cp, rng)
        for leaf in (chosen, *self.draws):
            if (code := next(self.draws[leaf], None)) is not None:
                self.root.add(len(self.rows), leaf)
                self.rows = np.append(self.rows, len(self.task.samples))
                return self.space.to_points(code)
        return self.space.sample(1, rng)[0]

    def _learn(self) -> None:
        self.rows = self.history.finished[-_REMEMBERED:]
        points, losses = self.task.samples.points[self.rows], -self._rewards()
        depth, rng = self.settings.levels - 1, self.task.rng
        self.root = grow(points, losses, LinearSplitter(), 1, rng, depth, _REMEMBERED)
        self.draws = {leaf: self._untried_in(leaf) for leaf in self.root.leaves()}
        self.selections_left = self.settings.selections

    def _rewards(self) -> Array:
        """Standardised, and NaN while pending."""
        rewards = self.history.losses[self.rows]
        told = ~np.isnan(rewards)
        losses = fill_failures(rewards[told])
        losses = losses / (abs(losses).max() or 1)  # so that no square overflows
        rewards[told] = (losses.mean() - losses) / (losses.std() or 1)
        return rewards

    def _untried_in(self, leaf: Node) -> Iterator[Codes]:
        for codes in self.space.survey(self.task.rng):
            inside = codes[leaf.contains(self.space.to_points(codes))]
            yield from self.history.untried(inside[: 2 * self.settings.selections])
