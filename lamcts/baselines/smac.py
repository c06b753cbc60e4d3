"""Bayesian optimization on a random forest, after SMAC (Hutter et al., 2011)."""

from lamcts.local.bo import BayesianOptimization
from lamcts.models.forest import RandomForest


def smac(trees: int = 16) -> BayesianOptimization:
    return BayesianOptimization(surrogate=RandomForest(trees))
