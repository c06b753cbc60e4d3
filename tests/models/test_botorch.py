import subprocess
import sys

import numpy as np
import pytest

import lamcts

torch = pytest.importorskip("torch")
botorch = pytest.importorskip("botorch")
gpytorch = pytest.importorskip("gpytorch")

from lamcts.models.botorch import BoTorchModel  # noqa: E402
from lamcts.models.surrogate import SmoothPosterior  # noqa: E402
from lamcts.tree.botorch import BoTorchLaMCTS  # noqa: E402

POINTS = np.random.default_rng(0).normal(size=(25, 2))
LOSSES = np.sin(2 * POINTS[:, 0])
ELSEWHERE = np.random.default_rng(1).normal(size=(6, 2))


def bowl(x):
    return ((x - 0.3) ** 2).sum()


def matern_gp(train_X, train_Y):
    kernel = gpytorch.kernels.MaternKernel(ard_num_dims=train_X.shape[-1])
    return botorch.models.SingleTaskGP(train_X, train_Y, covar_module=kernel)


@pytest.fixture(scope="module")
def posterior():
    return BoTorchModel().fit(POINTS, LOSSES)


def test_it_learns_outside_the_unit_cube_and_finds_the_idle_input(posterior):
    assert isinstance(posterior, SmoothPosterior)
    assert isinstance(posterior.model, botorch.models.SingleTaskGP)
    assert np.array_equal(posterior.targets.argsort(), LOSSES.argsort())
    assert np.corrcoef(posterior.predict(ELSEWHERE)[0], np.sin(2 * ELSEWHERE[:, 0]))[0, 1] > 0.98
    assert posterior.lengthscales[1] > 5 * posterior.lengthscales[0]


def test_slopes_match_finite_differences(posterior):
    point, steps = np.array([2.5, 1.0]), 1e-4 * np.eye(2)
    mean, std, *slopes = posterior.slopes(point)
    np.testing.assert_allclose([[mean], [std]], posterior.predict(point[None]))
    differences = np.subtract(posterior.predict(point + steps), posterior.predict(point - steps))
    np.testing.assert_allclose(slopes, differences / 2e-4, rtol=1e-3, atol=1e-5)


def test_draws_are_joint_and_follow_the_generator(posterior):
    neighbours = np.array([[5.0, 0], [5.001, 0]])
    draws = np.array(
        [posterior.draw(neighbours, np.random.default_rng(s)) for s in [0, *range(20)]]
    )
    assert np.array_equal(draws[0], draws[1])
    assert np.corrcoef(draws.T)[0, 1] > 0.99
    assert draws[:, 0].std() == pytest.approx(posterior.predict(neighbours)[1][0], rel=0.5)


def test_a_pending_point_loses_its_uncertainty(posterior):
    far = np.array([[5.0, 0]])
    assert posterior.expecting(far).predict(far)[1] < posterior.predict(far)[1] / 5


def test_hyperparameters_stay_unless_tuned(posterior):
    other = np.sin(2 * POINTS[:, 1])
    kept = BoTorchModel().fit(POINTS, other, posterior, tune=False)
    np.testing.assert_allclose(kept.lengthscales, posterior.lengthscales)
    tuned = BoTorchModel().fit(POINTS, other, posterior, tune=True)
    assert not np.allclose(tuned.lengthscales, posterior.lengthscales)


def test_a_huge_penalty_hides_no_detail():
    targets = BoTorchModel().fit(POINTS, np.where(POINTS[:, 1] > 0, 1e19, LOSSES)).targets
    assert np.ptp(targets[POINTS[:, 1] <= 0]) > 0.05


def test_a_numerical_failure_is_restated():
    def train(model):
        torch.linalg.cholesky(-torch.eye(2))

    with pytest.raises(np.linalg.LinAlgError):
        BoTorchModel(train=train).fit(POINTS, LOSSES)


def test_an_ensemble_is_read_as_its_mixture():
    ensemble = botorch.models.map_saas.EnsembleMapSaasSingleTaskGP
    posterior = BoTorchModel(ensemble).fit(POINTS, LOSSES)
    with torch.no_grad():
        mixture = posterior.model.posterior(next(posterior.model.parameters()).new(ELSEWHERE))
    mean, std = posterior.predict(ELSEWHERE)
    np.testing.assert_allclose(mean, mixture.mixture_mean.cpu()[:, 0], atol=1e-8)
    np.testing.assert_allclose(std**2, mixture.mixture_variance.cpu()[:, 0], atol=1e-8)
    assert posterior.draw(ELSEWHERE, np.random.default_rng(0)).shape == (6,)


def test_a_model_that_is_no_exact_gp_needs_its_own_training():
    def train(model):
        elbo = gpytorch.mlls.VariationalELBO(model.likelihood, model.model, num_data=len(POINTS))
        botorch.fit.fit_gpytorch_mll(elbo, optimizer_kwargs={"options": {"maxiter": 20}})

    variational = botorch.models.SingleTaskVariationalGP
    with pytest.raises(TypeError, match="train="):
        lamcts.Study([(0, 1)], method=BoTorchLaMCTS(variational))
    posterior = BoTorchModel(variational, train).fit(POINTS, LOSSES)
    assert np.corrcoef(posterior.predict(POINTS)[0], LOSSES)[0, 1] > 0.8


def test_a_built_model_is_refused(posterior):
    with pytest.raises(TypeError, match="pass a class"):
        BoTorchLaMCTS(posterior.model)


def test_the_search_runs_on_the_users_model_and_leaves_torch_alone():
    sizes = []

    def model(train_X, train_Y):
        sizes.append(len(train_X))
        torch.rand(3)  # as a network's initial weights would
        return matern_gp(train_X, train_Y)

    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with torch.no_grad():
        result = lamcts.optimize(bowl, [(0, 1)] * 2, budget=20, seed=0, method=BoTorchLaMCTS(model))
    assert result.fun < 1e-3
    assert len(sizes) > 10
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_without_torch_the_error_gives_the_install_command():
    code = (
        "import sys, lamcts; sys.modules['torch'] = None; lamcts.Study([(0, 1)], method='botorch')"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install '.[torch]'" in run.stderr.splitlines()[-1]
