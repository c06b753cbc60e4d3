"""A Gaussian process over a whole search, which predicts in the units of the losses."""

from collections.abc import Callable

import numpy as np

from lamcts.arrays import Array, Mask, Rows
from lamcts.models import Posterior
from lamcts.models.gp import GaussianProcess
from lamcts.models.gp.warp import relative_gaps
from lamcts.models.losses import ranks

Warp = Callable[[Array], Array]

_MOST_COLUMNS = 30
_TUNING_ROUNDS = 10


class Fit:
    """A GP on warped losses and on some columns of the features."""

    def __init__(self, features: Array, losses: Array, columns: Rows, warp: Warp) -> None:
        self.columns, self.warp = columns, warp
        self._known, self._losses, self._warped = features[:, columns], losses, warp(losses)
        self._posterior = GaussianProcess().fit(self._known, self._warped)
        for _ in range(_TUNING_ROUNDS - 1):  # a round is short, as searches tune again and again
            self._posterior = GaussianProcess().fit(self._known, self._warped, self._posterior)

    def predict(self, features: Array, hidden: Mask | None = None) -> Array:
        """The losses `(m,)`, if need be from a model retuned without some columns."""
        posterior, asked = self._posterior, features[:, self.columns]
        if hidden is not None and (blind := hidden[self.columns]).any():
            asked = np.where(blind, 0.5, asked)
            known = np.where(blind, 0.5, self._known)
            posterior = GaussianProcess().fit(known, self._warped, posterior)
        return self._as_losses(posterior.predict(asked)[0], posterior)

    def band(self, features: Array) -> Array:
        """`(3, m)`: the predicted losses, between those two standard deviations off.

        A prediction worse than every trial is NaN, since the warp ends there.
        """
        mean, deviation = self._posterior.predict(features[:, self.columns])
        band = self._as_losses(mean + np.outer([-2, 0, 2], deviation), self._posterior)
        beyond = mean > self._posterior.targets.max() + np.ptp(self._posterior.targets) / 50
        band[1, beyond] = np.nan
        return band

    def _as_losses(self, predicted: Array, posterior: Posterior) -> Array:
        """Back from the model's own scale, and within the range observed."""
        return np.interp(predicted, np.sort(posterior.targets), np.sort(self._losses))


def likeliest_columns(features: Array, losses: Array) -> Rows:
    """All columns or, of more than a GP can sort out, those that a forest leans on."""
    width = features.shape[1]
    if width <= _MOST_COLUMNS:
        return np.arange(width)
    from sklearn.ensemble import ExtraTreesRegressor  # slow to import

    forest = ExtraTreesRegressor(40, max_features=min(width, 500), min_samples_leaf=3)
    forest.set_params(random_state=0).fit(features, ranks(losses))
    return np.argsort(-forest.feature_importances_)[: _MOST_COLUMNS // 2]


def _log_gaps(losses: Array) -> Array:
    return np.log1p(relative_gaps(losses))


# A smooth function is best left as it is; outliers and penalties need one of the others.
WARPS = (relative_gaps, _log_gaps, ranks)
