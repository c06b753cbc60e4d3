"""SOO: splitting cells of every size finds a global minimum in few dimensions."""

import lamcts
from lamcts.baselines.soo import Soo

problem = lamcts.problems.get("rastrigin-2")
method = Soo()
print(lamcts.optimize(problem.objective(0), problem.space, budget=300, seed=0, method=method))
