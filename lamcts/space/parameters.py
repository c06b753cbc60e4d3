"""What users declare. The space checks each declaration, since only it knows the names."""

from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(frozen=True)
class Float:
    """A real number from `low` to `high`, both included.

    Attributes:
        log: Search ratios evenly instead of differences, as suits a learning rate.
        step: Allow only `low`, `low + step`, `low + 2 * step` and so on.
        when: The parameter exists only while each parameter named here has the value given for
            it, or one of a list of values.
    """

    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    step: float | None = None
    when: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Int:
    """A whole number from `low` to `high`, both included. The options are those of `Float`."""

    low: int
    high: int
    _: KW_ONLY
    log: bool = False
    step: int = 1
    when: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Choice:
    """One of a list of any objects, which `f` receives as they are.

    Attributes:
        ordered: Neighbours in the list are alike, as in small, medium and large.
        when: As for `Float`.
    """

    choices: Collection[Any]
    _: KW_ONLY
    ordered: bool = False
    when: Mapping[str, Any] | None = None


Parameter = Float | Int | Choice
