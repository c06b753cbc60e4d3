"""What a search needs from a model."""

from typing import Protocol, runtime_checkable

import numpy as np

from lamcts.arrays import Array


class Posterior(Protocol):
    """Beliefs about the loss, on a scale of the model's own that keeps the order of losses."""

    @property
    def targets(self) -> Array:
        """The training losses `(n,)` on that scale."""

    @property
    def lengthscales(self) -> Array:
        """`(dim,)`: how far each input must move to change the loss."""

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The mean and the standard deviation, each `(m,)`, at points `(m, dim)`."""

    def expecting(self, points: Array) -> "Posterior":
        """These beliefs once `points`, which are pending, have turned out as predicted."""


@runtime_checkable
class SmoothPosterior(Posterior, Protocol):
    """A Gaussian process, which also has gradients and joint draws."""

    def slopes(self, point: Array) -> tuple[float, float, Array, Array]:
        """At one point: the mean, the standard deviation, and the gradient `(dim,)` of each."""

    def draw(self, points: Array, rng: np.random.Generator) -> Array:
        """One joint sample `(m,)` of the loss at points `(m, dim)`."""


class Surrogate(Protocol):
    """Frozen settings of a model."""

    def fit(
        self, points: Array, losses: Array, previous: Posterior | None = None, tune: bool = True
    ) -> Posterior:
        """Condition on points `(n, dim)` and finite losses `(n,)`.

        Hyperparameters start from those of `previous`, and stay there unless `tune` is true.
        Raises `numpy.linalg.LinAlgError` on a numerical failure.
        """
