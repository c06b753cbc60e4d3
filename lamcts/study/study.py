"""Ask and tell."""

import logging
import os
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, overload

import numpy as np

from lamcts.checks import check_count
from lamcts.search import Method
from lamcts.space import as_space
from lamcts.study.contents import Contents, JournalError
from lamcts.study.goal import Goal
from lamcts.study.interrupts import uninterrupted
from lamcts.study.journal import Journal
from lamcts.study.outcome import Outcome
from lamcts.study.records import Event, Header, Record, Terms
from lamcts.study.replay import replayed, told
from lamcts.study.result import Result
from lamcts.study.searcher import Searcher
from lamcts.study.trial import Status, Trial
from lamcts.study.verdict import Verdict, judge

logger = logging.getLogger("lamcts")

MAX_BUDGET = 1_000_000


class Exhausted(Exception):
    """Every point of the space has been asked for."""


class Study:
    """An optimization whose loop the caller owns: `ask` for points, then `tell` their values.

    The arguments are those of `optimize`. Here `budget` only helps the method to plan. A journal
    of more than `max_replay` trials opens fast, but does not go on exactly as it would have.
    """

    def __init__(
        self,
        bounds: Any,
        *,
        budget: int | None = None,
        seed: int | None = None,
        method: str | Method = "lamcts",
        maximize: bool | Sequence[bool] = False,
        x0: Any = None,
        journal: str | os.PathLike[str] | None = None,
        constraints: Any = None,
        noisy: bool = False,
        max_replay: int = 2000,
    ) -> None:
        self.space = as_space(bounds)
        self.budget = min(max(20 * self.space.dim, 100), 2000) if budget is None else budget
        self.seed = int(np.random.default_rng().integers(2**32)) if seed is None else seed
        check_count("budget", self.budget, most=MAX_BUDGET)
        check_count("seed", self.seed, least=0)
        check_count("max_replay", max_replay, least=0)
        self.trials: list[Trial] = []
        self._x0 = None if x0 is None else self._read_start(x0)
        self.goal = Goal.of(self.space, maximize, noisy, constraints, self._x0)
        self._method = self.goal.method(method, self.space)
        self._constraint_counts: set[int] = set()
        self._verdict: Verdict | None = None
        self._unlearned: deque[Record] = deque()
        self._inherited: deque[Trial] = deque()
        self._notices: list[Record] = []  # saved with the next ask, so looking changes nothing
        self._searcher = self._start_searcher(0)
        self._journal = None if journal is None else Journal(journal)
        if self._journal:
            try:
                self._resume(self._journal, max_replay, keep_seed=seed is not None)
            except BaseException:
                self.close()
                raise

    @overload
    def ask(self) -> Trial: ...
    @overload
    def ask(self, n: int) -> list[Trial]: ...
    def ask(self, n: int | None = None) -> Trial | list[Trial]:
        """One trial, or a list of `n`, chosen with the pending ones in mind.

        Trials that the journal held as pending come first. The list is shorter if the space runs
        out. `Exhausted` is raised if nothing is left.
        """
        if n is not None:
            check_count("n", n, most=MAX_BUDGET)
        asked: list[Trial] = []
        while len(asked) < (n or 1) and (trial := self._next_inherited() or self._next_new()):
            asked.append(trial)
        if not asked:
            raise Exhausted("The space is exhausted: every point in it has been tried.")
        return asked[0] if n is None else asked

    def tell(self, trial: Trial, value: Any, x: Any = None) -> None:
        """Record a trial's value. NaN, an infinity, None or an exception records a failure.

        Give `x` if the point that was really run is not the one that was asked for.
        """
        self.deliver(trial, value, x)
        self._learn()

    def deliver(self, trial: Trial, value: Any, x: Any = None) -> None:
        """As `tell`, but safe in another thread during `ask`: the method learns of it later."""
        if not isinstance(trial, Trial):
            raise TypeError(f"trial={trial!r:.80} is not from ask(): use add(x, value) instead")
        if trial.number >= len(self.trials) or self.trials[trial.number] is not trial:
            raise ValueError(f"trial {trial.number} is not this study's: use add(x, value) instead")
        if trial.status is not Status.PENDING:
            raise ValueError(
                f"trial {trial.number} was told before: use add(x, value) to repeat it"
            )
        x = None if x is None else self._read("x", x)
        self._commit(Record(Event.TELL, trial.number, x, self._outcome(value, x)))

    def add(self, x: Any, value: Any) -> Trial:
        """Record a result from elsewhere. One outside the space informs but is never the best."""
        x = self._read("x", x)
        self._commit(Record(Event.ADD, len(self.trials), x, self._outcome(value, x)))
        self._learn()
        return self.trials[-1]

    @property
    def pending(self) -> list[Trial]:
        """The trials that were asked for and not told yet."""
        return [trial for trial in self.trials if trial.outcome is None]

    def leave_pending(self) -> None:
        """Keep `ask` from handing out the journal's pending trials, which someone is running."""
        self._inherited.clear()

    @property
    def best(self) -> Trial | None:
        """As in `Result`. Under noise this fits a model, so it takes a moment."""
        row = self._judge().best
        return None if row is None else self.trials[row]

    def result(self, message: str = "The study is open.") -> Result:
        verdict, samples = self._judge(), self._searcher.samples
        finished = [self.trials[row] for row in samples.finished]
        return Result.of(verdict, finished, message, self.space, self.goal, self.seed)

    def _judge(self) -> Verdict:
        self._learn()
        self._verdict = self._verdict or judge(self.space, self._searcher.samples, self.goal.noisy)
        return self._verdict

    def close(self) -> None:
        """Free the journal for another writer. Nothing is lost if this is never called."""
        if self._journal:
            self._journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def restore(self, contents: Contents, max_replay: int, recheck: bool = True) -> None:
        """Fill an empty study from a journal. `recheck` judges it by this study's constraints."""
        if contents.header and (found := list(contents.header.differences(self._header()))):
            raise JournalError(
                f"{contents.path} belongs to another study: {'; '.join(found[:5])}. "
                "Use the same space and direction, or name another file."
            )
        records = contents.records(self.space)
        for i, record in enumerate(records):
            if recheck and record.outcome and (self.goal.feasible or record.outcome.breach):
                x = self.trials[record.trial].x if record.x is None else record.x
                records[i] = replace(record, outcome=self.goal.judged(record.outcome, x))
            self._update_trials(records[i])
        self._inherited.extend(self.pending)
        short = len(self.trials) <= max_replay
        searcher = replayed(self._start_searcher, records) if short else None
        self._searcher = searcher or told(self._start_searcher, records)
        if searcher is None and self.trials:
            self._notices.append(Record(Event.RESTART))
        if contents.budget() != self.budget:
            self._notices.append(Record(Event.BUDGET, budget=int(self.budget)))
        if (contents.terms() if contents.header else Terms(self.goal.noisy)) != self.goal.terms:
            self._notices.append(Record(Event.TERMS, terms=self.goal.terms))

    def _resume(self, journal: Journal, max_replay: int, keep_seed: bool) -> None:
        contents = journal.read()
        if contents.header and not keep_seed:
            self.seed = contents.header.seed
        self.restore(contents, max_replay)
        if contents.header and contents.header.seed != self.seed:
            logger.warning("%s holds trials made with seed %d.", journal.path, contents.header.seed)
        if contents.terms().constraints and not self.goal.feasible:
            logger.warning("%s was made with constraints, and this run has none.", journal.path)
        journal.begin(contents, self._header())

    def _header(self) -> Header:
        return Header(self.space.describe(), self.goal.maximize, int(self.seed), self.goal.noisy)

    def _start_searcher(self, stream: int) -> Searcher:
        return Searcher(
            self.space,
            self._method,
            budget=self.budget,
            seed=self.seed,
            goal=self.goal,
            x0=self._x0,
            stream=stream,
        )

    def _next_inherited(self) -> Trial | None:
        while self._inherited:
            if (trial := self._inherited.popleft()).outcome is None:
                if (breach := self.goal.breach(trial.x)) is None:
                    return trial
                self.tell(trial, Outcome(reason=f"not run, for {breach}"))
        return None

    def _next_new(self) -> Trial | None:
        self._learn()
        if (x := self._searcher.propose()) is None:
            return None
        self._commit(*self._notices, Record(Event.ASK, len(self.trials), x))
        self._notices.clear()
        return self.trials[-1]

    def _commit(self, *records: Record) -> None:
        """The disk changes first, so that memory never holds what a crash would lose."""
        with uninterrupted():
            if self._journal:
                self._save(self._journal, records)
            for record in records:
                self._update_trials(record)
            self._unlearned.extend(records)

    def _save(self, journal: Journal, records: tuple[Record, ...]) -> None:
        try:
            journal.append([record.dump(self.space) for record in records])
        except OSError as error:
            message = f"Cannot write to the journal {journal.path}: {error.strerror}."
            if outcome := (last := records[-1]).outcome:
                x = self.space.dump(self.trials[last.trial].x if last.x is None else last.x)
                gave = outcome.reason or ", ".join(map(repr, outcome.values))
                message += f" This result is not saved: trial {last.trial} gave {gave} at x = {x}."
            raise OSError(error.errno, message) from None

    def _update_trials(self, record: Record) -> None:
        if record.opens_trial:
            self.trials.append(Trial(record.trial, record.x))
        if record.outcome:
            self.trials[record.trial].finish(record.outcome, record.x)
            if record.outcome.values:
                self._constraint_counts.add(len(record.outcome.constraints))

    def _learn(self) -> None:
        if self._unlearned:
            self._verdict = None
            with uninterrupted():
                self._searcher.learn(self._unlearned.popleft() for _ in range(len(self._unlearned)))

    def _outcome(self, returned: Any, x: Any) -> Outcome:
        """`x` is None for a point that we proposed."""
        outcome = Outcome.of(returned, len(self.goal.maximize))
        count, counts = len(outcome.constraints), self._constraint_counts
        if outcome.values and counts and count not in counts:
            raise ValueError(
                f"f returned {returned!r:.200} with {count} constraints, and earlier results have "
                f"{max(counts)}: give the same ones every time"
            )
        if outcome.standard_errors and not self.goal.noisy:
            raise ValueError(f"f returned {returned!r:.200} with a standard error: pass noisy=True")
        return outcome if x is None else self.goal.judged(outcome, x)

    def _read(self, name: str, x: Any) -> Any:
        try:
            return self.space.read(x)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name} is not valid: {error}") from None

    def _read_start(self, x0: Any) -> Any:
        start = self._read("x0", x0)
        if objection := self.space.objection(start):
            raise ValueError(f"x0 must lie inside the space, but {objection}")
        return start
