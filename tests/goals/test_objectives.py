import moocore
import numpy as np
import pytest
from scipy.optimize import LinearConstraint

import lamcts
from lamcts.local.hypervolume import Front
from lamcts.study import read_journal

CUBE = [(0, 1)] * 3


def trade(x):
    return x[0] + (x[1] - 0.7) ** 2, np.sqrt(x[0]) - (x[2] - 0.2) ** 2


def test_the_front_is_close_to_the_true_one_and_no_trial_beats_it():
    result = lamcts.optimize(trade, CUBE, budget=45, seed=0, maximize=[False, True])
    front, seen = result.front_values * [1, -1], np.array([t.values for t in result.trials])
    assert front.tolist() == sorted(moocore.filter_dominated(seen * [1, -1]).tolist())
    assert moocore.hypervolume(front, ref=[1, 0]) > 0.9 * 2 / 3
    assert result.best in result.front
    assert result.objective(1).fun == seen[:, 1].max()


def test_gains_agree_with_the_exact_hypervolume():
    rng = np.random.default_rng(0)
    known, new = np.array([[0, 1.0], [0.5, 0.5], [1, 0]]), rng.random((40, 2))
    front = Front(known, known, rng)
    exact = [moocore.hypervolume(front.scaled(np.vstack([known, p])), ref=1) for p in new]
    assert np.corrcoef(exact, np.maximum(front.gains(new), 0))[0, 1] > 0.98


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("objectives", [1, 3])
@pytest.mark.parametrize("second", [lamcts.Float(0, 1), lamcts.Int(0, 3)])
def test_everything_combines_in_batches_with_failures(tmp_path, noisy, objectives, second):
    def f(x):
        values = [x["a"], 1 - x["a"] + x["b"], x["b"] ** 2][:objectives]
        return None if x["a"] > 0.8 else {"value": values, "constraints": [0.2 - x["a"]]}

    path, flags = tmp_path / "run.jsonl", [False] * objectives
    options = {"budget": 20, "seed": 0, "maximize": flags, "noisy": noisy, "journal": path}
    options["constraints"] = [LinearConstraint([1, 1], ub=1.5)]
    with lamcts.Study({"a": (0, 1), "b": second}, **options) as study:
        for _ in range(10):
            for trial in reversed(study.ask(2)):
                assert trial.x["a"] + trial.x["b"] <= 1.5
                study.tell(trial, f(trial.x))
    result = study.result()
    assert 0.2 <= result.front[0].x["a"] < 0.4
    assert (read_journal(path).result().front_values == result.front_values).all()


def test_a_resumed_run_repeats_an_unbroken_one(tmp_path):
    def f(x):
        return {"value": trade(x), "constraints": [x[1] - 0.5]}

    options = {"budget": 14, "seed": 0, "maximize": [False, True]}
    whole = lamcts.optimize(f, CUBE, **options)
    options["journal"] = tmp_path / "run.jsonl"
    lamcts.optimize(f, CUBE, callback=lambda trial: trial.number == 10, **options)
    resumed = lamcts.optimize(f, CUBE, **options)
    assert [t.outcome for t in resumed.trials] == [t.outcome for t in whole.trials]


def test_architectures_under_a_predicate():
    space = lamcts.nas.NasBench201()

    def f(cell):
        code = space.spell(cell)
        assert code[0] != 0
        return (code == 3).sum(), code.sum()

    has_first_edge = [lambda cell: bool(space.spell(cell)[0])]
    result = lamcts.optimize(
        f, space, budget=30, seed=0, maximize=[True, False], constraints=has_first_edge
    )
    assert not result.failures
    assert result.best_seen[0] >= 4


def test_the_wrong_number_of_values_and_a_target_are_refused():
    with pytest.raises(ValueError, match=r"maximize=\[False, True\]"):
        lamcts.optimize(trade, CUBE)
    with pytest.raises(ValueError, match="return 3 numbers"):
        lamcts.optimize(trade, CUBE, maximize=[False] * 3)
    with pytest.raises(ValueError, match="needs one objective"):
        lamcts.optimize(trade, CUBE, maximize=[False] * 2, target=0)
