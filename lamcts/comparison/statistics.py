"""Medians and the paired speed-up, each with a 90% interval."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, ndtr, stdtrit

from lamcts.arrays import Array

RISK = 0.1
ENOUGH_RUNS = 5  # with fewer, equal methods win them all more often than RISK allows
_RESAMPLES = 4000
_SLACK = 0.02


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Speedup(Estimate):
    """`within_noise` is true if the interval holds 1, or the pairs are too few to tell."""

    pairs: int
    within_noise: bool

    def __str__(self) -> str:
        return f"{self.value:.2f} [{self.low:.2f}, {self.high:.2f}] ({self.pairs})"


def median(values: ArrayLike) -> Estimate:
    """The interval assumes no distribution. For too few values it is just their range."""
    ordered = np.sort(np.asarray(values, dtype=float))
    n = len(ordered)
    cut = max(int((bdtr(np.arange(n), n, 0.5) <= RISK / 2).sum()) - 1, 0)
    return Estimate(float(np.median(ordered)), float(ordered[cut]), float(ordered[-1 - cut]))


def speedup(ours: Iterable[ArrayLike], theirs: Iterable[ArrayLike]) -> Speedup:
    """How many times fewer evaluations our runs need than theirs, with a bootstrap interval.

    Each side holds one curve for each instance, in the same order. A curve is the lowest regret so
    far: the distance from the best possible value, infinite before the first success.
    Equal curves score 1, the same progress at twice the pace about 2, and the ceiling is 4.5.
    """
    pairs = zip(ours, theirs, strict=True)
    logs = np.array([_log_speedup(np.asarray(a, float), np.asarray(b, float)) for a, b in pairs])
    if len(logs) == 0:
        raise ValueError("there are no curves: pass at least one pair")
    n = len(logs)
    means = np.random.default_rng(0).choice(logs, (_RESAMPLES, n)).mean(axis=1)
    # Plain percentiles are too sure of a few runs, so they are widened (Hesterberg, 2015).
    tail = ndtr(math.sqrt(n / (n - 1)) * stdtrit(n - 1, RISK / 2)) if n > 1 else 0
    low, high = np.quantile(means, [tail, 1 - tail])
    within_noise = bool(low <= 0 <= high or n < ENOUGH_RUNS)
    return Speedup(math.exp(logs.mean()), math.exp(low), math.exp(high), n, within_noise)


def _log_speedup(ours: Array, theirs: Array) -> float:
    if ours.ndim != 1 or ours.shape != theirs.shape or ours.size == 0:
        raise ValueError(f"curves of shapes {ours.shape} and {theirs.shape} are not a pair")
    # A faster side gains twice, by catching up early and by being caught late: hence the half.
    return float(np.log(_catch_up(theirs, ours) / _catch_up(ours, theirs)).mean() / 2)


def _catch_up(follower: Array, pacer: Array) -> Array:
    """The evaluations after which `follower` is about as good as `pacer` is at each quarter.

    Never counts as twice the budget. Less than a tenth counts as a tenth, since that is luck.
    """
    budget = len(pacer)
    marks = pacer[[max(quarter * budget // 4 - 1, 0) for quarter in (1, 2, 3, 4)]]
    needed = [evaluations_to(follower, mark + _SLACK * abs(mark)) for mark in marks]
    return np.clip(needed, budget / 10, 2 * budget)


def evaluations_to(curve: Array, level: float) -> float:
    """How many evaluations a falling curve takes to reach `level`: infinite if it never does."""
    reached = np.flatnonzero(curve <= level)
    return float(reached[0] + 1) if len(reached) else math.inf
