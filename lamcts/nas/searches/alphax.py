"""AlphaX (Wang et al., 2020): tree search over partly built networks, helped by a predictor."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lamcts.arrays import Array
from lamcts.checks import check_count, check_number
from lamcts.models.losses import fill_failures
from lamcts.nas.searches.history import History
from lamcts.nas.spaces.base import Codes
from lamcts.search import Strategy, Task
from lamcts.tree.selection import ucb

_OPEN = -1
_COMPLETIONS, _DESCENTS, _REMEMBERED = 64, 20, 1000


@dataclass(frozen=True)
class AlphaX:
    """An action settles one decision, such as a connection or a layer's operation.

    Attributes:
        cp: The weight of exploration, for results that are scaled from 0 to 1.
        simulations: Random completions whose values are predicted, for each one that is trained.
        retrain_every: Results between two trainings of the predictor.
        layers: The predictor's hidden layers.
    """

    cp: float = 2.0
    simulations: int = 10
    retrain_every: int = 100
    layers: tuple[int, ...] = (512, 2048, 2048, 512)

    def __post_init__(self) -> None:
        check_number("cp", self.cp, least=0)
        check_count("simulations", self.simulations)
        check_count("retrain_every", self.retrain_every)
        for width in self.layers:
            check_count("layers", width)

    def start(self, task: Task) -> Strategy:
        return _Building(self, task)


@dataclass(eq=False)
class _State:
    """A partly built network. Visits that are pending, failed or invalid have no loss."""

    visits: int = 0
    losses: int = 0
    total: float = 0.0
    children: dict[tuple[int, int], "_State"] = field(default_factory=dict)

    def reward(self, best: float, worst: float) -> float:
        """The mean over all visits, from 0 for the worst result to 1 for the best."""
        if self.losses == 0 or best == worst:
            return self.losses / self.visits
        return (worst * self.losses - self.total) / (worst - best) / self.visits


class _Building(Strategy):
    def __init__(self, settings: AlphaX, task: Task) -> None:
        self.settings, self.task = settings, task
        self.history = History(task, "alphax")
        self.space = self.history.space
        self.actions = [(d, o) for d, levels in enumerate(self.space.levels) for o in range(levels)]
        self.root = _State()
        self.best, self.worst = np.inf, -np.inf
        self.predictor: _Predictor | None = None
        self.untaught = 0
        self.waiting: dict[int, tuple[list[_State], float | None]] = {}

    def propose(self) -> Array:
        if self.untaught >= self.settings.retrain_every:
            rows, self.untaught = self.history.finished[-_REMEMBERED:], 0
            points, losses = self.task.samples.points[rows], self.history.losses[rows]
            self.predictor = _Predictor(points, losses, self.settings.layers, self.task.rng)
        for _ in range(_DESCENTS):
            path, partial = self._descend()
            completions = self._complete(partial)
            if len(untried := self.history.untried(completions)):
                simulated = self.space.to_points(completions[-self.settings.simulations :])
                predicted = self.predictor.mean_loss(simulated) if self.predictor else None
                self.waiting[len(self.task.samples)] = path, predicted
                return self.space.to_points(untried[0])
        return self.space.sample(1, self.task.rng)[0]

    def observe(self, row: int) -> None:
        self.untaught += bool(self.task.samples.inside[row])
        path, predicted = self.waiting.pop(row, ([], None))
        if np.isfinite(loss := self.history.losses[row]):
            self.best, self.worst = min(self.best, loss), max(self.worst, loss)
            for state in path:
                state.losses += 1
                state.total += loss if predicted is None else (loss + predicted) / 2

    def _descend(self) -> tuple[list[_State], Codes]:
        """The visited states down to a new one, and the decisions that were taken on the way."""
        path, partial = [self.root], np.full(self.space.dim, _OPEN)
        while path[-1].visits and _OPEN in partial:
            action = self._act(path[-1], partial)
            partial[action[0]] = action[1]
            path.append(path[-1].children.setdefault(action, _State()))
        for state in path:
            state.visits += 1
        return path, partial

    def _act(self, state: _State, partial: Codes) -> tuple[int, int]:
        unknown = [a for a in self.actions if partial[a[0]] == _OPEN and a not in state.children]
        if unknown:
            return unknown[self.task.rng.integers(len(unknown))]

        def bound(action: tuple[int, int]) -> float:
            child = state.children[action]
            reward = child.reward(self.best, self.worst)
            return ucb(reward, child.visits, state.visits, self.settings.cp)

        return max(state.children, key=bound)

    def _complete(self, partial: Codes) -> Codes:
        rest = self.space.guess(_COMPLETIONS, self.task.rng)
        codes, valid = self.space.standardise(np.where(partial == _OPEN, rest, partial))
        return codes[valid]


class _Predictor:
    """The paper's meta-DNN. Clipping its output stands in for the final sigmoid."""

    def __init__(
        self, points: Array, losses: Array, layers: tuple[int, ...], rng: np.random.Generator
    ) -> None:
        from sklearn.exceptions import ConvergenceWarning  # slow to import
        from sklearn.neural_network import MLPRegressor
        from sklearn.preprocessing import minmax_scale

        losses = fill_failures(losses)
        self._best, self._worst = losses.min(), losses.max()
        targets = minmax_scale(losses / (abs(losses).max() or 1))  # the range may overflow
        self._network: Any = MLPRegressor(
            hidden_layer_sizes=layers,
            learning_rate_init=2e-4,
            max_iter=20,
            batch_size=min(128, len(points)),
            random_state=int(rng.integers(2**32)),
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._network.fit(points.astype(np.float32), targets.astype(np.float32))

    def mean_loss(self, points: Array) -> float:
        share = float(self._network.predict(points.astype(np.float32)).clip(0, 1).mean())
        return (1 - share) * self._best + share * self._worst
