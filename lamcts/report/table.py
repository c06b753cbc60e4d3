"""Trials as rows and columns."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lamcts.remote.layout import numbered, own_column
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


def _measurements(result: "Result") -> dict[str, list[Any]]:
    """The values, and whichever of the other columns these trials have a use for."""
    outcomes = [trial.outcome for trial in result.trials if trial.outcome]
    table: dict[str, list[Any]] = {}
    for name, field, least in [
        ("value", "values", len(result.directions)),
        ("constraint", "constraints", 0),
        ("standard_error", "standard_errors", 0),
    ]:
        rows = [getattr(outcome, field) for outcome in outcomes]
        for i, title in enumerate(numbered(name, max([least, *map(len, rows)]))):
            table[title] = [row[i] if i < len(row) else np.nan for row in rows]
    if any(outcome.constraints or outcome.breach for outcome in outcomes):
        table["feasible"] = [trial.feasible for trial in result.trials]
    if len(result.directions) > 1:
        front = set(result.front)
        table["on_front"] = [trial in front for trial in result.trials]
    return table


def columns(result: "Result") -> dict[str, list[Any]]:
    """`trial`, each parameter, `value`, `status` and `reason`. None stands for an absent entry."""
    trials = result.trials
    rows = [parameters(result.space, trial.x) for trial in trials]
    names = result.space.variables
    ours = partial(own_column, parameters=names)
    return {
        ours("trial"): [trial.number for trial in trials],
        **{name: [row.get(name) for row in rows] for name in names},
        **{ours(name): column for name, column in _measurements(result).items()},
        ours("status"): [str(trial.status) for trial in trials],
        ours("reason"): [trial.reason for trial in trials],
    }
