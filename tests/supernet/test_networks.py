from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import lamcts
from lamcts.nas import Cell101, Cell201, NasBench101, NasBench201
from lamcts.nas.spaces.nasnet import LANET, NasNet, read_cells
from lamcts.nas.supernet import Shape, WithinLimit, build_network, count_parameters
from lamcts.nas.supernet.networks.base import Branch
from lamcts.nas.supernet.networks.families import build_supernet, mask_of

TABLE = Path(__file__).parents[3] / "shared/data/nasbench101.npz"
TINY = Shape(channels=5, cells=4, colours=1, classes=("a", "b", "c"))
seeds = st.integers(0, 10**6)


def draw(space, seed):
    return space.build(space.draw(1, np.random.default_rng(seed))[0])


def published_size(architecture):
    with torch.device("meta"):
        return count_parameters(build_network(architecture))


@pytest.mark.skipif(not TABLE.exists(), reason="needs the NAS-Bench-101 table")
def test_parameter_counts_equal_the_table():
    with np.load(TABLE) as file:
        table = dict(file)
    sizes = table["trainable_parameters"]
    names = np.array(["conv3x3-bn-relu", "conv1x1-bn-relu", "maxpool3x3"])
    rows = np.random.default_rng(0).integers(len(sizes), size=15)
    for row in [sizes.argmin(), sizes.argmax(), table["mean_test_accuracy"].argmax(), *rows]:
        v = table["num_vertices"][row]
        ops = ("input", *names[table["ops"][row, : v - 2]].tolist(), "output")
        assert published_size(Cell101(table["adjacency"][row, :v, :v], ops)) == sizes[row]


def test_the_smallest_cell_has_one_projection_each():
    widths = [128] * 4 + [256] * 3 + [512] * 3
    projections = sum(a * b + 2 * b for a, b in pairwise(widths))
    expected = (27 + 2) * 128 + projections + 513 * 10
    assert published_size(Cell101(((0, 1), (0, 0)), ("input", "output"))) == expected


def test_a_nasbench201_convolution_is_in_all_fifteen_cells():
    skips = ("skip_connect",) * 5
    plain, more = (published_size(Cell201((*skips, op))) for op in ("none", "nor_conv_3x3"))
    assert more - plain == 5 * sum(9 * width**2 + 2 * width for width in (16, 32, 64))


def test_lanet_concatenates_its_last_four_nodes():
    assert LANET.normal == LANET.reduction
    assert LANET.normal.nodes[4] == ((3, 2), (4, 3))
    assert LANET.normal.outputs == [3, 4, 5, 6]
    assert NasNet(7, shared=True).objection(LANET) is None
    assert build_network(LANET, TINY)(torch.rand(2, 1, 8, 8)).shape == (2, 3)


@pytest.mark.parametrize("space", [NasBench101(), NasBench201(), NasNet(3)])
@settings(max_examples=6, deadline=None, derandomize=True)
@given(seed=seeds, height=st.integers(3, 9), width=st.integers(3, 9))
def test_gradients_reach_the_stem_from_images_of_any_size(space, seed, height, width):
    network = build_network(draw(space, seed), TINY)
    logits = network(torch.rand(2, 1, height, width))
    logits.sum().backward()
    assert logits.shape == (2, 3)
    assert network.stem[0].weight.grad.any()


def inherit(network, supernet, mask):
    """Give `network` the weights that `mask` leaves in use."""
    kept = []
    for cell, whole in zip(network.cells, supernet.cells, strict=True):
        shared = {b.key: b for b in whole.modules() if isinstance(b, Branch) and b.key in mask}
        for branch in cell.modules():
            if isinstance(branch, Branch):
                branch.load_state_dict(shared.pop(branch.key).state_dict())
        assert not shared
        outputs = getattr(cell, "outputs", [0])
        kept.append(torch.arange(whole.width).view(-1, cell.width // len(outputs))[outputs].ravel())
    for name, weight in network.state_dict().items():
        if ".nodes." not in name:
            source = supernet.state_dict()[name]
            if source.shape != weight.shape:
                reader = int(name.split(".")[1]) if name.startswith("cells") else len(kept)
                source = source[:, kept[reader - 1 - ("before" in name)]]
            weight.copy_(source)


@pytest.mark.parametrize("space", [NasBench201(), NasNet(2)])
@pytest.mark.parametrize("seed", range(2))
def test_a_masked_supernet_is_the_network(space, seed):
    architecture = draw(space, seed)
    network, supernet = build_network(architecture, TINY), build_supernet(space, TINY, seed=1)
    images, mask = torch.rand(4, 1, 7, 7), mask_of(architecture)
    assert not torch.allclose(network(images), supernet(images, mask), atol=1e-2)
    inherit(network, supernet, mask)
    torch.testing.assert_close(network(images), supernet(images, mask), atol=1e-4, rtol=0)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(seed=seeds, nodes=st.integers(1, 7), shared=st.booleans())
def test_codes_survive_every_round_trip(seed, nodes, shared):
    space = NasNet(nodes, shared)
    codes = space.draw(5, np.random.default_rng(seed))
    assert np.isfinite(space.traits(codes)).all()
    for code in codes:
        cells = space.build(code)
        assert space.objection(cells) is None
        assert (space.spell(cells) == code).all()
        assert space.load(space.dump(cells)) == space.decode(space.encode(cells)) == cells
        assert space.build(code.reshape(-1, 2)[:, ::-1].ravel()) == cells


def test_a_repeated_branch_is_built_but_not_searched():
    twins = read_cells([0, 0, 1, 1])
    assert "twice" in NasNet(1).objection(twins)
    assert published_size(twins) == published_size(read_cells([0, 0, 0, 1]))


@pytest.mark.parametrize(
    ("code", "cause"),
    [([0, 1, 0], "four integers"), ([0, 4, 0, 1], "use 0 to 3"), ([0, 1, 0, 2], "use 0 to 1")],
)
def test_a_bad_code_is_named(code, cause):
    with pytest.raises(ValueError, match=cause):
        read_cells(code)


@pytest.mark.parametrize("space", [NasBench201(), NasNet(2)])
def test_a_search_keeps_to_a_tight_limit(space):
    cells = [draw(space, seed) for seed in range(8)]
    sizes = [count_parameters(build_network(each, TINY)) for each in cells]
    limited = WithinLimit(space, TINY, min(sizes))
    assert list(map(limited.parameters, cells)) == sizes
    result = lamcts.optimize(limited.parameters, limited, budget=12, seed=0, maximize=True)
    assert result.nfev == 12
    assert max(trial.value for trial in result.trials) <= min(sizes)


def test_an_impossible_limit_gives_the_smallest_size():
    least = count_parameters(build_network(Cell201(("skip_connect",) * 6), TINY))
    with pytest.raises(ValueError, match=f"has {least:,}"):
        WithinLimit(NasBench201(), TINY, least - 1)
