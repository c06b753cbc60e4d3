"""What the samples say about the landscape as a whole."""

import numpy as np

from lamcts.arrays import Rows
from lamcts.search import Samples

_MEMORY = 2000
_FAR_APART = 0.15
_RUGGED = 1.3


class Survey:
    """Descents pile samples up in dips. Each row's distance from earlier ones undoes that."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self._rows = np.zeros(0, dtype=np.intp)
        self._spacings = np.zeros(0)
        self._seen = 0
        self.convex = True
        self.rugged = False

    def spaced(self, distance: float = _FAR_APART) -> Rows:
        """Finished rows that were at least `distance` from all earlier ones."""
        self._catch_up()
        rows = self._rows[self._spacings >= min(distance, _FAR_APART)]
        return rows[~np.isnan(self._samples.losses[rows])]

    def relief(self, best: int) -> float:
        """How far `best` lies below the better of the spaced samples: the unit of a real gain."""
        gaps = self._samples.losses[self.spaced()] - self._samples.losses[best]
        gaps = np.sort(gaps[np.isfinite(gaps) & (gaps > 0)])
        return float(gaps[len(gaps) // 4]) if len(gaps) else 0.0

    def is_rugged(self, best: int) -> bool:
        """Whether the loss climbs faster near `best` than far from it, as no convex loss does."""
        samples, far = self._samples, self.spaced()
        rows = self._rows[np.isfinite(samples.losses[self._rows]) & (self._rows != best)]
        distances = np.linalg.norm(samples.points[rows] - samples.points[best], axis=1)
        slopes = (samples.losses[rows] - samples.losses[best]) / (distances + 1e-300)
        band, far_slopes = max(samples.points.shape[1], 6), slopes[np.isin(rows, far)]
        if len(rows) < 2 * band or len(far_slopes) < 2:
            return False
        bands = np.lib.stride_tricks.sliding_window_view(slopes[np.argsort(distances)], band)
        steepest = np.median(bands[:: band // 2], axis=1).max()
        return bool(steepest > _RUGGED * np.quantile(far_slopes, 0.75))

    def is_flat(self, best: int) -> bool:
        """Whether many of the latest spaced samples tie with `best`, leaving nothing to follow."""
        losses = self._samples.losses
        return bool((losses[self.spaced()[-12:]] == losses[best]).sum() > 3)

    def is_settled(self, best: int) -> bool:
        """Whether the latest samples have stopped making real gains on the earlier ones."""
        samples = self._samples
        earlier = samples.best(samples.finished[: -2 * (samples.points.shape[1] + 5)])
        if earlier is None:
            return False
        return bool(samples.losses[earlier] - samples.losses[best] <= 1e-3 * self.relief(best))

    def _catch_up(self) -> None:
        points = self._samples.points
        for row in range(max(self._seen, len(points) - _MEMORY), len(points)):
            if len(self._rows) >= _MEMORY:  # forget the older rows that were closest to others
                half = _MEMORY // 2
                kept = np.sort(np.argsort(-self._spacings[:half])[: half // 2])
                kept = np.append(kept, np.arange(half, len(self._rows)))
                self._rows, self._spacings = self._rows[kept], self._spacings[kept]
            offsets = points[self._rows] - points[row]
            spacing = np.einsum("ij,ij->i", offsets, offsets).min(initial=np.inf) ** 0.5
            self._rows = np.append(self._rows, row)
            self._spacings = np.append(self._spacings, spacing)
        self._seen = len(points)
