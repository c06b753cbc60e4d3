"""One of our studies, kept in step with the trials of an Optuna study."""

import logging
import statistics
from typing import Any

import numpy as np
import optuna
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from lamcts.integrations.optuna.declared import Declared
from lamcts.integrations.optuna.inference import infer
from lamcts.study import Exhausted, Study, Trial
from lamcts.study.outcome import Outcome

logger = logging.getLogger("lamcts")


class Mirror:
    """Optuna's storage holds the truth, so this can start afresh whenever the space changes."""

    def __init__(
        self, source: optuna.Study, seed: int, declared: Declared, settings: dict[str, Any]
    ) -> None:
        self.guess = infer([], declared.distributions)
        self._name, self._seed, self._declared = source.study_name, seed, declared
        self._signs = np.array(
            [-1 if d is StudyDirection.MAXIMIZE else 1 for d in source.directions]
        )
        self._settings: dict[str, Any] = settings | {"maximize": [False] * len(self._signs)}
        Study([(0, 1)], **self._settings)  # the method may be unable to honour them
        self._limits: list[str] = []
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
        complete = [t for t in fresh if t.state is TrialState.COMPLETE]
        self._losses += [self._signs[0] * t.values[0] for t in complete]
        before = self.guess.parameters, self._limits
        self._limits = sorted({*self._limits, *(name for t in complete for name in _limits(t))})
        if not all(map(self.guess.explains, fresh)):
            self.guess = infer(list(self._finished.values()), self._declared.distributions)
        changed = self._study is None or (self.guess.parameters, self._limits) != before
        if self.guess.parameters and changed:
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
        x0 = self.guess.values(self._finished[min(self._finished)]) if self._finished else None
        if x0 is not None and (space.objection(x0) or not self._declared.allows(x0)):
            x0 = None
        # Workers that share a seed begin at different trials, and so draw different points.
        seed = int(np.random.default_rng([self._seed, number]).integers(2**32))
        constraints = self._declared.constraints()
        self._study = Study(space, seed=seed, x0=x0, constraints=constraints, **self._settings)
        self._asked, self._exhausted = {}, False

    def _record(self, trial: FrozenTrial) -> None:
        if self._study is None:
            return
        if asked := self._asked.pop(trial.number, None):
            # Enqueued values override one proposal. Any other difference, such as a parameter
            # that another sampler pins, would recur, so it counts as part of the objective.
            ran = self.guess.values(trial) if "fixed_params" in trial.system_attrs else None
            self._study.tell(asked, self._returned(trial), ran)
        elif (x := self.guess.values(trial)) is not None:
            self._study.add(x, self._returned(trial))

    def _returned(self, trial: FrozenTrial) -> dict[str, Any]:
        """A constraint that a trial has not set counts as met, as it does for Optuna."""
        limits = _limits(trial)
        if trial.state is not TrialState.COMPLETE and limits.keys() < set(self._limits):
            return {"value": None}  # it did not come as far as measuring them
        constraints = [limits.get(name, 0.0) for name in self._limits]
        error = self._standard_error(trial)
        return {"value": self._loss(trial), "constraints": constraints, "standard_error": error}

    def _standard_error(self, trial: FrozenTrial) -> Any:
        """A finished trial cannot be mended, so a bad one must not stop the study for good."""
        if not self._settings["noisy"] or trial.state is not TrialState.COMPLETE:
            return None
        given = trial.user_attrs.get("standard_error")
        try:
            Outcome.of({"value": trial.values, "standard_error": given}, len(self._signs))
        except (TypeError, ValueError) as error:
            logger.warning("The standard_error of trial %d is not used: %s", trial.number, error)
            return None
        return given

    def _loss(self, trial: FrozenTrial) -> Any:
        if trial.state is TrialState.COMPLETE:
            return self._signs * trial.values
        if trial.state is TrialState.FAIL or trial.last_step is None or not self._losses:
            return None
        # An early value may flatter a pruned trial, which must never pass for a good one.
        reported = self._signs[0] * trial.intermediate_values[trial.last_step]
        return max(reported, statistics.median_high(self._losses))


def _limits(trial: FrozenTrial) -> dict[str, float]:
    """What `Trial.set_constraint` stored. Optuna has it from version 5."""
    return getattr(trial, "constraints", {})
