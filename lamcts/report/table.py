"""Trials as rows and columns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from lamcts.space import Box, NamedSpace, Space

if TYPE_CHECKING:
    from lamcts.study import Result


def parameters(space: Space, x: Any) -> dict[str, Any]:
    """`x` by name. An `x` that has no named parts, such as an architecture, is text."""
    if isinstance(space, NamedSpace):
        return x
    if isinstance(space, Box):
        return dict(zip(space.variables, x.tolist(), strict=True))
    return space.to_texts(x)


def columns(result: "Result") -> dict[str, list[Any]]:
    """`trial`, each parameter, `value`, `status` and `reason`. None stands for an absent entry."""
    trials = result.trials
    rows = [parameters(result.space, trial.x) for trial in trials]
    names = result.space.variables

    def ours(name: str) -> str:
        return ours(f"{name}_") if name in names else name

    return {
        ours("trial"): [trial.number for trial in trials],
        **{name: [row.get(name) for row in rows] for name in names},
        ours("value"): [np.nan if trial.value is None else trial.value for trial in trials],
        ours("status"): [str(trial.status) for trial in trials],
        ours("reason"): [trial.reason for trial in trials],
    }
