"""Search spaces: the user's parameters on one side, the unit cube on the other."""

from collections.abc import Mapping
from typing import Any

from lamcts.space.base import Space
from lamcts.space.box import Box
from lamcts.space.description import from_description
from lamcts.space.named import NamedSpace
from lamcts.space.parameters import Choice, Float, Int

__all__ = ["Box", "Choice", "Float", "Int", "NamedSpace", "Space", "as_space", "from_description"]


def as_space(bounds: Any) -> Space:
    """The space that a user's `bounds` argument describes."""
    if isinstance(bounds, Space):
        return bounds
    return NamedSpace(bounds) if isinstance(bounds, Mapping) else Box(bounds)
