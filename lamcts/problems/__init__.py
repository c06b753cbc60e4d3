"""Problems to try optimizers on: test functions, COCO's suite and control tasks."""

from lamcts.problems.coco import bbob
from lamcts.problems.control import ENVIRONMENTS, LinearPolicy, control
from lamcts.problems.functions import FUNCTIONS
from lamcts.problems.names import get
from lamcts.problems.problem import Problem
from lamcts.problems.synthetic import Landscape, synthetic

__all__ = [
    "ENVIRONMENTS",
    "FUNCTIONS",
    "Landscape",
    "LinearPolicy",
    "Problem",
    "bbob",
    "control",
    "get",
    "synthetic",
]
