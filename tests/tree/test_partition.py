import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lamcts.space import Box
from lamcts.tree.partition import Node, grow
from lamcts.tree.region import NodeRegion
from lamcts.tree.selection import select, ucb
from lamcts.tree.splitters import KERNELS, KMeansSplitter, LinearSplitter, RegressorSplitter

SPLITTERS = [
    LinearSplitter(),
    *(kind(kernel) for kind in (KMeansSplitter, RegressorSplitter) for kernel in KERNELS),
    RegressorSplitter(svm=True),
]
every_splitter = pytest.mark.parametrize("splitter", SPLITTERS, ids=repr)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def assert_is_a_partition(root, points):
    """Each sample is in one leaf, and routes there whether it travels alone or with the others."""
    leaves = list(root.leaves())
    assert sorted(np.concatenate([leaf.rows for leaf in leaves])) == list(range(len(points)))
    for leaf in leaves:
        assert np.flatnonzero(leaf.contains(points)).tolist() == sorted(leaf.rows)
        assert all(leaf.contains(points[[row]])[0] for row in leaf.rows)


@every_splitter
@pytest.mark.parametrize("dim", [1, 3, 30])
def test_the_good_side_holds_the_lower_losses_of_unseen_points(splitter, dim, rng):
    points, unseen = rng.random((2, 150, dim))
    good = splitter.split(points, points[:, 0], rng)(unseen)
    assert np.mean(good == (unseen[:, 0] < 0.5)) > 0.7


@pytest.mark.parametrize("kind", [KMeansSplitter, RegressorSplitter])
def test_the_default_kernel_encloses_a_basin(kind, rng):
    points = rng.random((150, 2))
    boundary = kind().split(points, ((points - 0.5) ** 2).sum(axis=1), rng)
    assert boundary(np.array([[0.5, 0.5]])).all()
    assert not boundary(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])).any()


@every_splitter
@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (3, 1e6)])
def test_a_split_ignores_the_units_of_losses_and_inputs(splitter, scale, shift, rng):
    points, units = rng.random((60, 3)), np.array([1e-4, 1, 1e3])
    losses = ((points - 0.3) ** 2).sum(axis=1)
    plain = splitter.split(points, losses, rng)
    rescaled = splitter.split(points * units, scale * losses + shift, rng)
    assert np.array_equal(plain(points), rescaled(points * units))


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="kernel='cubic' is unknown: choose from rbf"):
        KMeansSplitter("cubic")
    with pytest.raises(ValueError, match="ridge=0 is too small"):
        LinearSplitter(ridge=0)


@every_splitter
@pytest.mark.parametrize("side", [6, 7])
def test_a_checkerboard_routes_every_point_to_its_leaf(splitter, side, rng):
    cells = np.indices((side, side)).reshape(2, -1).T
    points = (cells + 0.5) / side
    assert_is_a_partition(grow(points, cells.sum(axis=1) % 2.0, splitter, 4, rng), points)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    splitter=st.sampled_from(SPLITTERS),
    count=st.integers(1, 30),
    dim=st.integers(1, 8),
    positions=st.sampled_from([1, 2, 3, 1000]),
    levels=st.sampled_from([1, 2, 1000]),
    seed=st.integers(0, 100),
)
def test_any_samples_give_a_partition(splitter, count, dim, positions, levels, seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(positions, size=(count, dim)) / positions
    losses = rng.integers(levels, size=count) / levels
    assert_is_a_partition(grow(points, losses, splitter, 3, rng), points)


def test_leaves_are_small_and_run_from_good_to_bad(rng):
    points = rng.random((400, 2))
    losses = points.sum(axis=1)
    leaves = list(grow(points, losses, LinearSplitter(), 20, rng).leaves())
    assert max(len(leaf.rows) for leaf in leaves) <= 20
    assert losses.argmin() in leaves[0].rows and losses.argmax() in leaves[-1].rows
    assert len(list(grow(points, losses, LinearSplitter(), 20, rng, max_depth=2).leaves())) == 4


def test_ucb_follows_the_published_formula():
    assert ucb(0.5, count=4, parent_count=20, cp=0.1) == pytest.approx(0.74477468)
    assert ucb(0, count=0, parent_count=20, cp=0.1) == math.inf


def test_cp_trades_the_better_child_against_the_less_visited(rng):
    better, rarer = Node(np.arange(95)), Node(np.arange(95, 100))
    root = Node(np.arange(100), children=[better, rarer])
    value = {better: 0.8, rarer: 0.3}.get
    assert select(root, value, 0.1, rng) is better
    assert select(root, value, 0.5, rng) is rarer


def test_ties_go_either_way(rng):
    root = Node(np.arange(4), children=[Node(np.arange(2)), Node(np.arange(2, 4))])
    assert {select(root, lambda node: 0.5, 0.1, rng) for _ in range(20)} == set(root.children)


def test_a_large_region_is_sampled_all_over(rng):
    points = rng.random((40, 2))
    left = Node(np.flatnonzero(points[:, 0] < 0.5), ((lambda p: p[:, 0] < 0.5, True),))
    drawn = NodeRegion(Box([(0, 1)] * 2), left, points).sample(1000, rng)
    counts = np.histogram2d(*drawn.T, bins=3, range=[(0, 0.5), (0, 1)])[0]
    assert counts.sum() == 1000
    assert counts.min() > 1000 / 9 / 2


@pytest.mark.parametrize("splitter", [LinearSplitter(), KMeansSplitter()], ids=repr)
def test_a_path_twelve_deep_in_fifty_dimensions_is_sampled(splitter, rng):
    """Each split is learned on fresh samples of the region so far, as in a long search."""
    space, points = Box([(0, 1)] * 50), rng.random((80, 50))
    node = Node(np.arange(80))
    for _ in range(12):
        boundary = splitter.split(points, ((points - 0.3) ** 2).sum(axis=1), rng)
        node = Node(np.flatnonzero(boundary(points)), (*node.path, (boundary, True)))
        members, points = points, NodeRegion(space, node, points).sample(80, rng)
    assert node.contains(points).all()
    assert ((points >= 0) & (points <= 1)).all()
    assert len(np.unique(np.vstack([members, points]), axis=0)) == 160


def test_a_region_without_volume_takes_bounded_effort(rng):
    member, calls = np.full((1, 3), 0.25), []

    def boundary(points):
        calls.append(len(points))
        return (points == member).all(axis=1)

    region = NodeRegion(Box([(0, 1)] * 3), Node(np.arange(1), ((boundary, True),)), member)
    assert np.array_equal(region.sample(5, rng), member.repeat(5, axis=0))
    assert len(calls) < 30
