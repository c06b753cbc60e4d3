"""The trials of a study as algorithms see them: unit-cube points and losses to minimise."""

from collections.abc import Sequence

import numpy as np

from lamcts.arrays import Array, Mask, Rows
from lamcts.search.ranking import ranked

# Trials keep their exact `x`. With more inputs than this, the copy here is held at half the size.
_MAX_DOUBLE = 2000


class Samples:
    """One row for each trial, in the order of asking. The study writes and strategies read."""

    def __init__(self, dim: int, objectives: int = 1) -> None:
        self._count = 0
        self._points = np.empty((64, dim), np.float64 if dim <= _MAX_DOUBLE else np.float32)
        self._losses = np.empty(64)
        self._inside = np.empty(64, dtype=bool)
        self._objectives = np.empty((64, objectives))
        self._errors = np.empty((64, objectives))
        self._constraints = np.empty((64, 0))
        self._ranked = True
        self._pending: dict[int, None] = {}
        self._contenders: list[int] | None = []  # the rows that may be best, or None if any may

    def __len__(self) -> int:
        return self._count

    @property
    def points(self) -> Array:
        """`(n, dim)`."""
        return self._points[: self._count]

    @property
    def losses(self) -> Array:
        """`(n,)`: NaN while pending, infinite after a failure.

        With constraints or several objectives these are `ranked`, and change as results come in.
        """
        losses = self._losses[: self._count]
        if not self._ranked:
            rows, self._ranked = np.isfinite(losses), True
            losses[rows] = ranked(self.objectives[rows], self.constraints[rows])
        return losses

    @property
    def objectives(self) -> Array:
        """`(n, objectives)`: the losses as measured; NaN and infinite where `losses` are."""
        return self._objectives[: self._count]

    @property
    def errors(self) -> Array:
        """Their standard errors, or NaN where none was given."""
        return self._errors[: self._count]

    @property
    def constraints(self) -> Array:
        """`(n, k)`: met at zero or less, NaN if absent. `k` is 0 until the first are measured."""
        return self._constraints[: self._count]

    @property
    def feasible(self) -> Rows:
        """The rows that may be the answer: successes, inside the space, within the constraints."""
        succeeded = np.isfinite(self.objectives[:, 0])
        return np.flatnonzero(succeeded & self.inside & ~(self.constraints > 0).any(axis=1))

    @property
    def inside(self) -> Mask:
        """`(n,)`: false for results added from outside the space, which only inform models."""
        return self._inside[: self._count]

    @property
    def pending(self) -> Rows:
        return np.fromiter(self._pending, np.intp)

    @property
    def finished(self) -> Rows:
        """Rows with a result, failures included."""
        return np.flatnonzero(~np.isnan(self.losses))

    def best(self, among: Rows | Sequence[int] | None = None) -> int | None:
        """The row with the lowest finite loss inside the space, if there is one."""
        if among is None:
            every = self._contenders is None
            best = self.best(np.arange(self._count) if every else sorted(self._contenders or ()))
            self._contenders = [] if best is None else [best]
            return best
        rows = np.asarray(among, dtype=np.intp)
        rows = rows[np.isfinite(self.losses[rows]) & self.inside[rows]]
        return int(rows[np.argmin(self.losses[rows])]) if len(rows) else None

    def open(self, point: Array, inside: bool = True) -> int:
        """Append a pending row."""
        row = self._count
        if row == len(self._losses):
            for name, column in vars(self).items():
                if isinstance(column, np.ndarray):
                    setattr(self, name, _doubled(column))
        self._points[row], self._losses[row], self._inside[row] = point, np.nan, inside
        self._objectives[row] = self._errors[row] = self._constraints[row] = np.nan
        self._pending[row] = None
        self._count += 1
        return row

    def close(
        self,
        row: int,
        loss: float | Array,
        constraints: Sequence[float] = (),
        errors: Sequence[float] = (),
    ) -> None:
        """`loss` has an entry for each objective, or is infinite for a failure."""
        self._objectives[row] = loss
        self._losses[row] = self._objectives[row, 0]
        if errors:
            self._errors[row] = errors
        if (more := len(constraints) - self._constraints.shape[1]) > 0:
            self._constraints = np.pad(
                self._constraints, [(0, 0), (0, more)], constant_values=np.nan
            )
        self._constraints[row, : len(constraints)] = constraints
        self._ranked = self._objectives.shape[1] == 1 and self._constraints.shape[1] == 0
        if self._ranked and row in self._pending and self._contenders is not None:
            self._contenders.append(row)
        else:
            self._contenders = None
        self._pending.pop(row, None)


def _doubled(column: np.ndarray) -> np.ndarray:
    larger = np.empty_like(column, shape=(2 * len(column), *column.shape[1:]))
    larger[: len(column)] = column
    return larger
