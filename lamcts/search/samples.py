"""The trials of a study as algorithms see them: unit-cube points and losses to minimise."""

from collections.abc import Sequence

import numpy as np

from lamcts.arrays import Array, Mask, Rows


class Samples:
    """One row for each trial, in the order of asking. The study writes and strategies read."""

    def __init__(self, dim: int) -> None:
        self._count = 0
        self._points = np.empty((64, dim))
        self._losses = np.empty(64)
        self._inside = np.empty(64, dtype=bool)

    def __len__(self) -> int:
        return self._count

    @property
    def points(self) -> Array:
        """`(n, dim)`."""
        return self._points[: self._count]

    @property
    def losses(self) -> Array:
        """`(n,)`: NaN while pending, infinite after a failure."""
        return self._losses[: self._count]

    @property
    def inside(self) -> Mask:
        """`(n,)`: false for results added from outside the space, which only inform models."""
        return self._inside[: self._count]

    @property
    def pending(self) -> Rows:
        return np.flatnonzero(np.isnan(self.losses))

    @property
    def finished(self) -> Rows:
        """Rows with a result, failures included."""
        return np.flatnonzero(~np.isnan(self.losses))

    def best(self, among: Rows | Sequence[int] | None = None) -> int | None:
        """The row with the lowest finite loss inside the space, if there is one."""
        rows = np.arange(self._count) if among is None else np.asarray(among, dtype=np.intp)
        rows = rows[np.isfinite(self.losses[rows]) & self.inside[rows]]
        return int(rows[np.argmin(self.losses[rows])]) if len(rows) else None

    def open(self, point: Array, inside: bool = True) -> int:
        """Append a pending row."""
        row = self._count
        if row == len(self._losses):
            self._points, self._losses, self._inside = (
                _doubled(column) for column in (self._points, self._losses, self._inside)
            )
        self._points[row], self._losses[row], self._inside[row] = point, np.nan, inside
        self._count += 1
        return row

    def close(self, row: int, loss: float) -> None:
        self._losses[row] = loss


def _doubled(column: np.ndarray) -> np.ndarray:
    larger = np.empty_like(column, shape=(2 * len(column), *column.shape[1:]))
    larger[: len(column)] = column
    return larger
