"""Between measured values and a model's own scale."""

import numpy as np

from lamcts.arrays import Array


class Link:
    """Runs through the training `values` and their `targets`, and straight on beyond them."""

    def __init__(self, values: Array, targets: Array) -> None:
        values, first = np.unique(values, return_index=True)
        targets = np.sort(targets[first])
        if len(values) == 1:
            values = np.append(values, values + (np.abs(values) if values.any() else 1))
            targets = np.append(targets, targets + 1)
        self._values, self._targets = values, targets

    def to_model(self, values: Array | float) -> Array:
        return _through(np.asarray(values), self._values, self._targets)

    def to_measured(self, targets: Array | float) -> Array:
        return _through(np.asarray(targets), self._targets, self._values)


def _through(given: Array, x: Array, y: Array) -> Array:
    """The ends go on as chords over a third of the data, which rounding cannot tilt."""
    third = max(len(x) // 3, 1)
    rise, run = (np.array([v[third] - v[0], v[-1] - v[-1 - third]]) for v in (y, x))
    below, above = np.divide(rise, run, out=np.zeros(2), where=run > 0)
    beyond = below * np.minimum(given - x[0], 0) + above * np.maximum(given - x[-1], 0)
    return np.interp(given, x, y) + beyond
