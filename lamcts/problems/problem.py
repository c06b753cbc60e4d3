"""What a comparison needs to know about a problem."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lamcts.checks import check_count, check_flag, check_number


@dataclass(frozen=True)
class Problem:
    """A family of objectives over one space, with an instance for each seed.

    Attributes:
        space: Anything that `optimize` accepts as `bounds`.
        objective: Takes a seed and returns the function to optimize.
        best: The optimal value of every instance, if it is known.
        budget: The evaluations that a comparison gives each run, unless it is told otherwise.
    """

    name: str
    space: Any
    objective: Callable[[int], Callable[[Any], Any]]
    best: float | None = None
    maximize: bool = False
    budget: int = 150

    def __post_init__(self) -> None:
        if not callable(self.objective):
            raise TypeError(f"objective={self.objective!r:.80} is not callable: pass a function")
        if self.best is not None:
            check_number("best", self.best)
        check_flag("maximize", self.maximize)
        check_count("budget", self.budget)
