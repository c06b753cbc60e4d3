import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime

import lamcts
from lamcts.nas import AlphaX, Encoding, LaNAS, NasBench101, NasBench201, RegularizedEvolution
from lamcts.nas.searches import guided, model

METHODS = {name: name for name in ("lamcts", "local", "lanas", "regularized-evolution", "random")}
METHODS["alphax"] = AlphaX(retrain_every=15, layers=(8,))
every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)

SMALL, LARGE = NasBench201(), NasBench101()


def convolutions(cell):
    return sum(place for place, op in enumerate(cell.ops, 1) if "3x3" in op and "conv" in op)


def history(f, method, budget=30, seed=0, **more):
    result = lamcts.optimize(f, SMALL, budget=budget, seed=seed, method=method, **more)
    return [trial.x for trial in result.trials]


@every_method
def test_cells_are_valid_and_new_with_pending_failed_and_added_results(method):
    study = lamcts.Study(LARGE, seed=0, method=method, maximize=True)
    disconnected = study.add({"matrix": [[0, 0], [0, 0]], "ops": ["input", "output"]}, 99)
    asked = study.ask(30)
    for trial in asked[:0:-1]:
        study.tell(trial, None if trial.number % 5 == 0 else convolutions(trial.x))
    study.add(asked[1].x, -1)
    asked += study.ask(15)
    assert len({trial.x.hash for trial in asked}) == 45
    assert all(0 < len(trial.x.edges) <= 9 for trial in asked)
    assert study.best is not disconnected


@every_method
def test_a_small_space_is_exhausted_once_over(method):
    space = Encoding(
        dict.fromkeys("abc", ("conv", "pool", "skip", "zero", "fire")),
        valid=lambda x: set(x.values()) != {"zero"},
        key=lambda x: tuple(sorted(x.values())),
    )
    result = lamcts.optimize(lambda x: len(set(x.values())), space, seed=0, method=method)
    assert result.nfev == len({space.key(t.x) for t in result.trials}) == math.comb(7, 3) - 1
    assert "exhausted" in result.message


@every_method
def test_the_seed_fixes_the_run_and_units_and_sign_do_not_matter(method):
    first = history(convolutions, method, maximize=True)
    assert history(lambda cell: -(2.0**70) * convolutions(cell), method) == first
    assert history(convolutions, method, maximize=True, seed=1, budget=5) != first[:5]


@every_method
@pytest.mark.parametrize(
    "f",
    [lambda cell: 1, lambda cell: None, lambda cell: 1.7e308 * math.cos(convolutions(cell))],
    ids=["constant", "failing", "overflowing"],
)
def test_awkward_results_still_give_new_cells(method, f, caplog):
    assert len(set(history(f, method, budget=24))) == 24
    assert not caplog.records


@pytest.mark.parametrize(
    ("method", "budget"),
    [
        ("lamcts", 40),
        ("regularized-evolution", 80),
        (LaNAS(cp=0.1), 80),
        (AlphaX(cp=0.01, retrain_every=1000), 300),
    ],
)
def test_searches_learn(method, budget):
    space = Encoding({f"bit{i}": [0, 1] for i in range(12)})
    result = lamcts.optimize(lambda x: sum(x.values()), space, budget=budget, seed=0, method=method)
    late = [trial.value for trial in result.trials[budget // 2 :]]
    assert np.mean(late) < 5  # 6 at random, with a standard error of 0.4 at most


def test_the_default_avoids_failures():
    def f(cell):
        return None if "avg_pool_3x3" in cell.ops else convolutions(cell)

    late = history(f, "lamcts", budget=60, maximize=True)[30:]
    assert sum(f(cell) is None for cell in late) < 10  # three in four random cells fail


def test_the_model_stays_small_in_a_long_run(monkeypatch):
    sizes, beliefs = [], guided.Beliefs
    monkeypatch.setattr(guided, "_MAX_TRAINING", 20)
    monkeypatch.setattr(guided, "Beliefs", lambda *a: sizes.append(len(a[1])) or beliefs(*a))
    assert max(map(convolutions, history(convolutions, "lamcts", 60, maximize=True))) >= 20
    assert max(sizes) == 20


def test_a_failing_model_is_logged_and_the_run_goes_on(monkeypatch, caplog):
    def fail(*_, **__):
        raise np.linalg.LinAlgError("forced")

    monkeypatch.setattr(model, "cholesky", fail)
    assert len(set(history(convolutions, "lamcts", budget=12))) == 12
    assert "forced" in caplog.text


def test_the_gradient_of_the_models_cost():
    rng = np.random.default_rng(0)
    traits, targets, logs = rng.normal(size=(15, 4)), rng.normal(size=15), rng.normal(size=7) / 2
    numeric = approx_fprime(logs, lambda at: model.cost(at, traits, targets)[0], 1e-6)
    assert model.cost(logs, traits, targets)[1] == pytest.approx(numeric, abs=1e-3)


def test_pending_architectures_lower_the_doubt_and_keep_the_mean():
    rng = np.random.default_rng(0)
    traits, targets, others = rng.normal(size=(15, 4)), rng.normal(size=15), rng.normal(size=(3, 4))
    kernel = model.Kernel.untuned(traits)
    before, after = (
        model.Beliefs(kernel, traits, targets, pending).predict(kernel.embed(others))
        for pending in (others[:0], others)
    )
    assert after[0] == pytest.approx(before[0], abs=1e-4)
    assert (after[1] < 0.9 * before[1]).all()


@pytest.mark.parametrize(
    "method", ["lanas", "alphax", "regularized-evolution", LaNAS(), RegularizedEvolution()]
)
def test_other_spaces_are_refused_before_the_first_call(method):
    with pytest.raises(ValueError, match="architectures only"):
        lamcts.optimize(pytest.fail, [(0, 1)], method=method)
