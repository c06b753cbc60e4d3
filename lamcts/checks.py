"""Argument checks, whose messages name the argument, its value and the fix."""

import math
from numbers import Integral, Real


def check_count(name: str, value: object, least: int = 1, most: float = math.inf) -> None:
    """Raise unless `value` is a whole number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name}={value!r} is not an int: pass a whole number of {least} or more")
    if int(value) < least:
        raise ValueError(f"{name}={value!r} is too small: pass {least} or more")
    if int(value) > most:
        raise ValueError(f"{name}={value!r} is over the limit: pass at most {most:,}")


def check_number(name: str, value: object, least: float = -math.inf) -> None:
    """Raise unless `value` is a finite number of `least` or more."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name}={value!r} is not a number: pass an int or a float")
    if not math.isfinite(value):
        raise ValueError(f"{name}={value!r} is not finite: pass a finite number")
    if float(value) < least:
        raise ValueError(f"{name}={value!r} is too small: pass {least:g} or more")


def check_flag(name: str, value: object) -> None:
    """Raise unless `value` is true or false, since a word such as "no" would count as true."""
    if value not in (True, False):
        raise TypeError(f"{name}={value!r} is not a flag: pass True or False")
