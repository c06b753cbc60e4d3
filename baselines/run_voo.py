"""VOO: most points fall in the Voronoi cell of the best one."""

import lamcts
from lamcts.baselines.voo import Voo

problem = lamcts.problems.get("rosenbrock-4")
method = Voo(exploration=0.3)
print(lamcts.optimize(problem.objective(0), problem.space, budget=300, seed=0, method=method))
