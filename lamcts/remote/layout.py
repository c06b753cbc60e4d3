"""A result as a row of numbers, as a program or a sheet gives it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """The values, then the measured constraints, and under noise perhaps the standard errors."""

    objectives: int = 1
    constraints: int = 0
    noisy: bool = False

    @property
    def required(self) -> list[str]:
        return numbered("result", self.objectives) + numbered("constraint", self.constraints)

    @property
    def optional(self) -> list[str]:
        return numbered("standard_error", self.objectives) if self.noisy else []

    def fits(self, count: int) -> bool:
        return count - len(self.required) in (0, len(self.optional))

    def returned(self, numbers: Sequence[float]) -> dict[str, Sequence[float] | None]:
        """What an `f` would return."""
        values, errors = self.objectives, self.objectives + self.constraints
        return {
            "value": numbers[:values],
            "constraints": numbers[values:errors],
            "standard_error": numbers[errors:] or None,
        }


def own_column(name: str, parameters: Container[str]) -> str:
    """Our column gains an underscore if a parameter has its name."""
    return own_column(f"{name}_", parameters) if name in parameters else name


def numbered(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name}_{i}" for i in range(count)]
