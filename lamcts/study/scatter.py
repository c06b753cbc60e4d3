"""Whether results look noisy to someone who was not told that they are."""

import numpy as np
from scipy.spatial.distance import pdist

from lamcts.arrays import Array

MOST_COMPARED = 300
_PAIRS = 7
_CLOSE, _FAR = 0.01, 0.1
_STEEPER = 30
_NEGLIGIBLE = 1e-3


def scatter(points: Array, values: Array) -> float:
    """The standard deviation that the closest points show, or zero if a slope could explain it."""
    distances, gaps = pdist(points), pdist(values[:, None] / 2, "cityblock")
    if (gaps[distances == 0] > 1e-9 * np.abs(values).max(initial=0)).any():
        return float(np.sqrt(2 * np.mean(gaps[distances == 0] ** 2)))
    far = distances > _FAR
    if len(values) < 2 * _PAIRS or not far.any():
        return 0.0
    # Each point counts once, so that one step in the function does not pass for noise.
    first, second = np.triu_indices(len(values), 1)
    pairs: list[int] = []
    for _ in range(_PAIRS):
        used = np.append(first[pairs], second[pairs])
        free = np.flatnonzero(~np.isin(first, used) & ~np.isin(second, used))
        pairs.append(free[distances[free].argmin()])
    distance, gap = np.median(distances[pairs]), np.median(gaps[pairs])
    steep = gap > _STEEPER * distance * np.median(gaps[far] / distances[far])
    matters = gap > _NEGLIGIBLE * np.median(gaps[far])
    # Two normal draws typically lie 0.95 deviations apart, and these gaps are halved.
    return float(2 * gap / 0.95) if distance < _CLOSE and steep and matters else 0.0
