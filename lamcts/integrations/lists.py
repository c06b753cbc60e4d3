"""Lists of values from tools that have no way to declare an order."""

import math
from collections.abc import Collection
from typing import Any

from lamcts.space import Choice
from lamcts.space.numeric import is_number


def as_choice(values: Collection[Any]) -> Choice:
    """Numbers, such as batch sizes, are ordered by size. Anything else has no order."""
    if all(is_number(value) and not math.isnan(value) for value in values):
        return Choice(sorted(values), ordered=True)
    return Choice(values)
