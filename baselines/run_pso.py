"""A particle swarm gathers at its best point."""

import lamcts
from lamcts.baselines.pso import ParticleSwarm

problem = lamcts.problems.get("levy-5")
method = ParticleSwarm(inertia=0.5)
print(lamcts.optimize(problem.objective(0), problem.space, budget=400, seed=0, method=method))
