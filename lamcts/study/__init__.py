"""The state of one optimization: its trials, and the result that they add up to."""

from lamcts.study.result import Result
from lamcts.study.study import Exhausted, Study
from lamcts.study.trial import Outcome, Status, Trial

__all__ = ["Exhausted", "Outcome", "Result", "Status", "Study", "Trial"]
