"""The axes of `Float` and `Int`."""

import math
from fractions import Fraction
from numbers import Real
from typing import Any

from lamcts.checks import check_flag, check_number
from lamcts.space.axis import Axis
from lamcts.space.parameters import Float, Int

# Enough for a 64-bit seed.
_MAX_LEVELS = 2**64
_STEP_TOLERANCE = 1e-8


class Interval(Axis):
    """Every real number between two bounds."""

    def __init__(self, declared: Float | Int) -> None:
        check_flag("log", declared.log)
        self.low, self.high = self._number("low", declared.low), self._number("high", declared.high)
        if self.low > self.high:
            raise ValueError(f"its bounds are ({self.low}, {self.high}): put the lower one first")
        if not math.isfinite(self.high - self.low):
            raise ValueError(f"its bounds are ({self.low}, {self.high}): give a finite range")
        if declared.log and self.low <= 0:
            raise ValueError(f"a log scale cannot reach low={self.low}: give a bound above zero")
        self.log = bool(declared.log)
        self.span = (self.low, self.high)
        self.levels = int(self.low == self.high)

    def _number(self, name: str, value: Any) -> float:
        check_number(name, value)
        return float(value)

    def value(self, position: float) -> float:
        return position

    def position(self, value: float) -> float:
        return value

    def read(self, value: Any) -> float:
        number = self._number("value", value)
        if self.log and number <= 0:
            raise ValueError(f"{number} has no place on a log scale: give a number above zero")
        return number

    def parse(self, text: str) -> float:
        return self.read(parse_number(text))

    def describe(self) -> dict[str, Any]:
        scale = {"log": True} if self.log else {}
        return {"type": "float", "low": self.low, "high": self.high, **scale}

    def objection(self, value: float) -> str | None:
        if self.low <= value <= self.high:
            return None
        return f"is outside its bounds ({self.low}, {self.high})"


class Steps(Interval):
    """Evenly spaced real numbers."""

    def __init__(self, declared: Float | Int) -> None:
        super().__init__(declared)
        self.step = self._number("step", declared.step)
        if self.step <= 0:
            raise ValueError(f"step={self.step} is not positive: give a step above zero")
        # Exact decimals, so that three steps of 0.1 give 0.3 and not 0.30000000000000004.
        self._low, self._step = Fraction(str(self.low)), Fraction(str(self.step))
        steps = (Fraction(str(self.high)) - self._low) / self._step
        self.levels = math.floor(steps + Fraction(_STEP_TOLERANCE)) + 1
        if self.levels > _MAX_LEVELS:
            raise ValueError("it has more than 2**64 values: use a Float without a step")
        self.origin, self.unit, self.span = self.low, self.step, (0, self.levels - 1)

    def value(self, position: float) -> float:
        return min(float(self._low + int(position) * self._step), self.high)

    def position(self, value: float) -> float:
        steps = (value - self.low) / self.step
        rounding = _STEP_TOLERANCE + 2 * math.ulp(abs(value) + abs(self.low)) / self.step
        return round(steps) if abs(steps - round(steps)) <= rounding else steps

    def read(self, value: Any) -> float:
        number = super().read(value)
        position = self.position(number)
        return self.value(position) if position % 1 == 0 and 0 <= position < self.levels else number

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"step": self.step}

    def objection(self, value: float) -> str | None:
        off_step = f"is not {self.low} plus a multiple of {self.step}"
        return super().objection(value) or (off_step if self.position(value) % 1 else None)


class Integers(Steps):
    """Evenly spaced whole numbers, which stay exact however large they are."""

    def _number(self, name: str, value: Any) -> int:
        check_number(name, value)
        if value != int(value):
            raise ValueError(f"{name}={value!r} is not whole: give an int, or declare a Float")
        return int(value)

    def value(self, position: float) -> float:
        return self.low + min(int(position), self.levels - 1) * self.step

    def position(self, value: float) -> float:
        steps, rest = divmod(value - self.low, self.step)
        return steps + rest / self.step if rest else steps

    def describe(self) -> dict[str, Any]:
        description = super().describe() | {"type": "int"}
        if self.step == 1:
            del description["step"]
        return description


def parse_number(text: str) -> float:
    """The number in a cell: an int if it is written as one, so that no digit is lost."""
    try:
        return int(text) if text.strip().lstrip("+-").isdigit() else float(text)
    except ValueError:
        raise ValueError(f"{text!r:.80} is not a number: write one such as 3 or 0.25") from None


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
