"""What a study has found."""

import math
import os
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lamcts import report
from lamcts.extras import require
from lamcts.report.table import columns
from lamcts.space import Space
from lamcts.study.trial import Status, Trial

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The best point and the whole history, in the user's sign and units.

    Attributes:
        best: The best trial inside the space, or None if none succeeded.
        trials: Every finished trial, in the order of asking.
        message: Why the run stopped.
        seed: Repeats the run, also when none was given.
    """

    best: Trial | None
    trials: list[Trial]
    message: str
    space: Space
    maximize: bool
    seed: int

    @property
    def success(self) -> bool:
        return self.best is not None

    @property
    def x(self) -> Any:
        return self.best.x if self.best else None

    @property
    def fun(self) -> float:
        return math.nan if self.best is None or self.best.value is None else self.best.value

    @property
    def nfev(self) -> int:
        return len(self.trials)

    @property
    def failures(self) -> Counter[str]:
        """How often each reason for failure occurred."""
        return Counter(str(t.reason) for t in self.trials if t.status is Status.FAILED)

    def explain(self) -> str:
        """In words: which inputs matter, which of their ranges are good, and how sure that is."""
        return report.explain(self)

    def report(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the explanation, the pictures and the best trials as one self-contained page."""
        return report.write_html(self, path)

    def to_dataframe(self) -> "pandas.DataFrame":
        """A row for each trial: `trial`, a column for each parameter, `value`, `status`, `reason`.

        If a parameter has one of those four names, our column gains an underscore.
        """
        return require("pandas", "pandas").DataFrame(columns(self))

    def __repr__(self) -> str:
        lines = {}
        if self.best:
            extreme = "highest" if self.maximize else "lowest"
            lines["fun"] = f"{self.fun:.8g} (the {extreme} value, at trial {self.best.number})"
            lines["x"] = self.space.show(self.x)
        lines["nfev"] = str(self.nfev)
        if failures := self.failures:
            commonest = [f"{count} x {reason:.200}" for reason, count in failures.most_common(3)]
            lines["failed"] = "\n".join([str(failures.total()), *commonest])
        lines["message"] = self.message
        return "\n".join(
            f"{name:>7}: {textwrap.indent(text, ' ' * 9).lstrip()}" for name, text in lines.items()
        )
