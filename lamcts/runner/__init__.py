"""The one loop that calls `f`, and the places where it can do so."""

from lamcts.runner.evaluator import WorkerError
from lamcts.runner.optimize import optimize

__all__ = ["WorkerError", "optimize"]
