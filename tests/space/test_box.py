import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import Bounds

from lamcts.space import Box, as_space

PAIRS = [(0, 1), (2, 2), (-5, 10)]
pairs = st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2).map(sorted)


@pytest.mark.parametrize(
    "make",
    [
        lambda: PAIRS,
        lambda: np.array(PAIRS),
        lambda: Bounds([0, 2, -5], [1, 2, 10]),
        lambda: zip([0, 2, -5], [1, 2, 10], strict=True),
    ],
)
def test_every_way_to_write_bounds_gives_one_continuous_space(make):
    space = as_space(make())
    assert space.describe() == {"kind": "box", "bounds": [[0, 1], [2, 2], [-5, 10]]}
    assert space.names == ("x[0]", "x[2]")
    x = space.decode(np.array([0.25, 0.5]))
    assert x.dtype == np.float64 and x.tolist() == [0.25, 2, 2.5]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(pairs, min_size=1, max_size=4), st.floats(0, 1))
def test_every_point_decodes_inside_and_survives_storage(bounds, position):
    space = Box(bounds)
    x = space.decode(np.full(space.dim, position))
    assert all(low <= value <= high for value, (low, high) in zip(x, bounds, strict=True))
    assert space.objection(x) is None
    assert ((space.encode(x) >= 0) & (space.encode(x) <= 1)).all()
    assert space.key(space.load(json.loads(json.dumps(space.dump(x))))) == space.key(x)


def test_a_point_outside_is_named_and_encodes_outside_the_cube():
    space, x = Box(PAIRS), np.array([0.5, 2, 25])
    assert space.encode(x).tolist() == [0.5, 2]
    assert "x[2] = 25.0 is outside" in space.objection(x)
    assert "x[1] = 3.0 is outside" in space.objection(np.array([0.5, 3, 0]))


def test_keys_tell_neighbouring_floats_apart_but_not_the_two_zeros():
    key = Box([(-1, 1)]).key
    assert key(np.array([0.0])) == key(np.array([-0.0]))
    assert key(np.array([0.5])) != key(np.nextafter([0.5], 1))


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ([(0, 1), (5, 1)], r"x\[1\].*lower one first"),
        ([(0, 1), (math.nan, 1)], r"x\[1\].*finite"),
        ([(0, math.inf)], r"x\[0\].*finite"),
        ([(0, None)], r"x\[0\].*finite"),
        ([(-1e308, 1e308)], r"x\[0\].*finite"),
        ([], "empty"),
        ((0, 1), r"one \(low, high\) pair for each"),
        ([(0, 1, 2)], r"one \(low, high\) pair for each"),
        ([(0, 1), (2,)], "not pairs of numbers"),
        ([("a", "b")], "not pairs of numbers"),
        (None, "not pairs of numbers"),
        (np.tile([0, 1], (100_001, 1)), "limit is 100,000"),
    ],
)
def test_bad_bounds_are_explained(bounds, message):
    with pytest.raises((TypeError, ValueError), match=message):
        as_space(bounds)


@pytest.mark.parametrize(
    ("x", "message"),
    [([0, 2], "give 3 numbers"), ([0, 2, math.nan], r"x\[2\].*not finite"), ("abc", "3 numbers")],
)
def test_a_malformed_x_is_explained(x, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Box(PAIRS).read(x)
