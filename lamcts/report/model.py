"""A model of a finished search, judged on trials that it has not seen."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr
from threadpoolctl import threadpool_limits

from lamcts.arrays import Array, Mask, Rows
from lamcts.models.losses import ranks
from lamcts.report.fit import WARPS, Fit, Warp, likeliest_columns
from lamcts.report.history import History

FEWEST_TRIALS = 15
DOUBT = 0.01
_LEAST_SHARE = 0.01
_RESOLUTION, _MOST_CONVERGED = 1e-4, 10
_FOLDS = 5
_SHUFFLES = 3
_NEGLIGIBLE = 0.006  # an error in rank, which is in (0, 1)
_NO_PATTERN = (
    "No pattern shows: a model of these trials cannot be shown to predict held-out ones better "
    "than chance. The function may be too noisy or too rugged for so few trials."
)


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


@dataclass(frozen=True)
class Model:
    """What the successful trials show.

    Attributes:
        rows: The trials that it rests on, as indices into the history.
        skill: The part of the variance of held-out ranks that it predicts.
        fit: None unless it predicts better than chance.
        effects: From the largest share down; empty without a fit.
        obstacle: Why there is no fit, in words.
    """

    rows: Rows
    skill: float = 0.0
    fit: Fit | None = None
    effects: tuple[Effect, ...] = ()
    obstacle: str = ""


@functools.lru_cache(maxsize=1)
def model_of(history: History) -> Model:
    rows = history.spread(np.isfinite(history.losses))
    if len(history.inputs) == 0:
        obstacle = "This space has no inputs that can be varied one at a time."
    elif len(rows) < FEWEST_TRIALS:
        obstacle = (
            f"Telling which inputs matter takes {FEWEST_TRIALS} successful trials that lie apart, "
            f"and this run has {len(rows)}."
        )
    elif len(set(history.losses[rows])) == 1:
        obstacle = "The successful trials that lie apart all have the same value."
    else:
        try:
            with threadpool_limits(1):
                return _learn(history, rows)
        except np.linalg.LinAlgError as error:
            obstacle = f"No model could be fitted to these trials: {error}."
    return Model(rows, obstacle=obstacle)


def _learn(history: History, rows: Rows) -> Model:
    # Converged trials come late, and so would seem to be the work of any idle input that drifts.
    floor = near_best(history.losses[rows], _RESOLUTION)
    rows = np.delete(rows, np.flatnonzero(history.losses[rows] < floor)[_MOST_CONVERGED:])
    features = history.space.features(history.points[rows])
    losses = np.maximum(history.losses[rows], floor)
    dealt = np.random.default_rng(0).permutation(len(rows)) % _FOLDS
    masks = [dealt == fold for fold in range(_FOLDS)]
    folds = [(mask, likeliest_columns(features[~mask], losses[~mask])) for mask in masks]
    checks = [_CrossValidation(features, losses, folds, warp) for warp in WARPS]
    check = max(checks, key=_CrossValidation.skill)
    if check.doubt() * len(checks) >= DOUBT:
        return Model(rows, obstacle=_NO_PATTERN)
    fit = Fit(features, losses, likeliest_columns(features, losses), check.warp)
    return Model(rows, check.skill(), fit, check.effects(history.space.feature_coordinates))


def near_best(losses: Array, share: float) -> float:
    """The loss that lacks this share of the best one's gain over a typical early trial."""
    best, early = losses.min(), np.quantile(losses[:FEWEST_TRIALS], 0.5, method="lower")
    return float(best + share * (early - best))


def leading(history: History, most: int) -> list[int]:
    """The inputs that exist at the best point and matter most, in the declared order."""
    inputs = history.inputs[history.present()[history.inputs]].tolist()
    if len(inputs) > most:
        shares = {effect.input: effect.share for effect in model_of(history).effects}
        inputs.sort(key=lambda input: -shares.get(input, 0))
    return sorted(inputs[:most])


class _CrossValidation:
    """Each trial is predicted by a model that was screened, tuned and fitted without it."""

    def __init__(
        self, features: Array, losses: Array, folds: list[tuple[Mask, Rows]], warp: Warp
    ) -> None:
        self.features, self.losses, self.ranks, self.warp = features, losses, ranks(losses), warp
        self.rng = np.random.default_rng(0)
        self.fits = [
            (out, Fit(features[~out], losses[~out], columns, warp)) for out, columns in folds
        ]
        self.errors = self._errors(features)

    def skill(self) -> float:
        return float(1 - self.errors.mean() / self.ranks.var())

    def doubt(self) -> float:
        """The p-value that guessing the middle rank would do as well."""
        return _doubt((self.ranks - 0.5) ** 2 - self.errors)

    def effects(self, owners: Rows) -> tuple[Effect, ...]:
        """`owners` gives the input behind each column."""
        dim = int(owners.max()) + 1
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
                ratios = (np.sqrt(blind) + _NEGLIGIBLE) / (np.sqrt(self.errors) + _NEGLIGIBLE)
                doubt = min(dim * _doubt(np.log(ratios)), 1.0)
            effects.append(Effect(input, float(shares[input]), doubt))
        return tuple(effects)

    def _harm(self, columns: Mask) -> float:
        shuffled, errors = self.features.copy(), []
        for _ in range(_SHUFFLES):
            shuffled[:, columns] = self.rng.permutation(self.features[:, columns])
            errors.append(self._errors(shuffled))
        return max(float(np.mean(errors) - self.errors.mean()), 0.0)

    def _errors(self, features: Array, hidden: Mask | None = None) -> Array:
        """`(n,)`: the squared errors in rank, on which no outlier can outweigh the rest."""
        predicted = np.empty(len(features))
        for fold, fit in self.fits:
            predicted[fold] = fit.predict(features[fold], hidden)
        return (np.interp(predicted, np.sort(self.losses), np.sort(self.ranks)) - self.ranks) ** 2


def _doubt(gains: Array) -> float:
    """The one-sided p-value of Student's test that the mean gain is zero."""
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return float(stdtr(len(gains) - 1, -gains.mean() / error)) if error > 0 else 1.0
