"""Watch LA-MCTS minimise Ackley's function in 20 dimensions, with its optimum moved off centre."""

import numpy as np

import lamcts
from lamcts.problems.functions import ackley

optimum = np.random.default_rng(1).uniform(-3, 8, 20)
result = lamcts.optimize(lambda x: ackley(x - optimum), [(-5, 10)] * 20, seed=0, progress=True)
print(result)
print(f"The largest error in x is {np.abs(result.x - optimum).max():.2g}.")
