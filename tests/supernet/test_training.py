import copy
import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from lamcts.nas import Cell101, Cell201
from lamcts.nas.spaces.nasnet import LANET
from lamcts.nas.supernet import (
    Recipe,
    accuracy,
    build_network,
    load_network,
    save_network,
    train,
)
from lamcts.nas.supernet.training.augment import cutmix, cutout, shift

CELL = Cell201(("none", "none", "none", "nor_conv_3x3", "none", "none"))
FORKED = Cell201(("skip_connect", "none", "none", "nor_conv_1x1", "skip_connect", "none"))
SHORT = Recipe(epochs=1, batch=18)


def trained(data, recipe, cell=FORKED, **options):
    network = build_network(cell, data.shape(2, 3))
    train(network, data, recipe, **options)
    return network


def weights(network):
    return nn.utils.parameters_to_vector(network.parameters()).detach()


class Contrary(nn.Module):
    """Sure of the wrong class, whichever way the stripes run."""

    def forward(self, images):
        return 100 * torch.cat([images.diff(dim=d).abs().mean(dim=(2, 3)) for d in (3, 2)], dim=1)


def test_it_learns_and_leaves_the_global_generator_alone(data):
    before = torch.get_rng_state()
    assert accuracy(trained(data, Recipe(epochs=8, batch=12), CELL), data.test) == 1
    assert torch.equal(torch.get_rng_state(), before)


def test_a_student_follows_its_teacher(data):
    recipe = Recipe(epochs=8, batch=12, teacher=Contrary(), distillation=1)
    assert accuracy(trained(data, recipe, CELL), data.test) == 0


def test_every_option_changes_the_weights(data):
    options = {"final_rate": 0.05, "momentum": 0, "weight_decay": 0, "clip": 0.01, "shift": 1}
    options |= {"flip": True, "cutout": 3, "cutmix": 1, "drop_path": 0.9, "auxiliary": 0.4}
    options |= {"average": 0.9, "mixed_precision": True, "transform": lambda image: 255 - image}
    plain = weights(trained(data, SHORT))
    assert torch.equal(plain, weights(trained(data, SHORT)))
    for name, value in options.items():
        changed = weights(trained(data, replace(SHORT, **{name: value})))
        assert changed.isfinite().all() and not torch.equal(changed, plain), name


def test_a_broken_run_resumes_to_the_same_weights(data, tmp_path):
    calls, noise = [], 5

    def transform(image):
        calls.append(None)
        if len(calls) == 90:
            raise KeyboardInterrupt
        return image + torch.randint_like(image, noise)

    recipe = replace(
        SHORT, epochs=3, transform=transform, cutmix=0.5, drop_path=0.3, auxiliary=0.4, average=0.9
    )
    path = tmp_path / "checkpoint.npz"
    with pytest.raises(KeyboardInterrupt):
        trained(data, recipe, checkpoint=path)
    resumed = trained(data, recipe, checkpoint=path)
    assert len(calls) == 90 + len(data.train)
    torch.testing.assert_close(
        resumed.state_dict(), trained(data, recipe).state_dict(), rtol=0, atol=0
    )
    for other in (replace(recipe, rate=0.2), replace(recipe, transform=lambda image: image)):
        with pytest.raises(ValueError, match="another network, data, recipe or seed"):
            trained(data, other, checkpoint=path)
    noise = 6
    with pytest.raises(ValueError, match="another network, data, recipe or seed"):
        trained(data, recipe, checkpoint=path)


@pytest.mark.parametrize(
    "cell",
    [
        LANET,
        Cell201(("nor_conv_1x1", *CELL.ops[1:])),  # with a dead branch, so not as a space spells it
        Cell101(((0, 1, 1), (0, 0, 1), (0, 0, 0)), ("input", "conv1x1-bn-relu", "output")),
    ],
)
def test_a_saved_network_predicts_the_same(data, tmp_path, cell):
    network, images = build_network(cell, data.shape(5, 3), seed=1), torch.rand(3, 1, 6, 6)
    network.mean.fill_(0.5)
    network(images)
    save_network(network.eval(), tmp_path / "weights.npz")
    loaded = load_network(tmp_path / "weights.npz")
    assert (loaded.architecture, loaded.shape) == (cell, network.shape)
    assert torch.equal(loaded(images), network(images))


def test_foreign_files_are_refused(tmp_path):
    torch.save(nn.ReLU(), tmp_path / "pickled.pt")
    np.savez(tmp_path / "objects.npz", header=np.array(None))
    (tmp_path / "empty.npz").touch()
    for name in ("pickled.pt", "objects.npz", "empty.npz"):
        with pytest.raises(ValueError, match="not a network that lamcts saved"):
            load_network(tmp_path / name)
    np.savez(tmp_path / "later.npz", header=json.dumps({"format": 2, "kind": "network"}))
    with pytest.raises(ValueError, match="later release"):
        load_network(tmp_path / "later.npz")


def test_bad_arguments_are_named(data):
    with pytest.raises(ValueError, match=r"cutmix=2"):
        Recipe(cutmix=2)
    with pytest.raises(ValueError, match="device='abacus'"):
        trained(data, SHORT, device="abacus")
    with pytest.raises(ValueError, match=r"data\.shape"):
        train(build_network(CELL), data, SHORT)
    with pytest.raises(ValueError, match="diverged"):
        trained(data, replace(SHORT, epochs=3, rate=1e30, clip=0))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(height=st.integers(3, 9), width=st.integers(3, 9), seed=st.integers(0, 99))
def test_augmentations_do_what_they_say(height, width, seed):
    torch.manual_seed(seed)
    targets = torch.eye(4)
    images = targets[:, :, None, None].expand(4, 4, height, width)  # a colour for each class
    original = copy.deepcopy(images)
    mixed, shares = cutmix(images, targets)
    torch.testing.assert_close(mixed.mean(dim=(2, 3)), shares)
    blanked = (cutout(images, 3, torch.tensor(-1.0)) < 0)[:, 0].sum(dim=(1, 2))
    assert set(blanked.tolist()) <= {4, 6, 9}
    kept = set(shift(images, 1).sum(dim=(1, 2, 3)).tolist())
    assert kept <= {(height - a) * (width - b) for a in (0, 1) for b in (0, 1)}
    assert torch.equal(images, original)
