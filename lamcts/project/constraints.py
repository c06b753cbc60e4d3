"""The `[[constraints]]` tables: limits on weighted sums of parameters."""

import math
from typing import Any

from scipy.optimize import LinearConstraint

from lamcts.checks import check_number
from lamcts.project.keys import NUMBER, Keys, check_keys
from lamcts.space import Space

_KEYS: Keys = {
    "weights": ((dict, list), "{ sand = 1, clay = 1 }"),
    "at_least": (NUMBER, "0"),
    "at_most": (NUMBER, "1"),
    "equals": (NUMBER, "1"),
}


def read_constraint(table: Any, space: Space) -> LinearConstraint:
    if isinstance(table, dict):
        check_keys(table, _KEYS, "constraints.")
    keys = set(table) if isinstance(table, dict) else set()
    if "weights" not in keys or len(keys) < 2 or ("equals" in keys and len(keys) > 2):
        raise ValueError(
            f"the constraint {table!r:.80} needs weights = {_KEYS['weights'][1]}, "
            "and either equals, or at_least, at_most or both"
        )
    weights = table["weights"]
    if isinstance(weights, dict):
        for name in weights.keys() - set(space.variables):
            known = ", ".join(space.variables)
            raise ValueError(f"constraints.weights names {name!r}: the parameters are {known:.300}")
        weights = [weights.get(name, 0) for name in space.variables]
    for weight in weights:
        check_number("a weight", weight)
    low = table.get("equals", table.get("at_least", -math.inf))
    return LinearConstraint([weights], low, table.get("equals", table.get("at_most", math.inf)))
