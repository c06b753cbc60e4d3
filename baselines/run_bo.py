"""Plain Bayesian optimization: one Gaussian process of the whole space."""

import lamcts
from lamcts.local.bo import BayesianOptimization

problem = lamcts.problems.get("levy-3")
method = BayesianOptimization()
print(lamcts.optimize(problem.objective(0), problem.space, budget=40, seed=0, method=method))
