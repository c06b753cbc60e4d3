"""BO on a random forest, which learns to ignore the inputs that do not matter."""

import lamcts
from lamcts.baselines.smac import smac

problem = lamcts.problems.get("levy-2in10")
method = smac(trees=16)
print(lamcts.optimize(problem.objective(0), problem.space, budget=50, seed=0, method=method))
