"""Problems by name."""

import re

from lamcts.problems.coco import bbob
from lamcts.problems.control import ENVIRONMENTS, control
from lamcts.problems.functions import FUNCTIONS
from lamcts.problems.problem import Problem
from lamcts.problems.synthetic import synthetic

_SYNTHETIC = re.compile(r"([a-z]+)(?:-(?:(\d+)in)?(\d+))?((?:-rotated|-centred)*)")
_BBOB = re.compile(r"bbob(\d+)(?:-(\d+))?")


def get(name: str) -> Problem:
    """A problem such as "ackley-20", "levy-10in100-rotated", "bbob15-5" or "swimmer"."""
    plain = name.strip().lower()
    if plain in ENVIRONMENTS:
        return control(plain)
    if match := _BBOB.fullmatch(plain):
        return bbob(int(match[1]), int(match[2] or 10))
    if (match := _SYNTHETIC.fullmatch(plain)) and match[1] in FUNCTIONS:
        function, active, dim, options = match.groups()
        return synthetic(
            function,
            int(dim or 10),
            active=int(active) if active else None,
            rotated="rotated" in options,
            centred="centred" in options,
        )
    raise ValueError(
        f"problem={name!r} is unknown: choose from {', '.join(FUNCTIONS)} (as in ackley-20, "
        f"ackley-10in100 or ackley-20-rotated), bbob1 to bbob24, {', '.join(ENVIRONMENTS)}"
    )
