"""The one loop that calls `f`."""

from lamcts.runner.optimize import optimize

__all__ = ["optimize"]
