"""What a new descent inherits."""

import math

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.search import Task

_MAX_INHERITED = 2000
_MAX_SEARCHED = 2_000_000  # coordinates, so that the cost does not grow with the run


def neighbourhood(task: Task, start: Array) -> tuple[Rows, float]:
    """The finished rows near `start`, and a reach that takes in the nearest of them."""
    samples, best = task.samples, task.samples.best() or 0
    count = _MAX_SEARCHED // task.dim
    rows = np.arange(max(best - count // 2, 0), min(best + count, len(samples)))
    rows = rows[~np.isnan(samples.losses[rows])]
    distances = np.linalg.norm(samples.points[rows] - start, axis=1)
    order = np.argsort(distances)[:_MAX_INHERITED]
    spacing = distances[order[: task.dim + 2]].max(initial=0) / math.sqrt(task.dim)
    return np.sort(rows[order]), float(np.clip(spacing, 1e-6, task.reach))
