"""CMA-ES: the covariance learns the shape of a rotated valley."""

import lamcts
from lamcts.baselines.cmaes import CmaEs

problem = lamcts.problems.get("ellipsoid-3-rotated")
method = CmaEs(width=0.2)
print(lamcts.optimize(problem.objective(0), problem.space, budget=800, seed=0, method=method))
