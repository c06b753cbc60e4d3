"""The runs of a comparison, and what they add up to."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from lamcts.arrays import Array
from lamcts.comparison.run import Run
from lamcts.comparison.statistics import Estimate, Speedup, evaluations_to, median, speedup
from lamcts.problems import Problem

_SOLVED = 1e-8


class Key(NamedTuple):
    problem: str
    method: str
    seed: int


@dataclass(frozen=True)
class Summary:
    """One method on one problem, over the runs that did not crash.

    Attributes:
        best: The median of the final values.
        reached: How many of the runs reached the target.
        to_target: The median evaluations that it took, infinite unless most runs reached it.
        speedup: That of the comparison's first method over this one.
        own_seconds: The median CPU time for each evaluation, outside the objective.
    """

    runs: int
    best: Estimate
    reached: int
    to_target: float
    speedup: Speedup | None
    own_seconds: float


@dataclass(frozen=True, repr=False)
class Comparison:
    """Problems and methods go by their names. `print` shows the table.

    Attributes:
        runs: By (problem, method, seed), crashed ones included.
        resumed: How many of them an earlier comparison had made.
    """

    problems: Mapping[str, Problem]
    methods: Sequence[str]
    seeds: Sequence[int]
    runs: Mapping[Key, Run]
    targets: Mapping[str, float]
    resumed: int = 0

    @property
    def crashes(self) -> dict[Key, str]:
        return {key: run.error for key, run in self.runs.items() if run.error}

    def finished(self, problem: str, method: str) -> dict[int, Run]:
        """The runs that did not crash, by seed."""
        runs = {seed: self.runs[Key(problem, method, seed)] for seed in self.seeds}
        return {seed: run for seed, run in runs.items() if not run.error}

    def curves(self, problem: str) -> dict[str, Array]:
        """Each method's best values so far, `(runs, budget)`."""
        runs = {method: self.finished(problem, method).values() for method in self.methods}
        return {
            method: np.array([run.curve(self.problems[problem]) for run in runs[method]])
            for method in self.methods
            if runs[method]
        }

    def regrets(self, problem: str, seed: int) -> dict[str, Array]:
        """Each method's distance so far from the optimum, or else from the best that any found."""
        settings, sign = self.problems[problem], self._sign(problem)
        runs = {method: self.runs[Key(problem, method, seed)] for method in self.methods}
        losses = {name: sign * run.curve(settings) for name, run in runs.items() if not run.error}
        ideal = math.inf if settings.best is None else sign * settings.best
        ideal = min([ideal, *(curve[-1] for curve in losses.values())])
        # Polishing the last digits is no progress. Small values get a floor that is small too.
        scale = min([1.0, *(curve[0] - ideal for curve in losses.values())])
        return {name: np.maximum(curve - ideal, _SOLVED * scale) for name, curve in losses.items()}

    def speedup(
        self, method: str, rival: str, problems: Sequence[str] | str | None = None
    ) -> Speedup | None:
        """Of `method` over `rival`, by default on all problems. None if no pair finished."""
        for name in {method, rival}.difference(self.methods):
            raise ValueError(f"{name!r} was not compared: choose from {', '.join(self.methods)}")
        chosen = [problems] if isinstance(problems, str) else problems or self.problems
        regrets = [self.regrets(problem, seed) for problem in chosen for seed in self.seeds]
        pairs = [(one[method], one[rival]) for one in regrets if method in one and rival in one]
        return speedup(*zip(*pairs, strict=True)) if pairs else None

    def target(self, problem: str) -> float:
        """The one given, or else the median final value of the middle method."""
        if problem in self.targets:
            return self.targets[problem]
        sign = self._sign(problem)
        finals = sorted(np.median(sign * curves[:, -1]) for curves in self.curves(problem).values())
        return sign * float(finals[len(finals) // 2]) if finals else math.nan

    def summaries(self, problem: str) -> dict[str, Summary]:
        """By method, without those whose runs all crashed."""
        sign, target, first = self._sign(problem), self.target(problem), self.methods[0]
        summaries = {}
        for method, curves in self.curves(problem).items():
            needed = [evaluations_to(sign * curve, sign * target) for curve in curves]
            runs = list(self.finished(problem, method).values())
            timed = [run for run in runs if run.warm] or runs
            summaries[method] = Summary(
                runs=len(runs),
                best=median(curves[:, -1]),
                reached=int(np.isfinite(needed).sum()),
                to_target=float(np.median(needed)),
                speedup=None if method == first else self.speedup(first, method, problem),
                own_seconds=float(np.median([run.own_seconds / len(run.values) for run in timed])),
            )
        return summaries

    def overall(self) -> dict[str, Speedup]:
        """The first method's speed-up over each other one, on all problems."""
        speedups = {rival: self.speedup(self.methods[0], rival) for rival in self.methods[1:]}
        return {rival: value for rival, value in speedups.items() if value}

    def to_dict(self) -> dict[str, Any]:
        """The table as JSON data, with None for a number that is not finite."""
        problems = {
            name: {
                "budget": problem.budget,
                "maximize": problem.maximize,
                "target": self.target(name),
                "methods": {method: asdict(row) for method, row in self.summaries(name).items()},
            }
            for name, problem in self.problems.items()
        }
        return _finite(
            {
                "methods": list(self.methods),
                "seeds": list(self.seeds),
                "problems": problems,
                "speedups": {rival: asdict(value) for rival, value in self.overall().items()},
                "crashes": [key._asdict() | {"error": why} for key, why in self.crashes.items()],
                "resumed": self.resumed,
            }
        )

    def _sign(self, problem: str) -> int:
        return -1 if self.problems[problem].maximize else 1

    def __str__(self) -> str:
        from lamcts.comparison.table import table

        return table(self)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.methods)} on {', '.join(self.problems)}>"


def _finite(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _finite(value) for name, value in data.items()}
    return None if isinstance(data, float) and not math.isfinite(data) else data
