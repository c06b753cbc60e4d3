"""The genetic algorithm: crossover pays where inputs act separately."""

import lamcts
from lamcts.baselines.genetic import Genetic

problem = lamcts.problems.get("rastrigin-10")
method = Genetic(mutation=0.1)
print(lamcts.optimize(problem.objective(0), problem.space, budget=600, seed=0, method=method))
