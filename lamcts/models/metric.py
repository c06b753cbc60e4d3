"""How distance is measured: a stretch of the inputs, along their own axes or rotated ones."""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np

from lamcts.arrays import Array, Mask, Rows
from lamcts.models.surrogate import Posterior


@dataclass(frozen=True)
class Metric:
    """The symmetric matrix A = axes diag(exp(logs)) axes', under which a valley looks round.

    Without `axes`, A is diagonal and is never built, so that the cost stays linear in `dim`.
    """

    logs: Array
    axes: Array | None = None

    @classmethod
    def of(cls, posterior: Posterior) -> "Metric":
        """The metric that a model has learned, with determinant 1."""
        logs = -np.log(posterior.lengthscales)
        return getattr(posterior, "metric", None) or cls(logs - logs.mean())

    @classmethod
    def from_square(cls, square: Array) -> Self:
        """The metric whose A A is `square`."""
        values, axes = np.linalg.eigh(square)
        return cls(np.log(np.maximum(values, 1e-15 * values[-1])) / 2, axes)

    @functools.cached_property
    def _forward(self) -> Array:
        return self._matrix(np.exp(self.logs))

    @functools.cached_property
    def _backward(self) -> Array:
        return self._matrix(np.exp(-self.logs))

    def _matrix(self, values: Array) -> Array:
        return values if self.axes is None else (self.axes * values) @ self.axes.T

    def whiten(self, offsets: Array) -> Array:
        return offsets * self._forward if self.axes is None else offsets @ self._forward

    def unwhiten(self, whitened: Array) -> Array:
        return whitened * self._backward if self.axes is None else whitened @ self._backward

    def lengths(self, offsets: Array) -> Array:
        return np.linalg.norm(self.whiten(offsets), axis=-1)

    @functools.cached_property
    def lengthscales(self) -> Array:
        """`(dim,)`: how far each input must move alone to cover a length of 1."""
        return self._backward if self.axes is None else 1 / np.linalg.norm(self._forward, axis=0)

    def restricted(self, free: Mask) -> Self:
        """The same lengths for offsets in the `free` inputs alone."""
        if self.axes is None:
            return type(self)(self.logs[free])
        return self.from_square(self._forward[free] @ self._forward[free].T)

    @property
    def entries(self) -> tuple[Rows, Rows, Array]:
        """The row, column and norm weight of each free entry of log A, the diagonal first."""
        return _entries(len(self.logs), self.axes is not None)

    @functools.cached_property
    def parameters(self) -> Array:
        """Those entries of log A, weighted so that their norm is the matrix's."""
        rows, columns, weights = self.entries
        return self.logs if self.axes is None else self._matrix(self.logs)[rows, columns] * weights

    def stretched(self, step: Array) -> Self:
        """A exp(E) at determinant 1, where `step` holds the weighted entries of E."""
        if self.axes is None:
            logs, axes = self.logs + step, None
        else:
            rows, columns, weights = self.entries
            change = np.zeros_like(self.axes)
            change[rows, columns] = change[columns, rows] = step / weights
            product = self._forward + self._forward @ (change + change @ change / 2)
            moved = self.from_square(product @ product.T)
            logs, axes = moved.logs, moved.axes
        return type(self)(logs - logs.mean(), axes)


@functools.cache
def _entries(dim: int, rotated: bool) -> tuple[Rows, Rows, Array]:
    rows = columns = np.arange(dim)
    if rotated:
        rows, columns = np.hstack([np.diag_indices(dim), np.triu_indices(dim, 1)])
    return rows, columns, np.where(rows == columns, 1, np.sqrt(2))
