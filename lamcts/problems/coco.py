"""The noiseless BBOB suite of COCO (Hansen et al., 2021)."""

from collections.abc import Callable

from lamcts.arrays import Array
from lamcts.checks import check_count
from lamcts.extras import require
from lamcts.problems.problem import Problem

MAX_DIMENSION = 40  # the suite's own largest; COCO overruns its buffers in some far larger ones


def bbob(number: int, dim: int = 10) -> Problem:
    """Function 1 to 24, less its optimal value. Seed 0 is COCO's instance 1, and so on."""
    check_count("number", number, most=24)
    check_count("dim", dim, least=2, most=MAX_DIMENSION)
    require("cocoex", "coco")

    def instance(seed: int) -> Callable[[Array], float]:
        import cocoex

        function = cocoex.BareProblem("bbob", number, dim, seed + 1)
        optimum = function.best_value()
        return lambda x: float(function(x) - optimum)

    return Problem(f"bbob{number:02}-{dim}", [(-5.0, 5.0)] * dim, instance, best=0.0)
