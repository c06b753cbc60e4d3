"""Fair comparisons of optimizers: the same instances, seeds, budgets and first points for all."""

from lamcts.comparison.harness import compare
from lamcts.comparison.results import Comparison, Summary
from lamcts.comparison.rivals import RIVALS
from lamcts.comparison.run import Run
from lamcts.comparison.statistics import Estimate, Speedup, speedup

__all__ = ["RIVALS", "Comparison", "Estimate", "Run", "Speedup", "Summary", "compare", "speedup"]
