"""TuRBO: Thompson sampling inside a trust region."""

import lamcts
from lamcts.local.turbo import restarted_turbo

problem = lamcts.problems.get("ackley-3")
method = restarted_turbo()
print(lamcts.optimize(problem.objective(0), problem.space, budget=40, seed=0, method=method))
