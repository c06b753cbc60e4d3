import numpy as np
from scipy.optimize import LinearConstraint

from lamcts.space import Float, NamedSpace
from lamcts.space.constraints import Constraints
from lamcts.space.feasible import FeasibleSet


def test_a_linear_equality_on_named_parameters_is_met_at_the_nearest_point():
    space = NamedSpace({"a": (0, 1), "b": Float(0, 1, step=0.05), "lr": Float(1e-5, 1, log=True)})
    feasible = FeasibleSet(Constraints(LinearConstraint([1, 1, 0], 1, 1), space))
    rng = np.random.default_rng(0)
    for point in space.sample(40, rng):
        before, after = space.decode(point), space.decode(feasible.repair(point, rng))
        assert after["b"] == before["b"]
        assert abs(after["a"] + after["b"] - 1) < 1e-13
