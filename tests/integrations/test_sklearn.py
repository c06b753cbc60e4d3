import joblib
import numpy as np
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from lamcts import Choice, Float, Int
from lamcts.integrations import LaMCTSSearchCV

X, Y = load_iris(return_X_y=True)


class Hill(BaseEstimator):
    """Scores best at a = 0.3, and cannot be fitted where a exceeds `limit`."""

    def __init__(self, a=0.0, b=None, limit=np.inf):
        self.a, self.b, self.limit = a, b, limit

    def fit(self, X, y):
        if self.a > self.limit:
            raise RuntimeError("a is too large")
        return self

    def score(self, X, y):
        return -((self.a - 0.3) ** 2)


def search(estimator, space, **options):
    return LaMCTSSearchCV(estimator, space, **{"cv": 2, "random_state": 0} | options)


def tried(fitted, name):
    return [params[name] for params in fitted.cv_results_["params"]]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [Ridge(), RidgeClassifier()], ids=repr)
def test_scikit_learns_own_checks(model):
    space = {"alpha": stats.loguniform(0.1, 1)}
    check_estimator(search(model, space, n_iter=2, error_score="raise"))


def test_climbs_to_the_best_score():
    fitted = search(Hill(), {"a": stats.uniform(0, 1)}, n_iter=25).fit(X, Y)
    assert fitted.best_params_["a"] == pytest.approx(0.3, abs=2e-3)
    assert fitted.best_estimator_.a == fitted.best_params_["a"]
    assert len(set(tried(fitted, "a"))) == 25


@pytest.mark.filterwarnings("ignore:One or more of the")
@pytest.mark.parametrize("error_score", [np.nan, -1.0])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scoring": ["accuracy", "f1_macro"], "refit": "f1_macro", "return_train_score": True},
        {"scoring": lambda model, X, y: {"hits": model.score(X, y)}, "refit": "hits"},
    ],
)
def test_the_table_is_scikit_learns_own_even_when_the_first_candidate_fails(options, error_score):
    options = options | {"cv": 2, "error_score": error_score}
    with pytest.warns(FitFailedWarning, match=r"(?s)6 fits failed out of a total of 10.*'C'"):
        ours = search(SVC(), {"C": [-3, -2, -1, 0.01, 1]}, **options).fit(X, Y)
    with pytest.warns(FitFailedWarning):
        theirs = GridSearchCV(SVC(), {"C": tried(ours, "C")}, **options).fit(X, Y)
    assert tried(ours, "C")[0] == -1
    assert list(ours.cv_results_) == list(theirs.cv_results_)
    for column in (name for name in ours.cv_results_ if "time" not in name):
        np.testing.assert_array_equal(ours.cv_results_[column], theirs.cv_results_[column])
    assert (ours.best_index_, ours.best_score_) == (theirs.best_index_, theirs.best_score_)


def test_a_flattering_error_score_does_not_attract_the_search():
    options = {"n_iter": 30, "error_score": 0, "refit": False}
    with pytest.warns(FitFailedWarning):
        fitted = search(Hill(limit=0.45), {"a": Float(0, 1)}, **options).fit(X, Y)
    assert min(abs(a - 0.3) for a in tried(fitted, "a")) < 0.01


def test_failures_raise_when_asked_to_or_when_nothing_else_is_left():
    with pytest.raises(RuntimeError, match="too large"):
        search(Hill(limit=0), {"a": [1, 2]}, error_score="raise").fit(X, Y)
    with pytest.raises(ValueError, match=r"(?s)fits failed.*too large"):
        search(Hill(limit=0), {"a": [1, 2]}).fit(X, Y)


@pytest.mark.parametrize(("refit", "peak"), [("low", 0.2), ("high", 0.8), (False, 0.2)])
def test_follows_the_metric_of_refit_or_else_the_first(refit, peak):
    scoring = {
        "low": lambda model, X, y: -((model.a - 0.2) ** 2),
        "high": lambda model, X, y: -((model.a - 0.8) ** 2),
    }
    fitted = search(Hill(), {"a": Float(0, 1)}, n_iter=20, scoring=scoring, refit=refit).fit(X, Y)
    assert min(abs(a - peak) for a in tried(fitted, "a")) < 0.003


def test_every_candidate_gets_the_same_shuffled_folds():
    options = {"cv": KFold(3, shuffle=True), "scoring": lambda model, X, y: X.sum()}
    fitted = search(Hill(), {"a": Float(0, 1)}, n_iter=4, **options).fit(X, Y)
    assert len(set(fitted.cv_results_["split0_test_score"])) == 1


def test_groups_and_one_off_iterables_of_folds():
    groups = np.arange(len(Y)) % 3
    by_groups = search(SVC(), {"C": [0.1, 1]}, cv=GroupKFold(3)).fit(X, Y, groups=groups)
    by_folds = search(SVC(), {"C": [0.1, 1]}, cv=GroupKFold(3).split(X, Y, groups)).fit(X, Y)
    assert by_groups.best_score_ == by_folds.best_score_


def test_more_jobs_than_folds_evaluate_candidates_side_by_side(capsys):
    with joblib.parallel_config(backend="threading"):
        fitted = search(Hill(), {"a": Float(0, 1)}, n_iter=8, n_jobs=6, verbose=1).fit(X, Y)
    assert capsys.readouterr().out.count("each of 3 candidates") == 2
    expected = [-((a - 0.3) ** 2) for a in tried(fitted, "a")]
    assert fitted.cv_results_["mean_test_score"].tolist() == expected
    assert len(set(expected)) == 8


def test_worker_processes_change_nothing():
    one, two = (search(SVC(), {"C": Float(0.1, 9)}, n_iter=4, n_jobs=n).fit(X, Y) for n in (1, 2))
    assert tried(one, "C") == tried(two, "C")


class Pairs:
    def rvs(self, random_state):
        return (random_state.randint(3),) * 2


@pytest.mark.parametrize(
    ("entry", "is_possible"),
    [
        (stats.uniform(0, 4), lambda b: 0 < b < 4),
        (stats.loguniform(1e-3, 1), lambda b: 1e-3 < b < 1),
        (stats.expon(scale=100), lambda b: 0 < b < 700),
        (stats.randint(2, 5), lambda b: type(b) is int and b in (2, 3, 4)),
        (stats.poisson(3), lambda b: b == int(b) and 0 <= b < 15),
        (range(10**9, 0, -10), lambda b: b % 10 == 0 and 0 < b <= 10**9),
        (np.logspace(0, 2, 3), lambda b: b in (1, 10, 100)),
        ((0, 1), lambda b: b in (0, 1)),
        ([None, "x", {0: 2}], lambda b: b in (None, "x", {0: 2})),
        (Pairs(), lambda b: b in [(0, 0), (1, 1), (2, 2)]),
    ],
)
def test_distributions_give_distinct_values_that_a_random_draw_could(entry, is_possible):
    values = tried(search(Hill(), {"b": entry}, n_iter=6).fit(X, Y), "b")
    assert all(map(is_possible, values))
    assert len(set(map(repr, values))) == len(values) > 1


def test_a_list_of_dicts_is_used_up_like_a_grid():
    dicts = [{"a": [1, 2], "b": ["x", "y"]}, {"a": [3]}, {}]
    ours, grid = search(Hill(), dicts, n_iter=50).fit(X, Y), GridSearchCV(Hill(), dicts).fit(X, Y)
    assert sorted(map(repr, ours.cv_results_["params"])) == sorted(
        map(repr, grid.cv_results_["params"])
    )


def test_conditions_choose_a_pipelines_model_and_survive_cloning():
    svm, tree = SVC(), DecisionTreeClassifier(random_state=0)
    space = {
        "model": Choice([svm, tree]),
        "model__C": Choice([0.1, 1, 10], when={"model": svm}),
        "model__max_depth": Int(1, 2, when={"model": tree}),
    }
    pipeline = Pipeline([("scale", StandardScaler()), ("model", svm)])
    fitted = clone(search(pipeline, space, error_score="raise")).fit(X, Y)
    assert len(fitted.cv_results_["params"]) == 5
    assert fitted.cv_results_["param_model__C"].mask.sum() == 2
    assert fitted.score(X, Y) > 0.9


@pytest.mark.parametrize("entry", [3, "rbf", [], Float(0, 1, log=True)])
def test_a_bad_entry_is_named(entry):
    with pytest.raises((TypeError, ValueError), match="parameter 'b'"):
        search(Hill(), {"b": entry}).fit(X, Y)
