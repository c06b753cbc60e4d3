import itertools

import numpy as np
import pytest

import lamcts
from lamcts.nas import Encoding


def test_a_space_too_large_to_list_is_searched():
    ops = ["conv3", "conv5", "pool", "skip"]
    space = Encoding({f"layer{i}": ops for i in range(20)})
    wanted = [ops[i % 4] for i in range(20)]

    def misses(x):
        return sum(op != right for op, right in zip(x.values(), wanted, strict=True))

    assert lamcts.optimize(misses, space, budget=150, seed=0, target=1).fun <= 1


def test_features_in_any_units_are_learnt_from():
    weights = np.random.default_rng(0).normal(size=40)

    def size(x):
        return weights @ list(x.values())

    def best(features):
        space = Encoding({f"bit{i}": [0, 1] for i in range(40)}, features=features)
        return lamcts.optimize(size, space, budget=25, seed=0).fun

    assert best(lambda x: [1e9 * size(x)]) < best(None) - 1


def test_a_sampler_reaches_rare_valid_architectures():
    names = [f"bit{i}" for i in range(40)]
    decisions, rule = dict.fromkeys(names, (0, 1)), lambda x: sum(x.values()) == 2
    space = Encoding(
        decisions,
        valid=rule,
        sample=lambda rng: dict(zip(names, rng.permutation([1, 1] + [0] * 38), strict=True)),
        mutate=lambda x, rng: dict(
            zip(names, np.roll([*x.values()], rng.integers(9)), strict=True)
        ),
    )
    result = lamcts.optimize(lambda x: x["bit3"], space, budget=7, seed=0)
    assert [rule(trial.x) for trial in result.trials] == [True] * 7


def test_an_impossible_rule_is_reported_before_the_first_call():
    with pytest.raises(ValueError, match="random architectures is valid"):
        lamcts.Study(Encoding({"a": [1, 2]}, valid=lambda x: False))


def test_inactive_decisions_are_not_paid_for():
    width = lamcts.Choice([8, 16, 32], when={"depth": 2})
    space = Encoding({"depth": lamcts.Int(1, 2, log=True), "width": width, "fixed": ["relu"]})
    result = lamcts.optimize(len, space, budget=20, seed=0)
    assert result.nfev == 4
    assert result.x == {"depth": 1, "fixed": "relu"}


def test_one_architecture_takes_one_call():
    assert lamcts.optimize(len, Encoding({"a": ["relu"]}), budget=5).nfev == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"decisions": ["a"]}, "not a dict"),
        ({"decisions": {"a": []}}, "'a'.*no choices"),
        ({"decisions": {"a": "relu"}}, "'a'.*not a list"),
        ({"decisions": {"a": lamcts.Float(0, 1)}}, "'a' has over 10,000 options"),
        ({"decisions": {"a": [1, 2]}, "valid": True}, "valid=True is not callable"),
        ({"decisions": {"a": [1, 2]}, "features": lambda x: [0] * x["a"]}, "equally many"),
        ({"decisions": {"a": [1, 2]}, "features": lambda x: [np.nan]}, "finite"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        lamcts.Study(Encoding(**arguments))


def test_options_may_be_any_objects_and_a_journal_resumes(tmp_path):
    space = Encoding(
        {"kernel": list(itertools.product((1, 3, 5), repeat=2)), "act": [abs, np.tanh]}
    )

    def run(budget, **more):
        result = lamcts.optimize(lambda x: sum(x["kernel"]), space, budget=budget, seed=0, **more)
        return [trial.x for trial in result.trials]

    run(8, journal=tmp_path / "run.jsonl")
    assert run(12, journal=tmp_path / "run.jsonl") == run(12)
