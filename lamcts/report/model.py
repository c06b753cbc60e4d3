"""A model of a finished search, judged on trials that it has not seen."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr
from threadpoolctl import threadpool_limits

from lamcts.arrays import Array, Mask, Rows
from lamcts.models import Posterior
from lamcts.models.gp import GaussianProcess
from lamcts.models.losses import ranks
from lamcts.report.history import History

FEWEST_TRIALS = 15
DOUBT = 0.01
_LEAST_SHARE = 0.01
_MOST_COLUMNS = 30
_FOLDS = 5
_SHUFFLES = 3
_TUNING_ROUNDS = 3


@dataclass(frozen=True)
class Effect:
    """What one input does to the value.

    Attributes:
        share: Its part of the error that shuffling each input in turn adds to held-out predictions.
        doubt: The p-value, corrected for the number of inputs, that it does not help to predict.
    """

    input: int
    share: float
    doubt: float

    @property
    def shown(self) -> bool:
        return self.doubt < DOUBT


class Fit:
    """A GP on the ranks of the losses, over the columns that are most likely to matter."""

    def __init__(self, features: Array, losses: Array) -> None:
        self.losses, self.ranks = losses, ranks(losses)
        self.columns = _likeliest_columns(features, self.ranks)
        self._known = features[:, self.columns]
        self._posterior = GaussianProcess().fit(self._known, self.ranks)
        for _ in range(_TUNING_ROUNDS - 1):  # a round is short, as searches tune again and again
            self._posterior = GaussianProcess().fit(self._known, self.ranks, self._posterior)

    def rank(self, features: Array, hidden: Mask | None = None) -> Array:
        """The predicted ranks `(m,)`, if need be from a model retuned without some columns."""
        posterior, asked = self._posterior, features[:, self.columns]
        if hidden is not None and (blind := hidden[self.columns]).any():
            asked = np.where(blind, 0.5, asked)
            known = np.where(blind, 0.5, self._known)
            posterior = GaussianProcess().fit(known, self.ranks, posterior)
        return _translate(posterior.predict(asked)[0], posterior, self.ranks)

    def band(self, features: Array) -> Array:
        """`(3, m)`: the predicted losses, between those two standard deviations off."""
        mean, deviation = self._posterior.predict(features[:, self.columns])
        return _translate(mean + np.outer([-2, 0, 2], deviation), self._posterior, self.losses)


@dataclass(frozen=True)
class Model:
    """What the successful trials show.

    Attributes:
        rows: The trials that it rests on, as indices into the history.
        skill: The part of the variance of held-out ranks that it predicts.
        fit: None unless it predicts better than chance.
        effects: From the largest share down; empty without a fit.
    """

    rows: Rows
    skill: float = 0.0
    fit: Fit | None = None
    effects: tuple[Effect, ...] = ()


@functools.lru_cache(maxsize=1)
def model_of(history: History) -> Model:
    rows = history.spread(np.isfinite(history.losses))
    losses = history.losses[rows]
    if len(history.inputs) == 0 or len(rows) < FEWEST_TRIALS or losses.min() == losses.max():
        return Model(rows)
    features = history.space.features(history.points[rows])
    with threadpool_limits(1):
        check = _CrossValidation(features, losses)
        if check.doubt() >= DOUBT:
            return Model(rows)
        effects = check.effects(history.space.feature_coordinates)
        return Model(rows, check.skill(), Fit(features, losses), effects)


def leading(history: History, most: int) -> list[int]:
    """The inputs that exist at the best point and matter most, in the declared order."""
    inputs = history.inputs[history.present()[history.inputs]].tolist()
    if len(inputs) > most:
        shares = {effect.input: effect.share for effect in model_of(history).effects}
        inputs.sort(key=lambda input: -shares.get(input, 0))
    return sorted(inputs[:most])


class _CrossValidation:
    """Each trial is predicted by a model that was screened, tuned and fitted without it."""

    def __init__(self, features: Array, losses: Array) -> None:
        self.features, self.ranks = features, ranks(losses)
        self.rng = np.random.default_rng(0)
        folds = self.rng.permutation(len(losses)) % _FOLDS == np.arange(_FOLDS)[:, None]
        self.fits = [(fold, Fit(features[~fold], losses[~fold])) for fold in folds]
        self.errors = self._errors(features)

    def skill(self) -> float:
        return float(1 - self.errors.mean() / self.ranks.var())

    def doubt(self) -> float:
        """The p-value that guessing the middle rank would do as well."""
        return _doubt((self.ranks - 0.5) ** 2 - self.errors)

    def effects(self, owners: Rows) -> tuple[Effect, ...]:
        """`owners` gives the input behind each column."""
        dim = owners.max() + 1
        harms = np.zeros(dim)
        for input in np.unique(owners[np.concatenate([fit.columns for _, fit in self.fits])]):
            harms[input] = self._harm(owners == input)
        shares = harms / (harms.sum() or 1)
        effects = []
        for input in np.argsort(-shares, kind="stable").tolist():
            doubt = 1.0
            if shares[input] >= _LEAST_SHARE:
                # A search moves inputs together, so one counts only if no other can stand in.
                blind = self._errors(self.features, hidden=owners == input)
                doubt = min(dim * _doubt(np.sqrt(blind) - np.sqrt(self.errors)), 1.0)
            effects.append(Effect(input, float(shares[input]), doubt))
        return tuple(effects)

    def _harm(self, columns: Mask) -> float:
        shuffled, errors = self.features.copy(), []
        for _ in range(_SHUFFLES):
            shuffled[:, columns] = self.rng.permutation(self.features[:, columns])
            errors.append(self._errors(shuffled))
        return max(float(np.mean(errors) - self.errors.mean()), 0.0)

    def _errors(self, features: Array, hidden: Mask | None = None) -> Array:
        predicted = np.empty(len(features))
        for fold, fit in self.fits:
            predicted[fold] = fit.rank(features[fold], hidden)
        return (predicted - self.ranks) ** 2


def _doubt(gains: Array) -> float:
    """The one-sided p-value of Student's test that the mean gain is zero."""
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return float(stdtr(len(gains) - 1, -gains.mean() / error)) if error > 0 else 1.0


def _likeliest_columns(features: Array, targets: Array) -> Rows:
    width = features.shape[1]
    if width <= _MOST_COLUMNS:
        return np.arange(width)
    from sklearn.ensemble import ExtraTreesRegressor  # slow to import

    forest = ExtraTreesRegressor(40, max_features=min(width, 500), min_samples_leaf=3)
    forest.set_params(random_state=0).fit(features, targets)
    return np.argsort(-forest.feature_importances_)[: _MOST_COLUMNS // 2]


def _translate(predicted: Array, posterior: Posterior, scale: Array) -> Array:
    """From the model's own scale to another with the same order, within the range observed."""
    return np.interp(predicted, np.sort(posterior.targets), np.sort(scale))
