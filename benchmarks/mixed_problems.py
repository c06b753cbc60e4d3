"""Problems with named parameters of mixed types: a table, cross-validated models and COCO."""

import contextlib
import csv
import functools
import gzip
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn import datasets, preprocessing
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from lamcts import Choice, Float, Int
from lamcts.problems import Problem

Values = dict[str, Any]
Objective = Callable[[Values], float]


def fcnet(path: Path) -> list[Problem]:
    """The four tasks of Klein and Hutter's table: nine settings, then `<task>_valid_mse`."""
    with gzip.open(path, "rt") as file:
        header, *rows = csv.reader(file)
    space = {}
    for column, name in enumerate(header[:9]):
        seen = {row[column] for row in rows}
        words = any(text.isalpha() for text in seen)
        space[name] = Choice(sorted(seen, key=str if words else float), ordered=not words)

    def problem(column: int) -> Problem:
        table = {tuple(row[:9]): float(row[column]) for row in rows}
        task, best = header[column].split("_")[0], min(table.values())

        def look_up(x: Values) -> float:
            return table[tuple(x[name] for name in space)]

        return Problem(f"fcnet-{task}", space, lambda _: look_up, best, budget=100)

    return [problem(column) for column in range(9, len(header))]


def cross_validated() -> list[Problem]:
    """Three models, each cheap enough for many seeds. The seed shuffles the folds."""
    pixels, digits = datasets.load_digits(return_X_y=True)
    diabetes = datasets.load_diabetes(return_X_y=True)
    cancer = datasets.load_breast_cancer(return_X_y=True)
    return [
        _validated("cv-svm", _SVM, _svm, _error_rate, pixels[::5] / 16, digits[::5]),
        _validated("cv-boosting", _BOOSTING, _boosting, _squared_error, *diabetes),
        _validated("cv-pipeline", _PIPELINE, _pipeline, _brier_score, *cancer),
    ]


def bbob_mixint() -> list[Problem]:
    """COCO's 24 functions of eight integers and two reals, each less its minimum."""
    space = {f"x{i}": Int(0, 2 ** (i // 2 + 1) - 1) for i in range(8)}
    space |= {"x8": Float(-5, 5), "x9": Float(-5, 5)}
    return [
        Problem(f"mixint-{number:02}", space, functools.partial(_coco, number), 0.0, budget=200)
        for number in range(1, 25)
    ]


def _coco(number: int, seed: int) -> Objective:
    import cocoex

    options = f"dimensions: 10 function_indices: {number}"
    function = cocoex.Suite("bbob-mixint", f"instances: {seed + 1}", options)[0]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        function._best_parameter("print")  # COCO reveals its optimum only in a file
        minimum = float(function(np.loadtxt("._bbob_problem_best_parameter.txt")))
    return lambda x: float(function([x[f"x{i}"] for i in range(10)])) - minimum


def _validated(
    name: str, space: Values, build: Callable, loss: Callable, inputs: Any, targets: Any
) -> Problem:
    def instance(seed: int) -> Objective:
        folds = list(KFold(3, shuffle=True, random_state=seed).split(inputs))

        def objective(x: Values) -> float:
            losses = []
            # The checks would cost more than these small fits.
            with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                for train, test in folds:
                    model = build(x).fit(inputs[train], targets[train])
                    losses.append(loss(model, inputs[test], targets[test]))
            return float(np.mean(losses))

        return objective

    return Problem(name, space, instance, budget=60)


def _error_rate(model: Any, inputs: Any, targets: Any) -> float:
    return np.mean(model.predict(inputs) != targets)


def _squared_error(model: Any, inputs: Any, targets: Any) -> float:
    return mean_squared_error(targets, model.predict(inputs))


def _brier_score(model: Any, inputs: Any, targets: Any) -> float:
    return mean_squared_error(targets, model.predict_proba(inputs)[:, 1])


_SVM = {
    "C": Float(1e-3, 1e3, log=True),
    "gamma": Float(1e-5, 10, log=True),
    "kernel": Choice(["rbf", "sigmoid", "poly"]),
    "degree": Int(2, 5),
    "coef0": Float(-1, 1),
}


def _svm(x: Values) -> Any:
    return SVC(**x, max_iter=10_000)


_BOOSTING = {
    "learning_rate": Float(0.01, 1, log=True),
    "n_estimators": Int(2, 20),
    "max_depth": Int(1, 6),
    "min_samples_leaf": Int(1, 64, log=True),
    "subsample": Float(0.2, 1),
    "max_features": Choice(["sqrt", 0.6, None]),
}


def _boosting(x: Values) -> Any:
    return GradientBoostingRegressor(**x, random_state=0)


_PIPELINE = {
    "scaler": Choice(["StandardScaler", "MinMaxScaler", "Normalizer"]),
    "reducer": Choice(["none", "pca", "best"]),
    "kept": Int(1, 30, when={"reducer": ["pca", "best"]}),
    "model": Choice(["logistic", "neighbours", "tree"]),
    "C": Float(1e-3, 1e3, log=True, when={"model": "logistic"}),
    "n_neighbors": Int(1, 50, log=True, when={"model": "neighbours"}),
    "weights": Choice(["uniform", "distance"], when={"model": "neighbours"}),
    "max_depth": Int(1, 8, when={"model": "tree"}),
    "min_samples_leaf": Int(1, 64, log=True, when={"model": "tree"}),
}


def _pipeline(x: Values) -> Any:
    steps = [getattr(preprocessing, x["scaler"])()]
    if "kept" in x:
        steps.append(PCA(x["kept"]) if x["reducer"] == "pca" else SelectKBest(k=x["kept"]))
    if x["model"] == "logistic":
        model = LogisticRegression(C=x["C"], solver="liblinear")
    elif x["model"] == "neighbours":
        model = KNeighborsClassifier(x["n_neighbors"], weights=x["weights"])
    else:
        limits = {name: x[name] for name in ("max_depth", "min_samples_leaf")}
        model = DecisionTreeClassifier(**limits, random_state=0)
    return make_pipeline(*steps, model)
