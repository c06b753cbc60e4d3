"""A descent that sees through ripples, at a cost that is linear in the dimension.

Each round evaluates a centre and a regular simplex around it, in k of the directions. The corners
share one distance, so their differences give the slopes, and their mean rise gives the curvature.
The centre then takes a Newton step, whether or not that improves on it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.fft import idct

from lamcts.arrays import Array
from lamcts.models.losses import fill_failures
from lamcts.search import Strategy, Task

_FEWEST_DIRECTIONS, _MOST_DIRECTIONS = 6, 100
_WIDTH = 0.8  # of the simplex, as a share of the distance to the minimum
_FURTHEST = 1.5  # that distance as far as a step goes by it, in radii
_FASTEST_CHANGE = 4  # of the radius, in `dim` evaluations
_WIDEST_REACH = 0.35
_PROGRESS = 1.4


@dataclass
class _Round:
    """`corners` `(k + 1, k)` are unit vectors in the orthonormal `axes` `(k, dim)`."""

    centre: Array
    radius: float
    axes: Array
    corners: Array
    slope_before: float  # along the first axis, before the step that it follows
    rows: list[int]  # the centre's first
    missing: int


class SimplexDescent(Strategy):
    """Starts at the row `start`, `reach` wide in each coordinate.

    Ripples look like steep slopes, and so keep it wide. It is finished once it neither narrows nor
    sinks. With more `patience` it narrows more slowly, and so averages over more of them.
    """

    def __init__(self, task: Task, start: int, reach: float, patience: float = 1) -> None:
        self._task, self._patience = task, patience
        self._centre, self._centre_row = task.samples.points[start].astype(float), [start]
        self.reach, self._widest = reach, min(2 * reach, _WIDEST_REACH)
        count = max(min(task.dim // 5, task.budget // 20, _MOST_DIRECTIONS), _FEWEST_DIRECTIONS)
        self._directions = directions(task.dim, count, task.rng)
        self._points: Iterator[Array] = iter(())
        self._rounds: dict[int, _Round] = {}
        self._step = np.zeros(task.dim)
        self._slope = self._curvature = 0.0
        self._trust = 0.7  # the share of the slopes that is not noise
        self._narrowest, self._lowest, self._stalled = reach, math.inf, 0

    def propose(self) -> Array:
        if (point := next(self._points, None)) is None:
            self._points = self._next_round()
            point = next(self._points)
        return point

    def observe(self, row: int) -> None:
        round = self._rounds.pop(row)
        round.missing -= 1
        if round.missing == 0:
            self._learn(round)

    def _next_round(self) -> Iterator[Array]:
        axes, radius = next(self._directions), self.reach * math.sqrt(self._task.dim)
        if self._step.any():  # the slope along the last step tells whether it went too far
            last = self._step / np.linalg.norm(self._step)
            axes = np.vstack([last, np.linalg.qr(np.vstack([last, axes]).T)[0].T[1:]])
        corners = idct(np.eye(len(axes) + 1), norm="ortho")[1:].T * math.sqrt(1 + 1 / len(axes))
        offsets = [*([] if self._centre_row else [0]), *radius * corners @ axes]
        rows = list(self._centre_row)
        round = _Round(self._centre, radius, axes, corners, self._slope, rows, len(offsets))
        for offset in offsets:
            rows.append(len(self._task.samples))
            self._rounds[rows[-1]] = round
            if round.centre is self._centre:  # rounds that overlap share it
                self._centre_row = rows[:1]
            yield round.centre + offset

    def _learn(self, round: _Round) -> None:
        samples, k = self._task.samples, len(round.axes)
        losses, points = fill_failures(samples.losses[round.rows]), samples.points[round.rows]
        rises = losses[1:] - losses[0]
        squares = ((points[1:] - points[0]) ** 2).sum(axis=1)  # unequal where a wall is in the way
        spread = math.hypot(*rises - rises.mean()) / math.sqrt(k + 1)
        curvature = max(2 * rises.mean(), spread) / squares.mean()
        if not 0 < curvature < math.inf:
            self.finished = True
            return
        slopes = (rises - curvature / 2 * squares) @ round.corners / (round.radius * (1 + 1 / k))
        if round.slope_before:
            overshoot = min(max(slopes[0] / round.slope_before, -1), 1)
            self._trust = min(max(self._trust * math.exp(-overshoot / 2), 0.02), 2)
        self._curvature = math.sqrt(curvature) * math.sqrt(self._curvature or curvature)
        self._slope = math.hypot(*slopes)
        self._move(round, slopes)
        self._resize(k)
        self._judge(k, losses[1:].mean(), spread)

    def _move(self, round: _Round, slopes: Array) -> None:
        """Only along the round's axes, since other rounds may have moved the centre meanwhile."""
        longest = _FURTHEST * round.radius * math.sqrt(len(slopes) / self._task.dim)
        step = slopes / max(self._curvature / self._trust, self._slope / longest)
        wanted = self._centre + (round.axes @ (round.centre - self._centre) - step) @ round.axes
        margin = 1.5 * self.reach  # beyond a wall, a coordinate that presses on it adds no noise
        centre = np.clip(wanted, -margin, 1 + margin)
        self._centre, self._centre_row, self._step = centre, [], centre - self._centre

    def _resize(self, k: int) -> None:
        distance = math.sqrt(min(self._trust, 1) / k) * self._slope / self._curvature
        rate = _FASTEST_CHANGE ** (k / self._task.dim / self._patience)
        self.reach = min(max(_WIDTH * distance, self.reach / rate), self.reach * rate, self._widest)

    def _judge(self, k: int, level: float, spread: float) -> None:
        self._stalled += k
        if self.reach < self._narrowest / _PROGRESS:
            self._narrowest, self._stalled = self.reach, 0
        if level < self._lowest - spread:
            self._lowest, self._stalled = level, 0
        tired = self._stalled > 2 * (self._task.dim + 3) * self._patience
        self.finished = tired or self.reach < 1e-9


def directions(dim: int, count: int, rng: np.random.Generator) -> Iterator[Array]:
    """About `count` dense, orthonormal rows at a time, from one whole basis after another."""
    while True:
        signs = rng.choice([-1.0, 1.0], dim)
        for chosen in np.array_split(rng.permutation(dim), max(dim // count, 1)):
            yield signs * idct(1.0 * (chosen[:, None] == np.arange(dim)), norm="ortho")
