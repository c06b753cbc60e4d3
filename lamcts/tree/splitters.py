"""Latent actions: learned boundaries between the good and the bad samples of a node."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial.distance import cdist

from lamcts.arrays import Array, Mask
from lamcts.checks import check_number

KERNELS = ("rbf", "linear", "poly")


class Boundary(Protocol):
    def __call__(self, points: Array) -> Mask:
        """Which of the points `(n, dim)` are on the good side."""


class Splitter(Protocol):
    def split(self, points: Array, losses: Array, rng: np.random.Generator) -> Boundary | None:
        """A boundary for points `(n, dim)` with finite losses `(n,)`, or None if there is none."""


@dataclass(frozen=True)
class _SvmSplitter:
    kernel: str = "rbf"

    def __post_init__(self) -> None:
        if self.kernel not in KERNELS:
            raise ValueError(f"kernel={self.kernel!r} is unknown: choose from {', '.join(KERNELS)}")

    def label(self, points: Array, losses: Array, rng: np.random.Generator) -> Mask:
        """Which samples are good. Points and losses are standardised."""
        raise NotImplementedError

    def split(self, points: Array, losses: Array, rng: np.random.Generator) -> Boundary | None:
        from sklearn.svm import SVC  # slow to import

        centre, spread = _centre_and_spread(points)
        scaled = (points - centre) / spread
        good = self.label(scaled, _standardised(losses), rng)
        if good.all() or not good.any():
            return None
        svm = SVC(kernel=self.kernel, gamma=1 / points.shape[1], coef0=1, max_iter=100_000)
        svm.set_params(class_weight="balanced", random_state=0).fit(scaled, good)
        return lambda others: svm.decision_function((others - centre) / spread) > 0


@dataclass(frozen=True)
class KMeansSplitter(_SvmSplitter):
    """An SVM learns the two clusters of (point, loss); the one with the lower losses is good."""

    def label(self, points: Array, losses: Array, rng: np.random.Generator) -> Mask:
        from scipy.cluster.vq import kmeans, vq

        # The loss weighs as much as all the inputs, or it would not count in high dimension.
        vectors = np.column_stack([points / np.sqrt(points.shape[1]), losses])
        centres, _ = kmeans(vectors, vectors[[losses.argmin(), losses.argmax()]])
        return vq(vectors, centres)[0] == centres[:, -1].argmin()


@dataclass(frozen=True)
class RegressorSplitter(_SvmSplitter):
    """The good side is where a kernel ridge regression predicts less than its median.

    Attributes:
        svm: Let an SVM learn that side, as published. It searches no better, and merely loading it
            takes as long as a whole search does.
    """

    svm: bool = False

    def label(self, points: Array, losses: Array, rng: np.random.Generator) -> Mask:
        return self._regression(points, losses)(points)

    def split(self, points: Array, losses: Array, rng: np.random.Generator) -> Boundary | None:
        if self.svm:
            return super().split(points, losses, rng)
        centre, spread = _centre_and_spread(points)
        is_good = self._regression((points - centre) / spread, _standardised(losses))
        return lambda others: is_good((others - centre) / spread)

    def _regression(self, points: Array, losses: Array) -> Boundary:
        def similarity(others: Array) -> Array:
            if self.kernel == "rbf":
                return np.exp(-cdist(others, points, "sqeuclidean") / points.shape[1])
            return (1 + others @ points.T / points.shape[1]) ** (2 if self.kernel == "poly" else 1)

        gram = similarity(points)
        weights = np.linalg.solve(gram + 0.3 * np.eye(len(points)), losses)
        # Just under the median, so that rounding cannot move a sample that sits on it.
        level = np.median(gram @ weights) - 1e-9
        return lambda others: similarity(others) @ weights < level


@dataclass(frozen=True)
class LinearSplitter:
    """The half-space in which a ridge regression predicts less than the mean loss, as in LaNAS."""

    ridge: float = 1e-2

    def __post_init__(self) -> None:
        check_number("ridge", self.ridge, least=1e-12)

    def split(self, points: Array, losses: Array, rng: np.random.Generator) -> Boundary | None:
        centre, spread = _centre_and_spread(points)
        left, singular, right = np.linalg.svd((points - centre) / spread, full_matrices=False)
        shrunk = singular / (singular**2 + self.ridge * len(points))
        slope = right.T @ (shrunk * (left.T @ _standardised(losses))) / spread
        return lambda others: (others - centre) @ slope < 0


def _centre_and_spread(points: Array) -> tuple[Array, Array]:
    spread = points.std(axis=0)
    return points.mean(axis=0), np.where(spread > 1e-12, spread, 1.0)


def _standardised(losses: Array) -> Array:
    scaled = losses / (np.abs(losses).max() or 1)  # so that squares neither overflow nor vanish
    return (scaled - scaled.mean()) / (scaled.std() or 1)
