"""Whether results look noisy to someone who was not told that they are."""

import numpy as np
from scipy.spatial.distance import pdist

from lamcts.arrays import Array

MOST_COMPARED = 300
_PAIRS = 7
_CLOSE, _FAR = 0.01, 0.1
_STEEPER = 15
_NEGLIGIBLE = 1e-3
_REPEAT = 3e-8  # a study that expects no noise moves the repeat of a point by less than this


def scatters(points: Array, values: Array) -> bool:
    """Whether repeats differ, or the closest points differ by more than a slope would explain."""
    distances, gaps = pdist(points), pdist(values[:, None] / 2, "cityblock")
    if (gaps[distances == 0] > 1e-9 * np.abs(values).max()).any():
        return True
    far = distances > _FAR
    if len(values) < 2 * _PAIRS or not far.any():
        return False
    first, second = np.triu_indices(len(values), 1)
    negligible = _NEGLIGIBLE * np.median(gaps[far])
    if (gaps[(second == first + 1) & (distances < _REPEAT)] > negligible).any():
        return True
    pairs: list[int] = []
    for _ in range(_PAIRS):  # each point counts once
        used = np.append(first[pairs], second[pairs])
        free = np.flatnonzero(~np.isin(first, used) & ~np.isin(second, used))
        pairs.append(free[distances[free].argmin()])
    # At a cliff, some pairs lie on the same side of it. Under noise, hardly any agree.
    distance, gap = np.median(distances[pairs]), np.sort(gaps[pairs])[1]
    with np.errstate(over="ignore"):
        steep = gap > _STEEPER * distance * np.median(gaps[far] / distances[far])
    return bool(distance < _CLOSE and steep and gap > negligible)
