"""Which parameters exist under which values of the others."""

import contextlib
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from lamcts.space.axis import Axis
from lamcts.space.options import MAX_CHOICES

Condition = dict[str, list[float]]
"""For each parent, the positions at which the condition holds."""


def read_condition(when: Any, axes: Mapping[str, Axis]) -> Condition:
    if when is None:
        return {}
    if not isinstance(when, Mapping):
        raise TypeError(f"when={when!r:.80} is not a dict: write when={{'other': value}}")
    for parent in when:
        if parent not in axes:
            raise ValueError(f"when names the unknown {parent!r}: use {', '.join(axes):.300}")
        if not axes[parent].levels:
            raise ValueError(f"when names the continuous {parent!r}: name an Int or a Choice")
    return {parent: _positions(parent, axes[parent], wanted) for parent, wanted in when.items()}


def parents_first(conditions: Mapping[str, Condition]) -> list[str]:
    try:
        return list(TopologicalSorter(conditions).static_order())
    except CycleError as error:
        circle = " -> ".join(map(repr, error.args[1]))
        raise ValueError(f"the conditions are circular, {circle}: remove one `when`") from None


def _positions(parent: str, axis: Axis, wanted: Any) -> list[float]:
    try:
        values = _values(axis, wanted)
        for value in values:
            if objection := axis.objection(value):
                raise ValueError(f"{value} {objection}")
    except (TypeError, ValueError) as error:
        raise ValueError(f"when asks for a value that {parent!r} never has: {error}") from None
    return sorted({axis.position(value) for value in values})


def _values(axis: Axis, wanted: Any) -> list[Any]:
    if not isinstance(wanted, list | tuple | set | frozenset | range | np.ndarray):
        return [axis.read(wanted)]
    with contextlib.suppress(TypeError, ValueError):  # a tuple or a list may itself be a choice
        return [axis.read(wanted)]
    if not 0 < len(wanted) <= MAX_CHOICES:
        raise ValueError(f"it lists {len(wanted):,} values, and must list 1 to {MAX_CHOICES:,}")
    return [axis.read(value) for value in wanted]
