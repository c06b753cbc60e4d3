"""What a study has found."""

import math
import os
import textwrap
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lamcts import report
from lamcts.arrays import Array
from lamcts.checks import check_count
from lamcts.extras import require
from lamcts.report.summary import NOISE_ADVICE, summary_lines
from lamcts.report.table import columns
from lamcts.search import Samples
from lamcts.space import Space
from lamcts.study.goal import Goal
from lamcts.study.scatter import MOST_COMPARED, scatters
from lamcts.study.trial import Status, Trial
from lamcts.study.verdict import Verdict, judge

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The best point and the whole history, in the user's sign and units.

    Attributes:
        best: The best feasible trial, or None. Under noise it is the one believed best, and with
            several objectives a compromise on the front.
        fun: Its value, or an array of its values. Under noise this is an estimate.
        standard_error: That of the estimate. NaN unless noise was declared.
        front: The feasible trials that no other beats in every objective, best in the first first.
        front_values: `(len(front), objectives)`: their values, or estimates under noise.
        nearest: If no trial meets the measured constraints, the one that comes closest.
        trials: Every finished trial, in the order of asking.
        message: Why the run stopped.
        directions: For each objective, whether it is maximised.
        seed: Repeats the run, also when none was given.
    """

    best: Trial | None
    fun: Any
    standard_error: Any
    front: list[Trial]
    front_values: Array
    nearest: Trial | None
    trials: list[Trial]
    message: str
    space: Space
    directions: tuple[bool, ...]
    noisy: bool
    seed: int

    @classmethod
    def of(
        cls,
        verdict: Verdict,
        trials: list[Trial],
        message: str,
        space: Space,
        goal: Goal,
        seed: int,
    ) -> Self:
        numbered = {trial.number: trial for trial in trials}
        front, values = [numbered[row] for row in verdict.front], goal.signs * verdict.losses
        nearest = None if verdict.nearest is None else numbered[verdict.nearest]
        best, estimate = None, np.full((2, len(goal.maximize)), math.nan)
        if front:
            best = front[verdict.place]
            estimate[:] = values[verdict.place], verdict.errors[verdict.place]
        elif nearest:
            message += f" No trial is feasible; the nearest is trial {nearest.number}."
        elif trials:
            first = trials[0].outcome
            reason = first and (first.reason or first.breach or "it lies outside the space")
            message += f" No trial succeeded; the first one: {reason}."
        fun, error = estimate[:, 0].tolist() if len(goal.maximize) == 1 else estimate
        found = best, fun, error, front, values, nearest
        return cls(*found, trials, message, space, goal.maximize, goal.noisy, seed)

    @property
    def success(self) -> bool:
        return self.best is not None

    @property
    def x(self) -> Any:
        return self.best.x if self.best else None

    @property
    def maximize(self) -> bool:
        """Of several objectives, the first."""
        return self.directions[0]

    @cached_property
    def feasible(self) -> list[Trial]:
        """The trials that succeeded inside the space and meet every constraint."""
        return [t for t in self.trials if t.feasible and self.space.objection(t.x) is None]

    @property
    def best_seen(self) -> Any:
        """The best value that a feasible trial gave, for each objective. Noise flatters it."""
        values = np.reshape([t.values for t in self.feasible], (-1, len(self.directions)))
        seen = np.full(len(self.directions), math.nan)
        if len(values):
            seen = np.where(self.directions, values.max(axis=0), values.min(axis=0))
        return seen.item() if len(seen) == 1 else seen

    @cached_property
    def looks_noisy(self) -> bool:
        """Whether equal or very close points gave values that no slope would explain."""
        trials = [trial for trial in self.trials if trial.values]
        if len(trials) > MOST_COMPARED:  # the first are far apart, and a search ends up close by
            last = len(trials) if self.best is None else trials.index(self.best) + 100
            trials = trials[:50] + trials[50:last][50 - MOST_COMPARED :]
        if len(trials) < 2:
            return False
        points = np.array([self.space.encode(trial.x) for trial in trials])
        if self.space.levels.any():  # the next level is as far away as any, however fine the steps
            levels = points[:, self.space.levels > 0]
            cells = np.unique(levels, axis=0, return_inverse=True)[1].ravel()
            points = np.column_stack([points, cells])
        return any(scatters(points, values) for values in np.transpose([t.values for t in trials]))

    def objective(self, index: int) -> "Result":
        """The same trials with only one of their values, for the pictures that need just one."""
        check_count("index", index, least=0, most=len(self.directions) - 1)
        goal = Goal((self.directions[index],), self.noisy, None)
        samples, trials, kept = Samples(self.space.dim), [], slice(index, index + 1)
        for old in self.trials:
            trials.append(trial := Trial(old.number, old.x))
            if outcome := old.outcome:
                values, errors = outcome.values[kept], outcome.standard_errors[kept]
                trial.finish(replace(outcome, values=values, standard_errors=errors))
                inside = not (outcome.breach or self.space.objection(old.x))
                row = samples.open(self.space.encode(old.x), inside)
                loss = goal.signs * values if values else math.inf
                samples.close(row, loss, outcome.constraints, errors)
        verdict = judge(self.space, samples, self.noisy).renumbered([t.number for t in trials])
        return self.of(verdict, trials, f"Objective {index} alone.", self.space, goal, self.seed)

    @property
    def nfev(self) -> int:
        return len(self.trials)

    @property
    def failures(self) -> Counter[str]:
        """How often each reason for failure occurred."""
        return Counter(str(t.reason) for t in self.trials if t.status is Status.FAILED)

    def explain(self) -> str:
        """In words: which inputs matter, which of their ranges are good, and how sure that is."""
        return report.explain(self)

    def report(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the explanation, the pictures and the best trials as one self-contained page."""
        return report.write_html(self, path)

    def plot_front(self, ax: Any = None) -> Any:
        """Draw the Pareto front among all trials, and return the Matplotlib axes."""
        return report.plot_front(self, ax)

    def to_dataframe(self) -> "pandas.DataFrame":
        """A row for each trial: `trial`, a column for each parameter, `value`, `status`, `reason`.

        Several values, measured constraints and standard errors add numbered columns. If a
        parameter has one of our names, our column gains an underscore.
        """
        return require("pandas", "pandas").DataFrame(columns(self))

    def __repr__(self) -> str:
        lines = summary_lines(self)
        lines["nfev"] = str(self.nfev)
        if failures := self.failures:
            commonest = [f"{count} x {reason:.200}" for reason, count in failures.most_common(3)]
            lines["failed"] = "\n".join([str(failures.total()), *commonest])
        if not self.noisy and self.looks_noisy:
            lines["noise"] = NOISE_ADVICE
        lines["message"] = self.message
        return "\n".join(
            f"{name:>7}: {textwrap.indent(text, ' ' * 9).lstrip()}" for name, text in lines.items()
        )
