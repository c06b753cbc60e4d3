"""Finding the architectures that a model likes best, in a space too large to list."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from lamcts.arrays import Array
from lamcts.nas.searches.history import History
from lamcts.nas.searches.model import Beliefs
from lamcts.nas.spaces.base import Codes
from lamcts.tree.partition import Node

_GENERATIONS = 4
_OUTSIDE = 1e3  # added to a bound, this puts a candidate behind all those inside the region


@dataclass
class Breeder:
    """Evolves untried candidates towards a low bound: the mean less `optimism` deviations."""

    history: History
    beliefs: Beliefs
    optimism: float
    rng: np.random.Generator
    met: set[Hashable] = field(default_factory=set)

    def shortlist(self, parents: Codes, others: Codes, wanted: int, node: Node) -> Codes:
        """Several times `wanted` candidates: `others`, and the offspring of them and `parents`."""
        space, brood = self.history.space, max(150, 30 * wanted)
        kept, bounds = others[:0], np.empty(0)
        for _ in range(_GENERATIONS):
            offspring = space.variations(self.rng.choice(parents, brood), self.rng)
            new = self.history.untried(np.vstack([others, offspring]), self.met)
            if len(new) == 0:
                break
            embedded = self._embed(new)
            mean, deviation = self.beliefs.predict(embedded)
            scores = mean - self.optimism * deviation + _OUTSIDE * ~node.contains(embedded)
            kept, bounds = np.vstack([kept, new]), np.append(bounds, scores)
            best = np.argsort(bounds)[: max(60, 6 * wanted)]
            kept, bounds = kept[best], bounds[best]
            parents, others = kept[: max(20, 4 * wanted)], others[:0]
        return kept

    def choose(self, candidates: Codes, nodes: list[Node]) -> Codes:
        """One candidate in each node. A choice settles the doubt about those that are like it."""
        if len(candidates) == 0:
            return candidates
        embedded = self._embed(candidates)
        mean, covariance = self.beliefs.joint(embedded)
        outside = {node: _OUTSIDE * ~node.contains(embedded) for node in set(nodes)}
        chosen = []
        for node in nodes[: len(candidates)]:
            variance = np.maximum(covariance.diagonal(), 0)
            best = np.argmin(mean - self.optimism * np.sqrt(variance) + outside[node])
            shared = covariance[best]
            covariance -= np.outer(shared, shared / (variance[best] + self.beliefs.kernel.noise))
            mean[best] = np.inf
            chosen.append(best)
        return candidates[chosen]

    def _embed(self, codes: Codes) -> Array:
        return self.beliefs.kernel.embed(self.history.space.traits(codes))
