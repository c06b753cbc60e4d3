"""What `f` may return."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_KEYS = ("value", "constraints", "standard_error")


@dataclass(frozen=True)
class Outcome:
    """What an evaluation gave, in the user's sign and units, or the reason that it gave nothing.

    Attributes:
        breach: The known constraint that a point from elsewhere breaks.
    """

    values: tuple[float, ...] = ()
    constraints: tuple[float, ...] = ()
    reason: str | None = None
    standard_errors: tuple[float, ...] = ()
    breach: str | None = None

    @property
    def numbers(self) -> tuple[float, ...]:
        return self.values + self.constraints + self.standard_errors

    @classmethod
    def of(cls, returned: Any, objectives: int = 1) -> Self:
        """Read what `f` returned, or the exception that it raised."""
        if isinstance(returned, cls):
            return returned
        if isinstance(returned, BaseException):
            return cls(reason=f"{type(returned).__name__}: {returned}".removesuffix(": "))
        parts = returned if isinstance(returned, Mapping) else {"value": returned}
        if "value" not in parts or parts.keys() - _KEYS:
            raise ValueError(
                f"f returned a dict with the keys {list(parts)!r:.80}: "
                "give it 'value', and perhaps 'constraints' and 'standard_error'"
            )
        if parts["value"] is None:
            return cls(reason="returned None")
        values = _numbers(parts["value"], objectives)
        for value in values:
            if not math.isfinite(value):
                return cls(reason=f"returned {value}")
        constraints = _numbers(parts.get("constraints", ()))
        for constraint in constraints:
            if not math.isfinite(constraint):
                return cls(reason=f"returned {constraint} for a constraint")
        return cls(values, constraints, standard_errors=_errors(parts, objectives))


def _errors(parts: Mapping[str, Any], objectives: int) -> tuple[float, ...]:
    """NaN, which is what one measurement's scatter comes to, means that they are not known."""
    if (given := parts.get("standard_error")) is None:
        return ()
    errors = _numbers(given)
    if len(errors) != objectives or min(errors) < 0:
        raise ValueError(
            f"f returned standard_error={given!r:.80}: give each value one, of zero or more"
        )
    return errors if all(map(math.isfinite, errors)) else ()


def _numbers(returned: Any, objectives: int | None = None) -> tuple[float, ...]:
    entries = np.array(_listed(returned), dtype=object).ravel().tolist()
    failed = len(entries) == 1 and isinstance(entries[0], float) and not math.isfinite(entries[0])
    if objectives not in (None, len(entries)) and not failed:
        fix = f"return {objectives} numbers, one for each flag of maximize"
        if objectives == 1:
            fix = (
                "return one number, or declare several objectives as in maximize=[False, True], "
                "or return constraints as in {'value': 1.5, 'constraints': [-0.2]}"
            )
        raise ValueError(f"f returned {len(entries)} values, {returned!r:.80}: {fix}")
    for entry in entries:
        # True would read as a broken constraint, where its author means one that is met.
        flag = objectives is None and isinstance(entry, bool)
        number = hasattr(entry, "__float__") and not isinstance(entry, str | bytes)
        if flag or not (number or entry is None):
            kind = "string" if isinstance(entry, str) else type(entry).__name__
            fix = "a number that is zero or less when all is well" if flag else "one real number"
            raise TypeError(f"f returned the {kind} {entry!r:.80}: return {fix}")
    return tuple(math.nan if entry is None else float(entry) for entry in entries)


def _listed(returned: Any) -> Any:
    """Tensors on a GPU or with a gradient convert to lists, but not to arrays."""
    if isinstance(returned, list | tuple):
        return [_unwrapped(_listed(entry)) for entry in returned]
    return returned.tolist() if hasattr(returned, "tolist") else returned


def _unwrapped(entry: Any) -> Any:
    return entry[0] if isinstance(entry, list) and len(entry) == 1 else entry
