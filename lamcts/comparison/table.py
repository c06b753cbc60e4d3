"""A comparison as text."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from lamcts.comparison.results import Comparison, Summary
from lamcts.comparison.statistics import ENOUGH_RUNS, Speedup
from lamcts.plurals import counted


def table(comparison: Comparison) -> str:
    blocks = [_problem(comparison, name) for name in comparison.problems]
    first, overall = comparison.methods[0], comparison.overall()
    if len(blocks) > 1 and overall:
        rows = [[rival, _speedup(value)] for rival, value in overall.items()]
        blocks.append("All problems\n" + _aligned([["method", f"speed-up of {first}"], *rows]))
    return "\n\n".join([*blocks, "\n".join(_notes(comparison))])


def _problem(comparison: Comparison, name: str) -> str:
    problem, summaries = comparison.problems[name], comparison.summaries(name)
    title = (
        f"{name}: {'higher' if problem.maximize else 'lower'} is better, "
        f"{problem.budget} evaluations, {counted(len(comparison.seeds), 'seed')}"
    )
    # Enough digits to tell the methods apart, as when all accuracies begin with 0.94.
    medians = {summary.best.value for summary in summaries.values()}
    digits = next(
        (n for n in range(3, 9) if len({f"{m:.{n}g}" for m in medians}) == len(medians)), 3
    )
    digits += digits > 3
    rows = [
        [
            "method",
            "median best",
            f"evals to {_number(comparison.target(name), digits)}",
            "CPU ms/eval",
            f"speed-up of {comparison.methods[0]}" if len(comparison.methods) > 1 else "",
        ]
    ]
    for method in comparison.methods:
        cells = _cells(summaries[method], digits) if method in summaries else ["crashed", *[""] * 3]
        rows.append([method, *cells])
    return f"{title}\n{_aligned(rows)}"


def _cells(summary: Summary, digits: int) -> list[str]:
    best = summary.best
    value, low, high = (_number(number, digits) for number in (best.value, best.low, best.high))
    needed = f"{summary.to_target:.0f}" if math.isfinite(summary.to_target) else "-"
    return [
        f"{value} [{low}, {high}]",
        f"{needed} ({summary.reached}/{summary.runs} runs)",
        f"{1000 * summary.own_seconds:.2f}",
        _speedup(summary.speedup) if summary.speedup else "",
    ]


def _number(number: float, digits: int) -> str:
    return f"{number:.0f}" if 10**digits <= abs(number) < 1e6 else f"{number:.{digits}g}"


def _speedup(speedup: Speedup) -> str:
    verdict = (
        "within noise" if speedup.within_noise else "faster" if speedup.value > 1 else "slower"
    )
    return f"{speedup.value:.2f} [{speedup.low:.2f}, {speedup.high:.2f}] {verdict}"


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _notes(comparison: Comparison) -> Iterator[str]:
    if len(comparison.seeds) >= ENOUGH_RUNS:
        yield "Brackets hold 90% intervals."
    else:
        yield f"Brackets are only rough: 90% intervals need at least {ENOUGH_RUNS} seeds."
    if len(comparison.methods) > 1:
        yield f"A speed-up of 2 means that {comparison.methods[0]} needs half the evaluations."
    short = Counter(
        key.method
        for key, run in comparison.runs.items()
        if not run.error and len(run.values) < comparison.problems[key.problem].budget
    )
    for method, runs in short.items():
        yield f"{method} stopped with budget left in {counted(runs, 'run')}."
    crashes = Counter((key.method, key.problem, why) for key, why in comparison.crashes.items())
    for (method, problem, why), runs in crashes.items():
        yield f"{method} crashed in {counted(runs, 'run')} on {problem}: {why:.400}"
