"""The state of one optimization: its trials, their journal, and the result that they add up to."""

from lamcts.study.contents import JournalError
from lamcts.study.outcome import Outcome
from lamcts.study.result import Result
from lamcts.study.stored import read_journal
from lamcts.study.study import Exhausted, Study
from lamcts.study.trial import Status, Trial

__all__ = [
    "Exhausted",
    "JournalError",
    "Outcome",
    "Result",
    "Status",
    "Study",
    "Trial",
    "read_journal",
]
