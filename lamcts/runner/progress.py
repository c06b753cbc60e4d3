"""A progress line for terminals and notebooks."""

import sys

from tqdm import tqdm

from lamcts.study import Status, Study, Trial

_LAYOUT = "{percentage:3.0f}%|{bar}| {n}/{total} evaluations{postfix}, {remaining} left"


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and not a log file."""
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)


class Progress:
    def __init__(self, study: Study, shown: bool | None) -> None:
        self._study = study
        self._failures = sum(trial.status is Status.FAILED for trial in study.trials)
        # Even a disabled bar starts a thread, and takes a lock that forked processes share.
        self._bar = None
        if is_watched() if shown is None else shown:
            finished = min(len(study.trials) - len(study.pending), study.budget)
            self._bar = tqdm(total=study.budget, initial=finished, bar_format=_LAYOUT)

    def update(self, trial: Trial) -> None:
        if self._bar is None:
            return
        self._failures += trial.status is Status.FAILED
        best = self._study.best
        value = f"{best.value:.6g}" if best else "none yet"
        self._bar.set_postfix_str(f"best {value}, {self._failures} failed", refresh=False)
        self._bar.update()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
