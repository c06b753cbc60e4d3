"""Evolution: a Gaussian of fixed width slides over Ackley's ripples."""

import lamcts
from lamcts.baselines.evolution import Evolution

problem = lamcts.problems.get("ackley-10")
method = Evolution(width=0.04)
print(lamcts.optimize(problem.objective(0), problem.space, budget=400, seed=0, method=method))
