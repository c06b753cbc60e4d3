"""Grid search: 225 evaluations make a grid of 15 by 15."""

import lamcts
from lamcts.baselines.grid import Grid

problem = lamcts.problems.get("rastrigin-2")
method = Grid()
print(lamcts.optimize(problem.objective(0), problem.space, budget=225, seed=0, method=method))
