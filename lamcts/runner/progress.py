"""A progress line for terminals and notebooks."""

import sys

import numpy as np
from tqdm import tqdm

from lamcts.study import Status, Study, Trial

_LAYOUT = "{percentage:3.0f}%|{bar}| {n}/{total} evaluations{postfix}, {remaining} left"


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and not a log file."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return sys.stderr is not None and (sys.stderr.isatty() or in_notebook)


class Progress:
    def __init__(self, study: Study, shown: bool | None) -> None:
        self._space, self._signs = study.space, study.goal.signs
        self._lowest = np.full(len(self._signs), np.inf)
        self._word = "best seen" if study.goal.noisy else "best"
        self._failures = sum(trial.status is Status.FAILED for trial in study.trials)
        # Even a disabled bar starts a thread, and takes a lock that forked processes share.
        self._bar = None
        if is_watched() if shown is None else shown:
            finished = min(len(study.trials) - len(study.pending), study.budget)
            self._bar = tqdm(total=study.budget, initial=finished, bar_format=_LAYOUT)
            for trial in study.trials:
                self._note(trial)

    def update(self, trial: Trial) -> None:
        if self._bar is None:
            return
        self._failures += trial.status is Status.FAILED
        self._note(trial)
        values = ", ".join(f"{value:.6g}" for value in self._signs * self._lowest)
        best = f"{self._word} {values if np.isfinite(self._lowest).all() else 'none yet'}"
        self._bar.set_postfix_str(f"{best}, {self._failures} failed", refresh=False)
        self._bar.update()

    def _note(self, trial: Trial) -> None:
        if trial.feasible and self._space.objection(trial.x) is None:
            self._lowest = np.minimum(self._lowest, self._signs * trial.values)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
