"""One of our studies, kept in step with the trials of an Optuna study."""

import statistics
from typing import Any

import numpy as np
import optuna
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from lamcts.integrations.optuna.inference import Guess, infer
from lamcts.study import Exhausted, Study, Trial


class Mirror:
    """Optuna's storage holds the truth, so this can start afresh whenever the space changes."""

    def __init__(self, source: optuna.Study, seed: int, settings: dict[str, Any]) -> None:
        self.guess = Guess()
        self._name, self._seed, self._settings = source.study_name, seed, settings
        self._sign = -1 if source.direction is StudyDirection.MAXIMIZE else 1
        self._finished: dict[int, FrozenTrial] = {}
        self._running: list[FrozenTrial] = []
        self._losses: list[float] = []
        self._asked: dict[int, Trial] = {}
        self._study: Study | None = None
        self._exhausted = False
        self._current: int | None = None

    def follows(self, source: optuna.Study, trial: FrozenTrial) -> bool:
        """False for another study, even one of the same name, whose trial numbers start again."""
        return source.study_name == self._name and trial.number not in self._finished

    def catch_up(self, source: optuna.Study, number: int) -> None:
        """Take in what has finished, once for each trial `number` that needs values."""
        if number == self._current:
            return
        self._current = number
        unseen = [t for t in source.get_trials(deepcopy=False) if t.number not in self._finished]
        self._running = [t for t in unseen if t.state is TrialState.RUNNING and t.params]
        fresh = [t for t in unseen if t.state.is_finished()]
        self._finished |= {t.number: t for t in fresh}
        self._losses += [self._sign * t.values[0] for t in fresh if t.state is TrialState.COMPLETE]
        if not all(map(self.guess.explains, fresh)):
            before, self.guess = self.guess, infer(list(self._finished.values()))
            if self.guess.parameters != before.parameters:
                fresh = list(self._finished.values())
                self._start(number)
        for trial in fresh:
            self._record(trial)

    def propose(self, number: int) -> dict[str, Any] | None:
        """Values for trial `number`, or None while there is no space or once it is used up."""
        while self._study is not None and not self._exhausted and number not in self._asked:
            try:
                asked = self._study.ask()
            except Exhausted:
                self._exhausted = True
            else:  # Another process may be at this very point. Its result will do.
                others = (t for t in self._running if t.number not in self._asked)
                twin = next((t for t in others if self.guess.values(t) == asked.x), None)
                self._asked[number if twin is None else twin.number] = asked
        return self.proposal(number) or None

    def proposal(self, number: int) -> dict[str, Any]:
        return self._asked[number].x if number in self._asked else {}

    def _start(self, number: int) -> None:
        space = self.guess.space
        first = self.guess.values(self._finished[min(self._finished)])
        x0 = None if first is None or space.objection(first) else first
        # Workers that share a seed begin at different trials, and so draw different points.
        seed = int(np.random.default_rng([self._seed, number]).integers(2**32))
        self._study = Study(space, seed=seed, x0=x0, **self._settings)
        self._asked, self._exhausted = {}, False

    def _record(self, trial: FrozenTrial) -> None:
        if self._study is None:
            return
        if asked := self._asked.pop(trial.number, None):
            # Enqueued values override one proposal. Any other difference, such as a parameter
            # that another sampler pins, would recur, so it counts as part of the objective.
            ran = self.guess.values(trial) if "fixed_params" in trial.system_attrs else None
            self._study.tell(asked, self._loss(trial), ran)
        elif (x := self.guess.values(trial)) is not None:
            self._study.add(x, self._loss(trial))

    def _loss(self, trial: FrozenTrial) -> float | None:
        if trial.state is TrialState.COMPLETE:
            return self._sign * trial.values[0]
        if trial.state is TrialState.FAIL or trial.last_step is None or not self._losses:
            return None
        # An early value may flatter a pruned trial, which must never pass for a good one.
        reported = self._sign * trial.intermediate_values[trial.last_step]
        return max(reported, statistics.median_high(self._losses))
