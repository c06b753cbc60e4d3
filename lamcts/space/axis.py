"""What a named space needs of one checked parameter."""

from abc import ABC, abstractmethod
from typing import Any


class Axis(ABC):
    """Translates between a parameter's value and its `position`, which is a number.

    The position of a continuous value is the value itself, and that of a discrete one its index.

    Attributes:
        levels: How many values there are, or 0 for a continuum.
        span: The lowest and the highest position.
        origin, unit: `origin + unit * position` is the number that a plot shows.
        labels: The text of each position, if the values are not numbers.
    """

    levels: int
    span: tuple[float, float]
    origin: float = 0
    unit: float = 1
    log: bool = False
    unordered: bool = False
    labels: tuple[str, ...] = ()

    @abstractmethod
    def value(self, position: float) -> Any:
        """What `f` receives."""

    @abstractmethod
    def position(self, value: Any) -> float:
        """The inverse of `value`."""

    @abstractmethod
    def read(self, value: Any) -> Any:
        """A user's value in the form that `f` receives. Raises if it has no position."""

    @abstractmethod
    def parse(self, text: str) -> Any:
        """The value that a cell of a sheet stands for."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The declaration as JSON data, without the options left at their defaults."""

    def text(self, value: Any) -> str:
        return str(value)

    def dump(self, value: Any) -> Any:
        return value

    def load(self, data: Any) -> Any:
        return self.read(data)

    def objection(self, value: Any) -> str | None:
        """Why a value that could be read is still outside the space."""
        return None
