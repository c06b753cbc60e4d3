import itertools
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lamcts.nas import Cell101, NasBench101, NasBench201
from lamcts.nas.spaces import nasbench201
from lamcts.nas.spaces.nasbench101 import OPERATIONS

SPACE = NasBench101()


def cell(adjacency, ops):
    size = len(ops) + 2
    matrix = np.array(list(adjacency), dtype=int).reshape(size, size)
    return {"matrix": matrix, "ops": ["input", *(OPERATIONS[int(op)] for op in ops), "output"]}


def wired(edges, ops):
    size = len(ops) + 2
    return cell([int((i, j) in edges) for i in range(size) for j in range(size)], ops)


@pytest.mark.parametrize(
    ("adjacency", "ops", "official"),
    [
        ("0100", "", "043721b9c7fe8c5fad811d47d83132ec"),
        ("0101001000010000", "01", "66ea4e36f994d4bf11102cbef10a3cb1"),
        (
            "0111010000000100000010000100000000100000010000000",
            "10002",
            "28cfc7874f6d200472e1a9dcd8650aa0",
        ),
    ],
)
def test_hash_is_the_official_one(adjacency, ops, official):
    assert Cell101(**cell(adjacency, ops)).hash == official
    assert SPACE.read(cell(adjacency, ops)).hash == official


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 2**21 - 1), st.text("012", min_size=5, max_size=5))
def test_reading_prunes_and_keeps_the_graph(mask, ops):
    pairs = itertools.combinations(range(7), 2)
    edges = {pair for bit, pair in enumerate(pairs) if mask >> bit & 1}
    paths = [
        path
        for length in range(6)
        for inner in itertools.combinations(range(1, 6), length)
        if (path := set(itertools.pairwise((0, *inner, 6)))) <= edges
    ]
    live = set().union(*paths)
    read = SPACE.read(wired(edges, ops))
    assert len(read.edges) == len(live)
    assert read.hash == Cell101(**wired(edges, ops)).hash
    assert (SPACE.objection(read) is None) == (0 < len(live) <= 9)
    assert SPACE.decode(SPACE.encode(read)) == read


def test_keys_agree_with_the_hash():
    rng = np.random.default_rng(0)
    codes = SPACE.variations(SPACE.draw(1, rng).repeat(200, axis=0), rng)
    pairs = {(SPACE.key(x), x.hash) for x in map(SPACE.build, codes)}
    assert 20 < len(pairs) == len(dict(pairs)) == len({hash for _, hash in pairs}) < len(codes)


def test_isomorphic_cells_are_one():
    one = cell("0111100000000100000010000001000001000000010000000", "01200")
    other = cell("0111010000000100000010000100000000100000010000000", "10002")
    assert SPACE.read(other) == SPACE.read(one)
    assert np.array_equal(SPACE.read(other).matrix, one["matrix"])  # the stored form


def test_limits_apply_after_pruning():
    assert SPACE.read(wired({(0, 3), (3, 9), (0, 1)}, "00200000")).ops[1:-1] == ("maxpool3x3",)
    with pytest.raises(ValueError, match="8 vertices"):
        SPACE.read(wired(set(itertools.pairwise(range(8))), "000000"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (cell("0110", ""), "above the diagonal"),
        (cell("0200", ""), "only 0 and 1"),
        ({"matrix": [[0, 1]], "ops": ["input", "output"]}, "shape"),
        ({"matrix": [[0, 1], [0, 0]], "ops": ["input", "relu"]}, "ops are"),
        ([1, 2], "not a cell"),
    ],
)
def test_malformed_cells_are_refused(given, message):
    with pytest.raises((TypeError, ValueError), match=message):
        SPACE.read(given)


def test_there_are_as_many_cells_as_published_and_draws_are_uniform():
    assert len(SPACE.numbers()) == SPACE.count == 423_624
    edges = SPACE.draw(20_000, np.random.default_rng(0))[:, :21].sum(axis=1)
    assert np.mean(edges == 9) == pytest.approx(328_269 / 423_624, abs=0.01)


@pytest.mark.parametrize("space", [SPACE, NasBench201()], ids=lambda space: space.kind)
def test_cells_survive_json_and_pickling(space):
    rng = np.random.default_rng(0)
    points = space.sample(20, rng)
    for x in map(space.decode, [*points, *space.neighbours(points, rng)]):
        assert space.objection(x) is None
        assert space.load(json.loads(json.dumps(space.dump(x)))) == x
        assert pickle.loads(pickle.dumps(x)) == x


def test_spellings_of_a_201_cell_compute_the_same_and_others_do_not():
    space = NasBench201()
    codes = space.digits(np.arange(5**6))
    nodes = np.zeros((4, len(codes)))
    nodes[0] = 0.7
    for (i, j), ops in zip(nasbench201.EDGES, codes.T, strict=True):
        x = nodes[i]
        nodes[j] += np.choose(ops, [0 * x, x, np.sin(x), np.arctan(1.3 * x), np.log1p(x * x)])
    numbers, valid = space.renumber(codes)
    assert np.allclose(nodes[3], nodes[3][numbers])
    assert np.array_equal(valid, nodes[3] != 0)
    assert len(set(numbers[valid])) == space.count


def test_a_layer_used_twice_is_not_two_layers():
    space, conv, skip = NasBench201(), "nor_conv_3x3", "skip_connect"
    shared = space.read([conv, "none", skip, "none", skip, skip])
    twins = space.read([conv, "none", "none", conv, skip, "none"])
    assert space.key(shared) != space.key(twins)
    assert space.read(["none", conv, "none", conv, "none", skip]) == twins
