"""What makes each baseline the method that it is."""

import itertools

import numpy as np
import pytest

import lamcts
from lamcts.baselines.evolution import Evolution
from lamcts.baselines.genetic import Genetic
from lamcts.baselines.pso import ParticleSwarm
from lamcts.baselines.voo import Voo
from lamcts.models.forest import RandomForest


def bowl(x):
    return float(((x - 0.3) ** 2).sum())


def history(method, dim, budget, f=bowl):
    trials = lamcts.optimize(f, [(0, 1)] * dim, budget=budget, seed=0, method=method).trials
    return np.array([trial.x for trial in trials]), np.array([trial.value for trial in trials])


def test_evolution_draws_at_a_fixed_width_around_the_last_generations_best():
    points, values = history(Evolution(width=0.02, population=40), 4, 241)
    generations, losses = points[1:].reshape(6, 40, 4), values[1:].reshape(6, 40)
    parents = [points[0], *generations[np.arange(5), losses[:5].argmin(axis=1)]]
    for parent, generation in zip(parents, generations, strict=True):
        assert np.sqrt(np.mean((generation - parent) ** 2)) == pytest.approx(0.02, rel=0.2)


def test_a_child_takes_most_genes_from_two_of_the_best_tenth():
    points, values = history(Genetic(population=50), 20, 101)
    pool = points[np.argsort(values[:51])[:5]]
    shared = points[51:, None] == pool  # (child, parent, gene)
    pairs = [shared[:, pair].any(axis=1) for pair in itertools.combinations(range(5), 2)]
    from_two, from_one = np.sum(pairs, axis=2).max(axis=0), shared.sum(axis=2).max(axis=1)
    assert from_two.min() >= 13 and from_two.max() < 20, "every child mutates a little"
    assert from_one.mean() < from_two.mean() - 4


def test_cmaes_learns_a_rotated_valley():
    problem = lamcts.problems.get("ellipsoid-3-rotated")
    result = lamcts.optimize(
        problem.objective(0), problem.space, budget=900, seed=0, method="cmaes"
    )
    assert result.fun < 1e-6


def test_cmaes_restarts_once_it_has_converged():
    points, values = history("cmaes", 1, 400)
    solved = int(np.argmax(values < 1e-16))
    assert solved > 0 and np.ptp(points[solved:]) > 0.2


def test_cmaes_reaches_a_corner_and_copes_with_many_inputs():
    assert history("cmaes", 3, 200, np.sum)[1].min() == 0
    values = history("cmaes", 500, 120, np.sum)[1]
    assert values[-20:].mean() < values[1:21].mean() - 5


def test_particles_keep_their_momentum():
    points, _ = history(ParticleSwarm(inertia=0.3, attraction=0, population=5), 2, 26)
    steps = np.diff(points[6:].reshape(4, 5, 2), axis=0)
    assert np.median(steps[1:] / steps[:-1]) == pytest.approx(0.3)


def test_a_swarm_gathers_at_the_best_point():
    points, values = history("pso", 3, 260)
    assert values.min() < 1e-5 and np.abs(points[-13:] - 0.3).max() < 0.05


def test_a_grid_fills_its_budget_and_then_gets_finer():
    study = lamcts.Study([(0, 10)] * 2, budget=25, method="grid")
    points = np.round([trial.x for trial in study.ask(125)], 9)
    assert set(map(tuple, points[:25])) == set(itertools.product(range(1, 10, 2), repeat=2))
    assert set(map(tuple, points[25:])) == set(itertools.product(np.arange(0.5, 10), repeat=2))


def test_a_grid_moves_every_one_of_many_inputs():
    points, _ = history("grid", 70, 20)
    assert all(set(column) == {0.25, 0.75} for column in points[1:].T)


def test_soo_trisects_the_best_cell_of_each_size():
    points, values = history("soo", 1, 150)
    assert points[:5, 0] == pytest.approx([1 / 2, 1 / 6, 5 / 6, 1 / 18, 5 / 18])
    assert values.min() < 1e-8
    assert np.diff(np.sort(points[:, 0])).max() <= 1 / 9 + 1e-9, "bad cells are split too"


def test_voo_samples_the_voronoi_cell_of_the_best_point_or_else_explores():
    def share_in_cell(exploration):
        points, values = history(Voo(exploration), 3, 80)
        nearest = [np.linalg.norm(points[:i] - points[i], axis=1).argmin() for i in range(1, 80)]
        return np.mean([row == values[:i].argmin() for i, row in enumerate(nearest, 1)])

    assert share_in_cell(0) == 1
    assert share_in_cell(0.5) == pytest.approx(0.5, abs=0.15)


def test_smac_finds_the_few_inputs_that_matter():
    def stairs(x):
        return float(np.abs(np.floor(8 * x[:3]) - [1, 6, 2]).sum())

    assert history("smac", 8, 70, stairs)[1].min() <= 1
    assert history("smac", 8, 1, stairs)[1].min() == 7


def test_a_forest_is_sure_of_its_samples_and_of_pending_points_only():
    rng = np.random.default_rng(0)
    points, others = rng.random((80, 3)), rng.random((50, 3))
    posterior = RandomForest().fit(points, 1e9 * points[:, 1])
    mean, std = posterior.predict(others)
    assert np.corrcoef(mean, others[:, 1])[0, 1] > 0.95
    assert posterior.lengthscales.argmin() == 1
    assert posterior.predict(points)[0] == pytest.approx(posterior.targets)
    assert posterior.expecting(others).predict(others)[1].max() < 1e-5 < np.median(std)


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: Evolution(width=0), "width=0"),
        (lambda: Genetic(population=1), "population=1"),
        (lambda: Voo(1.5), "exploration=1.5"),
    ],
)
def test_bad_settings(make, message):
    with pytest.raises(ValueError, match=message):
        make()
