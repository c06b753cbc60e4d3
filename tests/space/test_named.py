import itertools
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lamcts import Choice, Float, Int
from lamcts.space import as_space, from_description

ODD_CHOICES = [None, True, 1, 1.0, "1", "", " a", "a", "A", (1, 2), [1, 2], {"k": 1}, len, np.nan]
MIXED = {
    "momentum": Float(0, 1, when={"solver": "sgd"}),
    "solver": Choice(["sgd", "adam", "lbfgs"]),
    "lr": Float(1e-4, 1, log=True),
    "fixed": (2, 2),
    "width": Int(8, 40, step=8),
}


@st.composite
def spaces(draw):
    """Any kinds of parameter, each possibly under a condition on a discrete one, in any order."""
    declared, parents = {}, {}
    for name in "abcde"[: draw(st.integers(1, 5))]:
        when = None
        if parents and draw(st.booleans()):
            parent = draw(st.sampled_from(sorted(parents)))
            when = {parent: parents[parent]}
        log = draw(st.booleans())
        low = draw(st.integers(1 if log else -1000, 1000))
        high = low + draw(st.integers(0, 1000))
        match draw(st.sampled_from(["float", "stepped", "int", "choice"])):
            case "float":
                declared[name] = Float(low / 7, high / 7, log=log, when=when)
            case "stepped":
                declared[name] = Float(low / 10, high / 10, log=log, step=0.3, when=when)
            case "int":
                declared[name] = Int(low, high, log=log, step=draw(st.integers(1, 500)), when=when)
                parents[name] = low
            case "choice":
                choices = draw(st.permutations(ODD_CHOICES))[: draw(st.integers(1, 14))]
                declared[name] = Choice(choices, ordered=log, when=when)
                parents[name] = choices[0]
    return as_space({name: declared[name] for name in draw(st.permutations(sorted(declared)))})


@settings(max_examples=120, deadline=None, derandomize=True)
@given(spaces())
def test_every_translation_of_a_point_comes_back_the_same(space):
    corners = np.array([[0.0] * space.dim, [1.0] * space.dim])
    points = np.vstack([corners, np.random.default_rng(0).random((4, space.dim))])
    snapped = space.snap(points)
    np.testing.assert_allclose(space.snap(snapped), snapped, atol=1e-9)
    for point, landing, active in zip(points, snapped, space.active(points), strict=True):
        x = space.decode(point)
        assert space.objection(x) is None
        assert list(x) == [name for name in space.variables if name in x]
        assert active.tolist() == [name in x for name in space.names]
        np.testing.assert_allclose(space.encode(x), landing, atol=1e-9)
        stored = json.loads(json.dumps(space.dump(x), allow_nan=False))
        for copy in (space.read(x), space.load(stored), space.from_texts(space.to_texts(x))):
            assert repr(copy) == repr(x)
            assert space.key(copy) == space.key(x)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(spaces())
def test_a_description_declares_the_same_space(space):
    text = json.dumps(space.describe(), allow_nan=False)
    assert json.dumps(from_description(json.loads(text)).describe()) == text


def test_coordinates_follow_the_declared_order_and_skip_fixed_parameters():
    space = as_space(MIXED)
    assert space.names == ("momentum", "solver", "lr", "width")
    assert space.levels.tolist() == [0, 3, 0, 5]
    assert space.unordered.tolist() == [False, True, False, False]
    assert space.logarithmic.tolist() == [False, False, True, False]
    assert space.labels == ((), ("sgd", "adam", "lbfgs"), (), ())
    np.testing.assert_allclose(space.values(np.full((1, 4), 0.5)), [[np.nan, 1, 0.01, 24]])


def test_only_unconditional_stepless_floats_are_continuous():
    assert as_space({"a": (0, 1), "b": Float(1, 2, log=True)}).continuous
    assert not as_space({"a": Float(0, 1, step=0.5)}).continuous
    assert not as_space(MIXED).continuous


def test_integers_are_equally_reachable():
    space = as_space({"n": Int(1, 3)})
    counts = Counter(space.decode(point)["n"] for point in (np.arange(300)[:, None] + 0.5) / 300)
    assert counts == {1: 100, 2: 100, 3: 100}


def test_bounds_and_decimal_steps_come_out_exactly():
    space = as_space({"lr": Float(1e-5, 0.1, log=True), "seed": Int(10**18, 10**18 + 3)})
    assert space.decode(np.zeros(2)) == {"lr": 1e-5, "seed": 10**18}
    assert space.decode(np.ones(2)) == {"lr": 0.1, "seed": 10**18 + 3}
    tenths = as_space({"p": Float(0, 0.45, step=0.1)})
    assert [x["p"] for x in tenths.members()] == [0, 0.1, 0.2, 0.3, 0.4]
    assert tenths.read({"p": 3 * 0.1}) == {"p": 0.3}
    assert "multiple of 0.1" in tenths.objection(tenths.read({"p": 0.25}))


def test_conditions_nest_combine_and_take_lists():
    space = as_space(
        {
            "deep": Int(0, 1, when={"both": np.array([True])}),
            "both": Choice([False, True], when={"n": range(2, 4), "shape": (1, 2)}),
            "n": Int(1, 3),
            "shape": Choice([(1, 2), 1]),
        }
    )
    members = list(space.members())
    assert len(members) == len(set(map(space.key, members))) == 10
    for x in members:
        assert ("both" in x) == (x["n"] > 1 and x["shape"] == (1, 2))
        assert ("deep" in x) == x.get("both", False)


def test_listing_reaches_a_continuum_under_a_condition():
    space = as_space({"n": Int(0, 4), "p": Float(0, 1, when={"n": 4})})
    assert len({space.key(x) for x in itertools.islice(space.members(), 50)}) == 50


def test_any_two_unordered_options_are_equally_far_apart():
    space = as_space(
        {"c": Choice(["a", "b", "c", "d"]), "size": Choice(["s", "m", "l"], ordered=True)}
    )
    points = np.array([space.encode({"c": option, "size": "m"}) for option in "abcd"])
    features = space.features(points)
    distances = np.linalg.norm(features[:, None] - features, axis=2)
    np.testing.assert_allclose(distances, 1 - np.eye(4))
    assert space.feature_coordinates.tolist() == [0, 0, 0, 0, 1]


def test_neighbours_differ_by_one_step_of_one_active_discrete_parameter():
    space = as_space(MIXED | {"n": Int(1, 99, log=True), "off": Int(0, 5, when={"solver": "sgd"})})
    x = space.read({"solver": "adam", "lr": 0.01, "width": 8, "n": 50})
    points = space.neighbours(np.tile(space.encode(x), (200, 1)), np.random.default_rng(0))
    changes = {
        tuple((name, y[name]) for name in x if y[name] != pytest.approx(x[name]))
        for y in map(space.decode, points)
    }
    steps = [("solver", "sgd"), ("solver", "lbfgs"), ("width", 16), ("n", 49), ("n", 51)]
    assert changes == {(step,) for step in steps}


def test_a_mask_names_the_coordinates_to_move():
    space = as_space({"a": Int(0, 1), "b": Int(0, 1), "c": Int(0, 1), "p": (0, 1)})
    moved = np.array([[True, False, True, True]])
    point = space.neighbours(np.zeros((1, 4)), np.random.default_rng(0), moved)[0]
    assert space.decode(point) == {"a": 1, "b": 0, "c": 1, "p": 0}


def test_reading_converts_types_and_drops_what_is_inactive():
    given = {"width": np.float32(16), "lr": 1, "solver": np.str_("adam"), "momentum": np.nan}
    x = as_space(MIXED).read(given)
    assert repr(x) == "{'solver': 'adam', 'lr': 1.0, 'fixed': 2.0, 'width': 16}"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"solver": "sgd"}, "'momentum': it is missing"),
        ({"solver": "newton"}, "'solver': 'newton' is not a choice: use one of sgd, adam"),
        ({"width": 8.5}, "'width': .*not whole"),
        ({"lr": 0}, "'lr': .*log scale"),
        ({"lr": "0.1"}, "'lr': .*not a number"),
        ({"rate": 1}, "'rate' is not a parameter"),
    ],
)
def test_a_malformed_x_names_the_parameter(change, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        as_space(MIXED).read({"solver": "adam", "lr": 0.1, "width": 8} | change)


@pytest.mark.parametrize(
    ("declared", "complaint"),
    [
        (Float(0, 1, log=True), "log scale"),
        (Int(-1, 1, log=True), "log scale"),
        ((5, 1), "lower one first"),
        ((0, np.nan), "not finite"),
        ((0, np.inf), "not finite"),
        ((-1e308, 1e308), "finite range"),
        (Float(0, 1, step=0), "step=0"),
        (Float(0, 1, step=1e-30), "without a step"),
        (Float(1, 2, log="no"), "not a flag"),
        (Int(0, 2.5), "not whole"),
        (Choice([]), "no choices"),
        (Choice("abc"), "not a list"),
        (Choice(range(10**12)), "limit"),
        (["sgd", "adam"], "use Float, Int or Choice"),
        ((False, True), "use Float, Int or Choice"),
        ([1, 2, 3], "use Float, Int or Choice"),
        (Int(0, 1, when={"typo": 1}), "unknown 'typo'"),
        (Int(0, 1, when={"solver": "newton"}), "'solver' never has"),
        (Int(0, 1, when={"width": [8, 9]}), "'width' never has"),
        (Int(0, 1, when={"width": []}), "lists 0 values"),
        (Int(0, 1, when={"lr": 0.1}), "continuous 'lr'"),
        (Int(0, 1, when="solver"), "not a dict"),
    ],
)
def test_a_wrong_declaration_names_the_parameter(declared, complaint):
    with pytest.raises((TypeError, ValueError), match=f"parameter 'bad': .*{complaint}"):
        as_space(MIXED | {"bad": declared})


def test_a_circle_of_conditions_is_spelled_out():
    with pytest.raises(ValueError, match="circular, 'a' -> 'b' -> 'a'"):
        as_space({"a": Int(0, 1, when={"b": 1}), "b": Int(0, 1, when={"a": 1})})
