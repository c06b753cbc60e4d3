"""The suites of continuous problems."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.stats import ortho_group

from lamcts.problems import Problem, bbob, control, synthetic
from lamcts.problems.functions import ackley, griewank, levy, rastrigin, rosenbrock

FUNNELS = ("ackley", "rosenbrock", "levy")


def within(problem: Problem, budget: int) -> Problem:
    return replace(problem, budget=budget)


def awkward(
    name: str,
    function: Callable[[np.ndarray], float],
    dim: int,
    half: float,
    budget: int,
    *,
    rotated: bool = False,
    corner: bool = False,
    decades: float = 0,
) -> Problem:
    """`function` with its optimum anywhere or near a corner, and units over some `decades`."""

    def instance(seed: int) -> Callable[[np.ndarray], float]:
        rng = np.random.default_rng([dim, budget, seed])
        optimum = (
            half * rng.choice([-1, 1], dim) * rng.uniform(0.85 * corner, 0.7 + 0.3 * corner, dim)
        )
        axes = ortho_group.rvs(dim, random_state=rng) if rotated else np.eye(dim)
        units = 10 ** rng.uniform(-decades, 0, dim)
        return lambda x: float(function(axes @ (units * (x - optimum))))

    return Problem(f"{name}-{dim}", [(-half, half)] * dim, instance, best=0.0, budget=budget)


SUITES: dict[str, Callable[[], list[Problem]]] = {
    "general": lambda: [
        *(within(synthetic(name, 10), 200) for name in ("ackley", "rastrigin")),
        *(
            within(synthetic(name, 20), 300)
            for name in ("ackley", "rastrigin", "levy", "rosenbrock")
        ),
        *(within(bbob(number, 10), 200) for number in range(1, 25)),
    ],
    "rugged": lambda: [within(bbob(number, 5), 500) for number in (3, 4, *range(15, 25))],
    "high": lambda: [
        *(within(synthetic(name, 100), 400) for name in ("ackley", "rosenbrock")),
        within(synthetic("levy", 100, active=10), 400),
        *(within(synthetic(name, 50, rotated=True), 400) for name in ("ackley", "rastrigin")),
    ],
    "hundred": lambda: [within(synthetic(name, 100, rotated=True), 3000) for name in FUNNELS],
    "thousand": lambda: [within(synthetic(name, 1000, rotated=True), 5000) for name in FUNNELS],
    "long": lambda: [
        replace(bbob(number, 10), name=f"bbob{number:02}-long", budget=5000)
        for number in range(1, 25)
    ],
    "middle": lambda: [
        *(within(synthetic(name, 30, rotated=True), 400) for name in (*FUNNELS, "rastrigin")),
        *(within(bbob(number, 20), 400) for number in (6, 10, 13, 17, 21)),
    ],
    "control": lambda: [within(control("swimmer"), 150), within(control("hopper"), 300)],
    # The boxes are not the customary ones, in which a step of a fifth spans whole ripples.
    "awkward": lambda: [
        awkward("units", rosenbrock, 7, 7.0, 150, decades=1.5),
        awkward("plateaus", lambda z: np.floor(2 * np.abs(z)).sum(), 9, 5.0, 180, rotated=True),
        awkward("kinks", lambda z: np.abs(z).sum(), 7, 3.0, 140, rotated=True),
        awkward("largest", lambda z: np.abs(z).max(), 5, 3.0, 100),
        awkward("few-matter", lambda z: rosenbrock(z[2:6]), 40, 3.0, 300),
        awkward("corner-ackley", ackley, 12, 6.3, 240, corner=True),
        awkward("corner-levy", levy, 6, 8.7, 120, corner=True),
        awkward("rotated-rastrigin", rastrigin, 8, 4.3, 240, rotated=True),
        awkward("griewank", griewank, 4, 130.0, 100),
        awkward("rotated-ackley", ackley, 3, 19.0, 100, rotated=True),
    ],
}
