"""Random search: the level that every other method must beat."""

import lamcts
from lamcts.baselines.random import RandomSearch

problem = lamcts.problems.get("levy-5")
method = RandomSearch()
print(lamcts.optimize(problem.objective(0), problem.space, budget=150, seed=0, method=method))
