"""Any BoTorch model as a surrogate, on a GPU if there is one."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from lamcts.arrays import Array
from lamcts.extras import require
from lamcts.models.gp.warp import relative_gaps
from lamcts.models.surrogate import Posterior

torch = require("torch", "torch")
botorch = require("botorch", "torch")
gpytorch = require("gpytorch", "torch")
linear_operator = require("linear_operator", "torch")

_NUMERICAL_ERRORS = (
    botorch.exceptions.ModelFittingError,
    linear_operator.utils.errors.NanError,
    linear_operator.utils.errors.NotPSDError,
    torch.linalg.LinAlgError,
)
_FIT_ITERATIONS = 25


def maximise_likelihood(model: Any) -> None:
    """Tune an exact GP with a few steps, which suffice because each fit continues the last."""
    if not isinstance(model, gpytorch.models.ExactGP):
        raise TypeError(
            f"model gave a {type(model).__name__}, which is not an exact GP: "
            "also pass train=, a function that fits it"
        )
    botorch.fit.fit_gpytorch_mll(
        gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model),
        optimizer_kwargs={"options": {"maxiter": _FIT_ITERATIONS}},
        warning_handler=lambda warning: True,  # a stalled line search needs no second attempt
    )


@dataclass(frozen=True)
class BoTorchModel:
    """A surrogate made from a BoTorch model.

    Attributes:
        model: Builds the model from float64 tensors: points `(n, dim)` of order 1, which need not
            lie in the unit cube, and standardised losses `(n, 1)`.
        train: Fits a built model in place.
    """

    model: Callable[[Any, Any], Any] = botorch.models.SingleTaskGP
    train: Callable[[Any], Any] = maximise_likelihood

    def __post_init__(self) -> None:
        if isinstance(self.model, torch.nn.Module) or not callable(self.model):
            raise TypeError(
                f"model={self.model!r:.80} cannot build a model: pass a class such as "
                "SingleTaskGP, or a function of (train_X, train_Y)"
            )

    def fit(
        self, points: Array, losses: Array, previous: Posterior | None = None, tune: bool = True
    ) -> "BoTorchPosterior":
        earlier = previous.model if isinstance(previous, BoTorchPosterior) else None
        return BoTorchPosterior(self, points, _standardised(losses), earlier, tune)


class BoTorchPosterior:
    def __init__(
        self, settings: BoTorchModel, points: Array, targets: Array, earlier: Any, tune: bool
    ) -> None:
        self._settings, self._points, self.targets = settings, points, targets
        with _contained():
            self.model = settings.model(_tensor(points), _tensor(targets[:, None]))
            if not _inherit(self.model, earlier) or tune:
                settings.train(self.model)

    @property
    def lengthscales(self) -> Array:
        """Those of the model's first kernel with one for each input; otherwise all equal."""
        dim = self._points.shape[1]
        if not hasattr(self.model, "input_transform"):
            for part in self.model.modules():
                if getattr(part, "has_lengthscale", False) and part.lengthscale.shape[-1] == dim:
                    return np.median(_array(part.lengthscale).reshape(-1, dim), axis=0)
        return np.ones(dim)

    def predict(self, points: Array) -> tuple[Array, Array]:
        with _contained(), torch.no_grad():
            mean, std = self._moments(_tensor(points))
        return _array(mean), _array(std)

    def slopes(self, point: Array) -> tuple[float, float, Array, Array]:
        with _contained():
            position = _tensor(point).requires_grad_()
            mean, std = self._moments(position[None])
            return mean.item(), std.item(), _slope(mean, position), _slope(std, position)

    def draw(self, points: Array, rng: np.random.Generator) -> Array:
        with _contained(seed=int(rng.integers(2**63))), torch.no_grad():
            draws = _array(self.model.posterior(_tensor(points)).rsample())
        return rng.choice(draws.reshape(-1, len(points)))  # an ensemble gives one for each member

    def expecting(self, points: Array) -> "BoTorchPosterior":
        targets = np.concatenate([self.targets, self.predict(points)[0]])
        extended = np.vstack([self._points, points])
        return BoTorchPosterior(self._settings, extended, targets, self.model, tune=False)

    def _moments(self, points: Any) -> tuple[Any, Any]:
        """The mean and the standard deviation; for an ensemble, those of its mixture."""
        posterior = self.model.posterior(points)
        means = posterior.mean.reshape(-1, len(points))
        variance = posterior.variance.reshape(means.shape).mean(0) + means.var(0, correction=0)
        return means.mean(0), variance.clamp_min(1e-18).sqrt()


def _standardised(losses: Array) -> Array:
    """Zero mean and unit variance, with a logarithmic tail so that penalties hide no detail."""
    gaps = relative_gaps(losses)
    if not gaps.any():
        return gaps
    quartile = np.quantile(gaps[gaps > 0], 0.25, method="lower")
    softened = np.arcsinh(np.minimum(gaps / quartile / 4, 1e3))
    return (softened - softened.mean()) / softened.std()


def _inherit(model: Any, earlier: Any) -> bool:
    """Copy an earlier model's hyperparameters, and say whether that leaves `model` ready."""
    # The parameters of other models also hold what they learned from the earlier data.
    if not isinstance(earlier, gpytorch.models.ExactGP):
        return False
    new, old = dict(model.named_parameters()), dict(earlier.named_parameters())
    if {name: p.shape for name, p in new.items()} != {name: p.shape for name, p in old.items()}:
        return False
    with torch.no_grad():
        for name, parameter in new.items():
            parameter.copy_(old[name])
    return True


@contextmanager
def _contained(seed: int = 0) -> Iterator[None]:
    """Keeps torch's generators and its chatter from the user, and restates numerical failures."""
    gpus = [torch.cuda.current_device()] if torch.cuda.is_available() else []
    with torch.random.fork_rng(gpus), torch.enable_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore", botorch.exceptions.InputDataWarning)
        warnings.simplefilter("ignore", linear_operator.utils.warnings.NumericalWarning)
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        try:
            yield
        except _NUMERICAL_ERRORS as error:
            raise np.linalg.LinAlgError(str(error)) from error


def _slope(value: Any, position: Any) -> Array:
    if not value.requires_grad:
        return np.zeros(len(position))
    return _array(
        torch.autograd.grad(value, position, retain_graph=True, materialize_grads=True)[0]
    )


def _tensor(values: Array) -> Any:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return torch.tensor(values, dtype=torch.float64, device=device)


def _array(tensor: Any) -> Array:
    return tensor.numpy(force=True)
