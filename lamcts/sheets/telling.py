"""Works out what a sheet holds that a study does not know yet."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from lamcts.remote.layout import Layout, own_column
from lamcts.sheets.cells import FAILED, could_show, is_number, rounding_interval
from lamcts.sheets.reading import Row, Sheet
from lamcts.study import Outcome, Study, Trial

# Rounding by less than this share of a range is taken for a spreadsheet's doing, not an edit.
_NEGLIGIBLE = 1e-3


@dataclass
class News:
    """Results to store. An `x` goes with a told trial only if its row was edited."""

    told: list[tuple[Trial, Outcome, Any]] = field(default_factory=list)
    added: list[tuple[Any, Outcome]] = field(default_factory=list)
    known: int = 0

    def store(self, study: Study) -> list[Trial]:
        for trial, outcome, x in self.told:
            study.tell(trial, outcome, x)
        return [trial for trial, _, _ in self.told] + [study.add(*entry) for entry in self.added]


@dataclass(frozen=True)
class _Entry:
    """A row that has a result."""

    row: int
    trial: Trial | None
    x: Any
    texts: dict[str, str]
    results: list[str]
    outcome: Outcome


def find_news(sheet: Sheet, study: Study) -> News:
    """Raises at a bad row. The study is not changed."""
    entries = list(_entries(sheet, study))
    matcher = _Matcher(study, {entry.trial.number for entry in entries if entry.trial})
    # Exact repeats go first, so that a row never claims the trial that belongs to a similar one.
    for entry in [entry for entry in entries if not matcher.claim_exact(entry)]:
        with sheet.blaming(entry.row):
            matcher.place(entry)
    return matcher.news


def _entries(sheet: Sheet, study: Study) -> Iterator[_Entry]:
    space = study.space
    rows_of: dict[int, int] = {}
    names = sheet.layout.required + sheet.layout.optional
    for row in sheet.rows:
        cells = {name: row.cells.get(own_column(name, space.variables), "") for name in names}
        if not (results := list(filter(None, cells.values()))):
            continue
        with sheet.blaming(row.number):
            trial = _trial(row, study)
            if trial and rows_of.setdefault(trial.number, row.number) != row.number:
                raise ValueError(
                    f"trial {trial.number} has a result in row {rows_of[trial.number]} too: "
                    "clear the trial cell of a repeat"
                )
            x = space.from_texts({name: row.cells[name] for name in space.variables})
            # Numbers keep the digits that the sheet shows; choices get their proper spelling.
            texts = {
                name: row.cells[name] if is_number(row.cells[name]) and is_number(text) else text
                for name, text in space.to_texts(x).items()
            }
            outcome = _outcome(cells, sheet.layout)
        yield _Entry(row.number, trial, x, texts, results, outcome)


def _trial(row: Row, study: Study) -> Trial | None:
    if not (cell := row.cells.get(own_column("trial", study.space.variables))):
        return None
    if is_number(cell) and float(cell).is_integer() and 0 <= float(cell) < len(study.trials):
        return study.trials[int(float(cell))]
    raise ValueError(
        f"this study has no trial {cell!r:.80}: leave the trial cell empty in a row of your own"
    )


def _outcome(cells: dict[str, str], layout: Layout) -> Outcome:
    for cell in cells.values():
        if failure := re.fullmatch(rf"{FAILED}(?:\s*:(.*))?", cell, re.IGNORECASE | re.DOTALL):
            return Outcome(reason=(failure[1] or "").strip() or "marked as failed")
    names = list(cells) if any(cells[name] for name in layout.optional) else layout.required
    for name in names:
        if not (cell := cells[name]):
            raise ValueError(f"its {name} is empty: fill that in, or leave all its results empty")
        if not (is_number(cell) and math.isfinite(float(cell))):
            raise ValueError(
                f"the {name} {cell!r:.80} is not a number: "
                f"write one, or {FAILED!r} for a failure, or nothing while it is pending"
            )
        if name in layout.optional and float(cell) < 0:
            raise ValueError(f"its {name} is {cell}: write zero or more")
    return Outcome.of(layout.returned([float(cells[name]) for name in names]), layout.objectives)


class _Column:
    """Trials in the order of one of their cells, so that a row need not be compared with all."""

    def __init__(self, trials: list[Trial], cell: Callable[[Trial], str]) -> None:
        numbers = {t: float(text) if is_number(text := cell(t)) else math.inf for t in trials}
        self._trials = sorted(trials, key=numbers.__getitem__)
        self._numbers = sorted(numbers.values())

    def near(self, shown: str) -> list[Trial]:
        """Those whose number could be shown so or, for other text, those without a number."""
        low, high = rounding_interval(shown) if is_number(shown) else (math.inf, math.inf)
        return self._trials[bisect_left(self._numbers, low) : bisect_right(self._numbers, high)]


class _Matcher:
    """Pairs rows with trials, each trial at most once: two equal rows are two measurements."""

    def __init__(self, study: Study, claimed: set[int]) -> None:
        self.news = News()
        self._space, self._claimed = study.space, claimed
        self._texts = cache(lambda trial: study.space.to_texts(trial.x))
        finished, pending = [trial for trial in study.trials if trial.outcome], study.pending
        self._by_value = _Column(finished, lambda trial: repr(trial.value))
        self._pending_by = cache(lambda name: _Column(pending, lambda t: self._texts(t)[name]))
        self._by_content = defaultdict(list)
        for trial in finished:
            if trial.number not in claimed:
                self._by_content[study.space.key(trial.x), _numbers(trial)].append(trial)

    def claim_exact(self, entry: _Entry) -> bool:
        same = self._by_content[self._space.key(entry.x), entry.outcome.numbers]
        if entry.trial or not same:
            return False
        self._claimed.add(same.pop().number)
        self.news.known += 1
        return True

    def place(self, entry: _Entry) -> None:
        trial = entry.trial or self._recognise(entry)
        if trial is None:
            self.news.added.append((entry.x, entry.outcome))
            return
        self._claimed.add(trial.number)
        if trial.outcome is None:
            self.news.told.append((trial, entry.outcome, self._edited(entry, trial)))
        elif self._could_show(entry, trial):
            self.news.known += 1
        else:
            raise ValueError(
                f"trial {trial.number} was told before, with "
                f"{trial.reason or ', '.join(map(repr, _numbers(trial)))} at "
                f"{self._space.show(trial.x)}: clear the trial cell if this is a new measurement"
            )

    def _recognise(self, entry: _Entry) -> Trial | None:
        """The trial that a row without a number stands for, if any."""
        finished = self._by_value.near(entry.results[0] if entry.outcome.values else FAILED)
        pending = min((self._pending_by(n).near(text) for n, text in entry.texts.items()), key=len)
        free = (trial for trial in finished + pending if trial.number not in self._claimed)
        alike = [trial for trial in free if self._could_show(entry, trial)]
        for trial in alike:
            if self._edited(entry, trial) is None and self._same_value(entry, trial):
                return trial
        for trial in filter(lambda trial: trial.outcome, alike):
            raise ValueError(
                f"it looks like trial {trial.number} with its numbers rounded: if it is, write "
                f"{trial.number} in its trial cell, and if not, give its numbers more decimals"
            )
        return None

    def _could_show(self, entry: _Entry, trial: Trial) -> bool:
        if trial.outcome is None:
            same_result = True
        elif trial.reason is not None:
            same_result = entry.outcome.reason is not None
        else:
            exact = list(map(repr, _numbers(trial)))
            same_result = len(exact) == len(entry.results) and all(
                map(could_show, entry.results, exact)
            )
        texts = self._texts(trial).items()
        return same_result and all(could_show(entry.texts[name], text) for name, text in texts)

    def _same_value(self, entry: _Entry, trial: Trial) -> bool:
        return trial.value is None or math.isclose(
            trial.value, entry.outcome.values[0], rel_tol=_NEGLIGIBLE
        )

    def _edited(self, entry: _Entry, trial: Trial) -> Any | None:
        """The row's `x` with negligible rounding undone, or None if that is the trial's own."""
        space, texts = self._space, dict(entry.texts)
        shifts = np.abs(space.encode(entry.x) - space.encode(trial.x))
        large = {
            name for name, shift in zip(space.names, shifts, strict=True) if shift > _NEGLIGIBLE
        }
        for name, asked in self._texts(trial).items():
            if name not in large and could_show(texts[name], asked):
                texts[name] = asked
            else:
                _check_decimal_mark(name, texts[name], asked)
        x = space.from_texts(texts)
        return None if space.key(x) == space.key(trial.x) else x


def _numbers(trial: Trial) -> tuple[float, ...]:
    return trial.outcome.numbers if trial.outcome else ()


def _check_decimal_mark(name: str, shown: str, asked: str) -> None:
    """A spreadsheet that expects decimal commas takes the point for a thousands separator."""
    if is_number(shown) and is_number(asked) and "." in asked and not asked.endswith(".0"):
        without_mark = float(asked.replace(".", "").partition("e")[0])
        if abs(without_mark) >= 1000 and math.isclose(float(shown), without_mark, rel_tol=1e-2):
            raise ValueError(
                f"{name} is {shown}, which is {asked} without its decimal point: "
                "get a sheet for your spreadsheet with `lamcts ask --pending --decimal-comma`"
            )
