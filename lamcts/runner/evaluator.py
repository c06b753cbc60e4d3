"""Where `f` is called. The simplest place is here and now."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

Done = Callable[[Any], None]

_NOTHING = object()


class WorkerError(RuntimeError):
    """The workers cannot go on. It is no point's fault, so the trial stays pending."""


class Evaluator(ABC):
    def capacity(self) -> int:
        """How many evaluations can run at once, just now."""
        return 1

    @abstractmethod
    def start(self, x: Any, done: Done) -> None:
        """See to it that `done` gets what `f(x)` returns or raises, or else a `WorkerError`.

        It may be called from any thread, and more than once.
        """

    def close(self) -> None:  # noqa: B027 - not every evaluator has something to end
        """Hand over the evaluations that have finished, and end the others."""


class InProcess(Evaluator):
    def __init__(self, f: Callable[[Any], Any]) -> None:
        self._f = f

    def start(self, x: Any, done: Done) -> None:
        returned = _NOTHING
        try:
            try:
                returned = self._f(x)
            except Exception as error:
                returned = error
            done(returned)
        except KeyboardInterrupt:
            if returned is not _NOTHING:
                done(returned)
            raise
