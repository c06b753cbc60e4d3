"""The default search on a BoTorch model."""

from dataclasses import dataclass

import numpy as np

from lamcts.local.trust_region import TrustRegion
from lamcts.models.botorch import BoTorchModel
from lamcts.search import Strategy, Task
from lamcts.tree.lamcts import LaMCTS


@dataclass(frozen=True)
class BoTorchLaMCTS(BoTorchModel):
    """`LaMCTS` with this model, `SingleTaskGP` by default, in place of the built-in GP."""

    def start(self, task: Task) -> Strategy:
        if task.dim:
            self._rehearse(task.dim)
        return LaMCTS(local=TrustRegion(surrogate=self)).start(task)

    def _rehearse(self, dim: int) -> None:
        """A model that cannot be built, fitted or asked must fail before `f` is paid for."""
        points = np.random.default_rng(0).random((8, dim))
        self.fit(points, points.sum(axis=1)).predict(points[:2] / 2)
