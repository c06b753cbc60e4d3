import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import lamcts
from lamcts.report.history import history_of

pytestmark = pytest.mark.filterwarnings("error")


def pictures(page):
    """The text in each picture, by title."""
    found = re.findall(r'<img alt="(.*?)" src="data:image/svg\+xml;base64,(.*?)"', page)
    return {
        title: "".join(ElementTree.fromstring(base64.b64decode(svg)).itertext())
        for title, svg in found
    }


def written(result, folder):
    return result.report(folder / "new" / "report.html").read_text(encoding="utf-8")


def test_users_text_stays_text(tmp_path):
    name, option, message = "<b>$\\bad{$ 温度", '"><img src=x>$^$', "<script>{{ 7 * 7 }}\0\ud800"

    def f(p):
        if p[name] > 0.8:
            raise ValueError(message)
        return p[name] + (p["kind"] == option)

    space = {name: (0, 1), "kind": lamcts.Choice([option, "b"])}
    page = written(lamcts.optimize(f, space, budget=50, method="random", seed=0), tmp_path)
    assert not re.search("<b>|<img src|<script|https?:", page)
    assert "&lt;b&gt;$\\bad{$ 温度" in page
    assert "&lt;script&gt;{{ 7 * 7 }}" in page
    drawn = pictures(page)
    assert len(drawn) == 5
    assert name in drawn["Which inputs matter"]
    assert option in drawn["One input at a time"]


@pytest.mark.parametrize(
    ("f", "bounds", "budget", "shown"),
    [
        pytest.param(lambda x: None, [(0, 1)] * 2, 5, 1, id="no success"),
        pytest.param(sum, [(0, 1)] * 2, 1, 4, id="one trial"),
        pytest.param(sum, [(2, 2)], 5, 2, id="all fixed"),
        pytest.param(lambda x: 0, [(0, 1)] * 2, 20, 4, id="constant"),
        pytest.param(lambda x: x[1] if x[1] < 0.8 else None, [(3, 3), (0, 1)], 40, 5, id="a line"),
        pytest.param(
            lambda x: x[0] - 0.2 if x[0] < 0.5 else 1.7e308, [(0, 1)], 40, 5, id="penalty"
        ),
    ],
)
def test_odd_runs_get_the_pictures_that_they_can(f, bounds, budget, shown, tmp_path):
    result = lamcts.optimize(f, bounds, budget=budget, method="random", seed=0)
    assert len(pictures(written(result, tmp_path))) == shown


def test_a_study_without_trials(tmp_path):
    assert "no best point after 0 trials" in written(lamcts.Study([(0, 1)]).result(), tmp_path)


def test_architectures_get_convergence_and_the_tree(tmp_path):
    rng = np.random.default_rng(0)
    space = lamcts.nas.NasBench201()
    result = lamcts.optimize(lambda cell: rng.random(), space, budget=30, method="random", seed=0)
    assert list(pictures(written(result, tmp_path))) == ["Convergence", "The tree"]
    assert result.to_dataframe()["x"].nunique() == 30


def test_a_long_run_is_sampled_and_keeps_its_best():
    result = lamcts.optimize(sum, [(0, 1)], budget=2500, method="random", seed=0)
    history = history_of(result)
    assert result.best in history.trials
    assert re.fullmatch("2,00[01] of the 2,500 trials", history.counted())


def test_a_report_never_replaces_another_kind_of_file(tmp_path):
    journal = tmp_path / "run.jsonl"
    journal.write_text("precious")
    with pytest.raises(FileExistsError, match=r"ending in \.html"):
        lamcts.Study([(0, 1)]).result().report(journal)
    assert journal.read_text() == "precious"


def test_the_dataframe_has_a_column_for_each_parameter():
    space = {
        "value": lamcts.Int(1, 3),
        "momentum": lamcts.Float(0, 1, when={"solver": "sgd"}),
        "solver": lamcts.Choice(["sgd", "adam"]),
    }
    study = lamcts.Study(space, method="random")
    study.add({"value": 2, "solver": "adam"}, 0.5)
    study.add({"value": 3, "solver": "sgd", "momentum": 0.9}, None)
    frame = study.result().to_dataframe()
    assert list(frame) == ["trial", "value", "momentum", "solver", "value_", "status", "reason"]
    assert frame["value"].tolist() == [2, 3]
    assert frame["status"].tolist() == ["ok", "failed"]
    np.testing.assert_array_equal(frame[["momentum", "value_"]], [[np.nan, 0.5], [0.9, np.nan]])


def test_the_dataframe_includes_fixed_variables():
    result = lamcts.optimize(sum, [(0, 1), (2, 2)], budget=3, method="random", seed=0)
    assert result.to_dataframe()[["x[0]", "x[1]", "value"]].iloc[0].tolist() == [0.5, 2, 2.5]
