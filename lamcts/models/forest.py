"""A random forest, whose uncertainty is the disagreement between its trees."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from lamcts.arrays import Array
from lamcts.checks import check_count
from lamcts.models.gp.warp import relative_gaps
from lamcts.models.surrogate import Posterior

_LEAST_STD = 1e-6


class ForestPosterior:
    def __init__(self, points: Array, targets: Array, size: int) -> None:
        self.points, self.targets = points, targets
        inputs = _as_inputs(points)
        state = np.random.RandomState(len(points))  # other trees each step, but the same each run
        # Random thresholds make the trees disagree between samples, where best splits would not.
        # Checking the settings and the data would take longer than growing the trees.
        with config_context(skip_parameter_validation=True):
            self._trees = [
                ExtraTreeRegressor(max_features=5 / 6, random_state=state).fit(
                    inputs, targets, check_input=False
                )
                for _ in range(size)
            ]

    @property
    def lengthscales(self) -> Array:
        """Short for the inputs whose splits explain most."""
        shares = np.mean([tree.feature_importances_ for tree in self._trees], axis=0)
        return 0.3 / np.sqrt(shares + 0.1 / len(shares))

    def predict(self, points: Array) -> tuple[Array, Array]:
        inputs = _as_inputs(points)
        votes = np.array([tree.predict(inputs, check_input=False) for tree in self._trees])
        return votes.mean(axis=0), np.maximum(votes.std(axis=0), _LEAST_STD)

    def expecting(self, points: Array) -> "ForestPosterior":
        targets = np.concatenate([self.targets, self.predict(points)[0]])
        return ForestPosterior(np.vstack([self.points, points]), targets, len(self._trees))


@dataclass(frozen=True)
class RandomForest:
    """Extremely randomised trees (Geurts et al., 2006) on the logarithm of the loss, as in SMAC."""

    trees: int = 16

    def __post_init__(self) -> None:
        check_count("trees", self.trees, least=2)

    def fit(
        self, points: Array, losses: Array, previous: Posterior | None = None, tune: bool = True
    ) -> ForestPosterior:
        gaps = relative_gaps(losses)
        typical = np.quantile(gaps[gaps > 0], 0.25, method="lower") if gaps.any() else 1
        return ForestPosterior(points, np.log1p(gaps / typical), self.trees)


def _as_inputs(points: Array) -> np.ndarray:
    return np.ascontiguousarray(points, dtype=np.float32)
