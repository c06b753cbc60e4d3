"""Named spaces, as `optimize` and `Study` show them to users."""

import pytest

from lamcts import Choice, Float, Int, Study, optimize

NETWORK = {
    "zeta": Float(1e-5, 1e-1, log=True),
    "layers": Int(1, 3),
    "solver": Choice(["sgd", "adam", None]),
    "momentum": Float(0, 1, when={"solver": "sgd"}),
}


def test_the_history_holds_exactly_what_f_got():
    received = []

    def f(x):
        received.append(dict(x))
        return x.pop("layers") + x.pop("momentum", 0.5)

    result = optimize(f, NETWORK, budget=30, seed=0)
    assert [trial.x for trial in result.trials] == received
    for x in received:
        assert [type(x["zeta"]), type(x["layers"])] == [float, int]
        assert list(x) == list(NETWORK)[: 4 if x["solver"] == "sgd" else 3]


@pytest.mark.parametrize(
    ("space", "budget", "size"),
    [
        ({"a": Choice([False, True]), "b": Choice([False, True])}, 30, 4),
        ({"a": Int(1, 5), "b": Float(0, 1, step=0.25)}, 25, 25),
        ({"a": Int(1, 3), "b": Int(1, 4, when={"a": 3})}, 30, 6),
        ({"a": (2, 2), "b": Int(3, 3), "c": Choice(["only"])}, 30, 1),
    ],
)
def test_a_finite_space_is_covered_once(space, budget, size):
    result = optimize(lambda x: x["a"], space, budget=budget, seed=0)
    assert result.nfev == len({repr(trial.x) for trial in result.trials}) == size
    assert ("exhausted" in result.message) == (budget > size)


def test_a_pair_of_ints_is_continuous():
    result = optimize(lambda x: (x["a"] - 0.3) ** 2, {"a": (0, 1)}, budget=25, seed=0)
    assert result.x["a"] == pytest.approx(0.3, abs=0.01)


def test_two_hundred_choices_are_an_ordinary_problem():
    space = {f"site{i}": Choice(list("ACGT")) for i in range(200)}
    result = optimize(lambda x: [*x.values()].count("G"), space, budget=30, seed=0)
    assert len({repr(trial.x) for trial in result.trials}) == 30
    assert result.fun < result.trials[0].value


def test_a_start_outside_the_space_names_the_parameter():
    with pytest.raises(ValueError, match="layers = 9 is outside its bounds"):
        Study(NETWORK, x0={"zeta": 0.01, "layers": 9, "solver": None})


def test_added_results_match_by_name_and_may_lie_outside():
    study = Study(NETWORK, seed=0)
    study.add({"solver": "adam", "layers": 2, "zeta": 0.01}, 2.0)
    study.add({"solver": "adam", "layers": 9, "zeta": 0.01}, 1.0)
    assert [*study.result().x.items()] == [("zeta", 0.01), ("layers", 2), ("solver", "adam")]
