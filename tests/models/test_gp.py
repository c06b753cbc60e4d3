from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.stats import norm

from lamcts.local.acquisition import improvement_cost, log_improvement
from lamcts.models.gp import GaussianProcess
from lamcts.models.gp.hyperparameters import Scalars
from lamcts.models.gp.posterior import FAR_EXPONENT, GaussianPosterior
from lamcts.models.gp.tuning import score
from lamcts.models.losses import fill_failures

RNG = np.random.default_rng(0)
POINTS, OTHERS = RNG.normal(size=(25, 3)), RNG.normal(size=(6, 3))
LOSSES = np.sin(POINTS @ [1, 2, 0.3]) + (POINTS**2).sum(axis=1)
MODELS = [GaussianProcess(), GaussianProcess(trend=True), GaussianProcess(True, rotation=True)]


@pytest.fixture(params=MODELS, ids=["plain", "trend", "rotated"])
def posterior(request):
    """With hyperparameters away from their optimum, so that no gradient is zero."""
    fitted = request.param.fit(POINTS, LOSSES)
    polynomial = -2 if request.param.trend else -60
    scalars = np.array(Scalars(0.3, 0.4, polynomial, -4, polynomial - 3, 0.7, 0.2))
    return GaussianPosterior(fitted.training, replace(fitted.hyperparameters, scalars=scalars))


class Twin:
    """The same model from GPyTorch's kernels, as a function of a step in the parameters."""

    def __init__(self, posterior):
        self.torch, self.gpytorch = pytest.importorskip("torch"), pytest.importorskip("gpytorch")
        torch, self.ours = self.torch, posterior
        rows, columns, weights = map(torch.tensor, posterior.metric.entries)
        self.step = torch.zeros(7 + len(rows), dtype=torch.double, requires_grad=True)
        self.h = h = Scalars(*(torch.tensor(posterior.hyperparameters.scalars) + self.step[:7]))
        change = torch.zeros(3, 3).double().index_put((rows, columns), self.step[7:] / weights)
        self.stretch = torch.eye(3) + change + change.triu(1).T
        self.z = self.whiten(POINTS)
        ratios = 1 + torch.tensor(posterior.training.gaps) / h.offset.exp()
        self.y = (ratios**h.power - 1) / h.power
        self.log_jacobian = ((h.power - 1) * ratios.log() - h.offset).sum()
        noise = h.noise.exp() + h.far_noise.exp() * (self.z**2).sum(1) ** FAR_EXPONENT
        self.noise = posterior.variance * noise

    def whiten(self, points):
        matrix = self.torch.tensor(self.ours.metric.whiten(np.eye(3)) / self.ours.training.extent)
        origin = self.torch.tensor(self.ours.training.origin)
        return (self.torch.as_tensor(points) - origin) @ matrix @ self.stretch

    def prior(self, z):
        h, kernels = self.h, self.gpytorch.kernels
        matern = kernels.MaternKernel(nu=2.5).double().initialize(lengthscale=1.0)
        linear = kernels.LinearKernel().double().initialize(variance=1.0)
        inner, norms = linear(z).to_dense(), (z**2).sum(1, keepdim=True)
        covariance = (
            1
            + h.matern.exp() * matern(z * h.frequency.exp() / 5**0.5).to_dense()
            + self.ours.training.trend * (inner + linear(norms).to_dense())
            + h.quadratic.exp() * inner**2
        )
        normal = self.gpytorch.distributions.MultivariateNormal
        return normal(0 * z[:, 0].detach(), self.ours.variance * covariance)

    def model(self):
        likelihood = self.gpytorch.likelihoods.FixedNoiseGaussianLikelihood(self.noise)
        model = self.gpytorch.models.ExactGP(self.z, self.y, likelihood)
        model.forward = self.prior
        return model


def test_likelihood_and_its_gradient_match_gpytorch(posterior):
    twin = Twin(posterior)
    theirs = twin.model().likelihood(twin.prior(twin.z)).log_prob(twin.y) + twin.log_jacobian
    theirs.backward()
    assert posterior.log_likelihood == pytest.approx(theirs.item(), rel=1e-6)
    np.testing.assert_allclose(score(posterior)[0], twin.step.grad, rtol=1e-4, atol=1e-6)


def test_posterior_and_its_gradients_match_gpytorch(posterior):
    twin = Twin(posterior)
    points = twin.torch.tensor(OTHERS, requires_grad=True)
    theirs = twin.model().eval()(twin.whiten(points))
    moments = theirs.mean, theirs.stddev
    slopes = [twin.torch.autograd.grad(m[0], points, retain_graph=True)[0][0] for m in moments]
    np.testing.assert_allclose(posterior.predict(OTHERS), [m.detach() for m in moments], rtol=1e-5)
    expected = [moments[0][0].item(), moments[1][0].item(), *slopes]
    for ours, value in zip(posterior.slopes(OTHERS[0]), expected, strict=True):
        np.testing.assert_allclose(ours, value, rtol=1e-4, atol=1e-7)


def test_draws_have_the_posterior_moments(posterior):
    rng = np.random.default_rng(0)
    draws = np.array([posterior.draw(OTHERS, rng) for _ in range(600)])
    mean, std = posterior.predict(OTHERS)
    assert np.abs((draws.mean(axis=0) - mean) / std).max() < 0.15
    np.testing.assert_allclose(draws.std(axis=0), std, rtol=0.12)


def test_pending_points_keep_the_mean_and_lose_their_doubt(posterior):
    mean, std = posterior.predict(OTHERS)
    new_mean, new_std = posterior.expecting(OTHERS[:2]).predict(OTHERS)
    np.testing.assert_allclose(new_mean, mean, rtol=1e-8)
    assert (new_std[:2] < 0.9 * std[:2]).all()


def test_log_improvement_is_exact_and_keeps_falling_far_into_the_tail():
    z = np.linspace(-5, 5, 21)
    exact = np.log(2 * (norm.pdf(z) + z * norm.cdf(z)))
    np.testing.assert_allclose(log_improvement(-2 * z, np.full(21, 2.0), 0), exact, rtol=1e-9)
    assert (np.diff(log_improvement(np.geomspace(5, 5e4, 20), np.ones(20), 0)) < 0).all()


def test_the_acquisition_gradient_matches_differences(posterior):
    cost = improvement_cost(posterior, best=0.1, inflation=1.7)
    numerical = approx_fprime(OTHERS[1], lambda point: cost(point)[0], 1e-7)
    np.testing.assert_allclose(cost(OTHERS[1])[1], numerical, rtol=1e-3)


def tuned(model, points, losses):
    posterior = None
    for _ in range(80):
        posterior = model.fit(points, losses, posterior)
    return posterior


@pytest.mark.parametrize("rotated", [False, True])
def test_the_metric_finds_a_valley_whichever_way_it_points(rotated):
    rng = np.random.default_rng(1)
    axes = np.linalg.qr(rng.normal(size=(4, 4)))[0] if rotated else np.eye(4)
    points = rng.normal(size=(30, 4))
    losses = ((points - 0.3) @ axes) ** 2 @ [1, 100, 100, 100]
    metric = tuned(GaussianProcess(True, rotation=True, noisy=False), points, losses).metric
    along, *across = metric.lengths(axes.T)
    np.testing.assert_allclose(np.array(across) / along, 10, rtol=0.1)


def test_the_warp_turns_a_cone_into_a_bowl():
    losses = np.linalg.norm(POINTS - 0.1, axis=1)
    targets = tuned(GaussianProcess(trend=True, noisy=False), POINTS, losses).targets
    assert np.corrcoef(targets, losses**2)[0, 1] > 0.9995 > np.corrcoef(losses, losses**2)[0, 1]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sampled_from(MODELS), st.integers(-200, 200), st.floats(-100, 100))
def test_a_fit_ignores_the_units_of_the_losses(model, exponent, shift):
    other = model.fit(POINTS, 10.0**exponent * (LOSSES + shift))
    expected = model.fit(POINTS, LOSSES).predict(OTHERS)
    np.testing.assert_allclose(other.predict(OTHERS), expected, rtol=1e-4, atol=1e-6)


def test_failures_and_penalties_become_the_worst_real_loss():
    assert fill_failures(np.array([1, 2, np.inf, 5, 1e19, 1e19])).tolist() == [1, 2, 5, 5, 5, 5]
    assert fill_failures(np.array([1.0, 2, 5, 900])).tolist() == [1, 2, 5, 900]
