import tomllib

import numpy as np
import pytest

from lamcts import Choice, Float, Int
from lamcts.space import as_space, from_description

TOML = """
[parameters]
decay = [0, 1]
lr = { type = "float", low = 1e-5, high = 0.1, log = true }
layers = { type = "int", low = 1, high = 8 }
solver = { choices = ["sgd", "adam"] }
momentum = { low = 0, high = 1, when = { solver = "sgd", layers = [1, 2] } }
"""


def test_toml_tables_declare_what_the_classes_do():
    declared = {
        "decay": Float(0, 1),
        "lr": Float(1e-5, 0.1, log=True),
        "layers": Int(1, 8),
        "solver": Choice(["sgd", "adam"]),
        "momentum": Float(0, 1, when={"solver": "sgd", "layers": [1, 2]}),
    }
    assert from_description(tomllib.loads(TOML)).describe() == as_space(declared).describe()


def test_a_box_comes_back_from_its_description_and_its_cells():
    box = from_description(as_space([(0, 1), (2, 2), (-5, 5)]).describe())
    x = box.decode(np.array([1 / 3, 0.75]))
    assert box.from_texts(box.to_texts(x)).tolist() == [1 / 3, 2, 2.5]
    assert box.values(np.array([[0.5, 0.75]])).tolist() == [[0.5, 2.5]]
    with pytest.raises(ValueError, match=r"'x\[2\]': 'high' is not a number"):
        box.from_texts({"x[0]": "0", "x[1]": "2", "x[2]": "high"})


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ({"parameters": {"a": {"min": 0, "high": 1}}}, "'a': the key 'min' is unknown: use low,"),
        ({"parameters": {"a": {"low": 0}}}, "'a': the key 'high' is missing"),
        ({"parameters": {"a": {"type": "real"}}}, "'a': type='real' is unknown: use float,"),
        ({"parameters": {"a": {"low": "0", "high": 1}}}, "'a': low='0' is not a number"),
        ({"parameters": {"a": 3}}, "'a': 3 is not a"),
        ({"parameters": [1]}, "not a table"),
        ({"parameters": {}}, "empty"),
        ({"kind": "ball"}, "use box or named"),
        ({}, "'parameters' is missing"),
        ([], "not a table"),
    ],
)
def test_a_wrong_description_names_the_key(data, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        from_description(data)
