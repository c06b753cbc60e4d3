import copy
import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cloudpickle
import numpy as np
import pytest
import torch

import lamcts
from lamcts.nas import NasBench101, NasBench201
from lamcts.nas.spaces.nasbench201 import OPERATIONS
from lamcts.nas.supernet import Recipe, train_supernet
from lamcts.nas.supernet.networks.base import Network
from lamcts.nas.supernet.networks.families import mask_of

SPACE = NasBench201()
CELLS = [SPACE.build(code) for code in SPACE.draw(8, np.random.default_rng(0))]
STEP = Recipe(epochs=1, batch=36)


@pytest.fixture(scope="module")
def one_shot(data):
    # Without test images, anything that reads one fails.
    data = replace(data, test=None)
    return train_supernet(SPACE, data, data.shape(8, 3), Recipe(epochs=20, batch=9, rate=0.05))


@pytest.fixture(scope="module")
def few_shot(one_shot, data):
    return one_shot.split(replace(data, test=None), STEP)


def test_shared_weights_serve_many_cells(one_shot):
    assert np.mean([one_shot(cell) for cell in CELLS]) > 0.7  # chance is 0.5


def test_each_batch_has_its_own_mask(data, monkeypatch):
    seen, tapped = [], Network.tapped
    monkeypatch.setattr(Network, "tapped", lambda *a: seen.append(a[2].mask) or tapped(*a))
    train_supernet(SPACE, data, data.shape(2, 3), Recipe(epochs=2, batch=12))
    assert len(set(seen)) == 6


def test_a_score_ignores_stale_statistics(one_shot):
    spoilt = copy.deepcopy(one_shot)
    for name, buffer in spoilt.networks[()].named_buffers():
        if "running" in name:
            buffer.fill_(torch.nan)
    assert list(map(spoilt, CELLS[::-1]))[::-1] == list(map(one_shot, CELLS))


def test_sub_supernets_inherit_and_train_only_their_own_operation(one_shot, few_shot):
    assert few_shot.links == ("op 0-1",) and one_shot.networks.keys() == {()}
    assert few_shot.networks.keys() == {(), *((op,) for op in range(5))}
    parent = one_shot.networks[()]
    for op, name in enumerate(OPERATIONS):
        masks = itertools.islice(few_shot.masks((op,), np.random.default_rng(0)), 20)
        assert all(((0, 1), name) in mask for mask in masks)
        child = few_shot.networks[op,]
        assert not torch.equal(child.stem[0].weight, parent.stem[0].weight)
        links = (network.cells[0].nodes[0].branches for network in (child, parent))
        for ours, theirs in zip(*links, strict=True):
            if ours.key[1] != name:
                assert all(map(torch.equal, ours.parameters(), theirs.parameters()))


def test_a_cell_is_scored_by_the_part_that_holds_it(few_shot):
    for cell in CELLS:
        calls, part = [], few_shot.networks[OPERATIONS.index(cell.ops[0]),]
        with part.register_forward_pre_hook(lambda _, given, calls=calls: calls.append(given[1])):
            few_shot(cell)
        assert calls == [mask_of(cell)] * 2  # once for the statistics, once for the score


def test_a_second_link_splits_each_part(few_shot, data):
    twice = few_shot.split(data, replace(STEP, rate=0, weight_decay=0), ["op 2-3"])
    assert twice.links == ("op 0-1", "op 2-3")
    assert sum(len(part) == 2 for part in twice.networks) > 20
    assert list(map(twice, CELLS)) == list(map(few_shot, CELLS))


def test_scores_are_the_same_in_threads_and_in_a_workers_copy(few_shot):
    with ThreadPoolExecutor(3) as threads:
        result = lamcts.optimize(few_shot, SPACE, budget=9, seed=0, maximize=True, executor=threads)
    sent = cloudpickle.loads(cloudpickle.dumps(few_shot))
    assert [trial.value for trial in result.trials] == [sent(trial.x) for trial in result.trials]


def test_bad_arguments_are_named(one_shot, data):
    with pytest.raises(TypeError, match="NasBench101 has no supernet"):
        train_supernet(NasBench101(), data, data.shape(8, 3), STEP)
    with pytest.raises(ValueError, match="op 0-1, op 0-2"):
        one_shot.split(data, STEP, ["first"])
    with pytest.raises(ValueError, match="at most 3"):
        one_shot.split(data, STEP, 4)
