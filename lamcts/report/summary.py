"""The answer of a run, in a few lines."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from lamcts.study import Result

NOISE_ADVICE = "The values look noisy, so the best one is partly luck: run again with noisy=True."


def summary_lines(result: "Result") -> dict[str, str]:
    """Each under a heading of at most seven letters."""
    lines = {}
    if result.best:
        lines["fun"] = f"{fun_text(result)} ({_meaning(result)}, at trial {result.best.number})"
        lines["x"] = result.space.show(result.x)
    elif result.nearest:
        lines["nearest"] = result.space.show(result.nearest.x)
    if (shown := result.best or result.nearest) and shown.constraints:
        lines["limits"] = f"{listed(shown.constraints, 4)} (each is met at 0 or less)"
    if result.best and result.noisy:
        lines["seen"] = f"{listed(np.ravel(result.best_seen))} (the best seen, flattered by luck)"
    if len(result.directions) > 1:
        lines["front"] = f"{len(result.front):,} of the trials"
    return lines


def fun_text(result: "Result") -> str:
    pairs = zip(np.ravel(result.fun), np.ravel(result.standard_error), strict=True)
    return ", ".join(f"{v:.8g}" if np.isnan(e) else f"{v:.6g} +/- {e:.2g}" for v, e in pairs)


def listed(numbers: Iterable[float], digits: int = 8) -> str:
    return ", ".join(f"{number:.{digits}g}" for number in numbers)


def _meaning(result: "Result") -> str:
    if len(result.directions) > 1:
        return "a compromise on the front"
    if result.noisy:
        return "an estimate with its standard error"
    limited = result.best and result.best.constraints
    return f"the {'highest' if result.maximize else 'lowest'} {'feasible ' * bool(limited)}value"
