"""Search spaces: the user's parameters on one side, the unit cube on the other."""

from typing import Any

from lamcts.space.base import Space
from lamcts.space.box import Box

__all__ = ["Box", "Space", "as_space"]


def as_space(bounds: Any) -> Space:
    """The space that a user's `bounds` argument describes."""
    return bounds if isinstance(bounds, Space) else Box(bounds)
