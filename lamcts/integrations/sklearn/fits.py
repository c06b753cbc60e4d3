"""Cross-validation in many small batches, with the outcome that one large batch would have."""

import re
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Record = dict[str, Any]

_ALL_FAILED = re.compile(r"\s*All the (\d+) fits failed.*?details about the failures:", re.DOTALL)


class SameFolds:
    """Splits once, since a shuffling splitter would give each batch folds of its own."""

    def __init__(self, splitter: Any) -> None:
        self._splitter = splitter
        self._folds: list[Any] | None = None

    def split(self, *data: Any, **metadata: Any) -> list[Any]:
        if self._folds is None:
            self._folds = list(self._splitter.split(*data, **metadata))
        return self._folds


class Fits:
    """Every candidate and its fits, also from batches that scikit-learn drops as wholly failed.

    Attributes:
        errors: What scikit-learn raised for each of those batches.
        results: The dict that it last returned, and holds on to.
    """

    def __init__(self, evaluate: Callable[..., Any], cv: Any) -> None:
        self.candidates: list[dict[str, Any]] = []
        self.errors: list[ValueError] = []
        self.results: dict[str, Any] | None = None
        self._evaluate = evaluate
        self._cv = SameFolds(cv) if hasattr(cv, "split") else None  # any other gives fixed folds
        self._records: list[Record] = []

    @property
    def n_splits(self) -> int:
        """Known after the first batch."""
        return len(self._records) // len(self.candidates)

    def run(self, candidates: list[dict[str, Any]]) -> None:
        began, kept = time.perf_counter(), len(self.results["fits"]) if self.results else 0
        try:
            results = self.results = self._evaluate(candidates, cv=self._cv)
            self._records += results["fits"][kept:]
        except ValueError as error:
            if not (failed := _ALL_FAILED.match(str(error))):
                raise
            self.errors.append(error)
            count = int(failed[1])
            seconds = (time.perf_counter() - began) / count
            self._records += [{"fit_error": error, "fit_time": seconds, "score_time": 0.0}] * count
        self.candidates += candidates

    def score(self, candidate: int, metric: Any) -> float | None:
        """The mean over the folds. A failure is None, whatever `error_score` shows in its place."""
        folds = self._records[candidate * self.n_splits : (candidate + 1) * self.n_splits]
        if any(fold["fit_error"] for fold in folds):
            return None
        scores = [fold["test_scores"] for fold in folds]
        if isinstance(scores[0], dict):
            named = isinstance(metric, str) and metric in scores[0]
            scores = [score[metric if named else next(iter(score))] for score in scores]
        return float(np.mean(scores))

    def records(self, error_score: Any) -> list[Record]:
        """One for each fit. A dropped one takes the shape of a fit that succeeded."""
        model = next(record for record in self._records if not record["fit_error"])
        scores = model["test_scores"]
        scores = dict.fromkeys(scores, error_score) if isinstance(scores, dict) else error_score
        failed = model | {key: scores for key in ("test_scores", "train_scores") if key in model}
        return [failed | record for record in self._records]

    def complaint(self, error_score: Any) -> str:
        failed = sum(bool(record["fit_error"]) for record in self._records)
        return (
            f"{failed} fits failed out of a total of {len(self._records)}, and score {error_score}."
            " To debug them, set error_score='raise'. The first candidate to fail on every fold:"
            + _ALL_FAILED.sub("", str(self.errors[0]))
        )
