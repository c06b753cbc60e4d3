import copy
import enum
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.svm import SVC

from lamcts import Choice
from lamcts.space import as_space

DESCRIBE = """
import functools, json
from lamcts.space import Choice, as_space

class Plain:
    def __init__(self, size):
        self.size, self.kin = size, object()

words = set("abcdefgh")
choices = [Plain(1), Plain, lambda: 1, lambda: 2, functools.partial(lambda: 3), (Plain(2), words)]
space = as_space({"c": Choice(choices), "set": Choice(words)})
print(json.dumps(space.describe() | {"labels": space.labels}))
"""


class Norm(enum.IntEnum):
    L1 = 1
    L2 = 2


def space_of(*choices):
    return as_space({"c": Choice(choices)})


def test_a_description_is_the_same_in_every_process():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", DESCRIBE], env=os.environ | {"PYTHONHASHSEED": seed}, text=True
        )
        for seed in "12"
    )
    assert first == second
    assert json.loads(first)["parameters"]["c"]["choices"][:2] == ["Plain(size=1)", "Plain"]


def test_f_gets_the_original_objects_also_from_files():
    choices = [SVC(), SVC(), lambda: 1, lambda: 2, np.eye(2), {1, 2}, True, 1, 1.0, Norm.L1, "None"]
    space = space_of(*choices, None)
    for choice, x in zip([*choices, None], space.members(), strict=True):
        assert x["c"] is choice
        assert space.load(json.loads(json.dumps(space.dump(x))))["c"] is choice
        assert space.from_texts(space.to_texts(x))["c"] is choice


def test_a_repeated_choice_counts_once():
    assert space_of("a", (1, 2), "a", tuple(range(1, 3)), np.str_("a")).levels.tolist() == [2]


def test_a_copy_of_a_choice_stands_for_it():
    svm = SVC(C=2)
    space = space_of(SVC(), svm, (64, 64), 3, True)
    for given, meant in [(SVC(C=2), svm), ([64, 64], (64, 64)), (3.0, 3), (np.True_, True)]:
        assert repr(space.read({"c": given})["c"]) == repr(meant)
    assert space.read({"c": SVC(C=2)})["c"] is svm
    assert copy.deepcopy(space).key({"c": svm}) == (1,)


@pytest.mark.parametrize("stranger", [lambda: 2, 1, SVC(C=3)])
def test_a_lookalike_is_not_a_choice(stranger):
    with pytest.raises(ValueError, match="not a choice"):
        space_of(lambda: 1, True, SVC()).read({"c": stranger})


@pytest.mark.parametrize(
    ("text", "meant"),
    [("TRUE", True), ("1.00E-03", 0.001), (" Adam ", "adam"), ("(8,8)", (8, 8)), ("16.0", 16)],
)
def test_cells_are_read_as_spreadsheets_rewrite_them(text, meant):
    space = space_of(True, 0.001, "adam", (8, 8), 16)
    assert repr(space.from_texts({"c": text})["c"]) == repr(meant)
