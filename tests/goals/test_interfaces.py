import csv
import json

import pytest
from typer.testing import CliRunner

import lamcts
from lamcts.cli import app

STUDY = """
budget = 6
seed = 0
maximize = [false, true]
noisy = true
measured_constraints = 1

[parameters]
a = { low = 0, high = 1 }
b = { low = 0, high = 1 }

[[constraints]]
weights = { a = 1, b = 1 }
equals = 1

[program]
command = ["echo", "{a}", "{a}", "-{b}"]
"""


def command(*words):
    ended = CliRunner().invoke(app, [*map(str, words), "--json"])
    return json.loads(ended.stdout) if ended.exit_code == 0 else ended.output


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def test_a_program_and_its_report(study, tmp_path):
    front = command("run", study)["front"]
    assert len(front) > 1
    assert all(sum(entry["x"].values()) == pytest.approx(1) for entry in front)
    assert all(entry["constraints"] == [-entry["x"]["b"]] for entry in front)
    page, table = tmp_path / "report.html", tmp_path / "all.csv"
    assert command("report", study, "--html", page, "--csv", table)["front"] == front
    assert "The Pareto front" in page.read_text()
    assert "result_0,result_1,constraint,standard_error_0" in table.read_text()
    assert "name the study's TOML file" in command("ask", study.with_suffix(".jsonl"))


def test_a_sheet(study):
    def fill(*results):
        with sheet.open("w", newline="") as file:
            filled = (row[:3] + cells for row, cells in zip(rows, results, strict=True))
            csv.writer(file).writerows([header, *filled])

    command("ask", study, "-n", 3)
    header, *rows = csv.reader((sheet := study.with_suffix(".csv")).read_text().splitlines())
    fill(["1", "5", ""], [], [])
    assert "row 2: its constraint is empty" in command("tell", study)
    fill(["1", "5", "-1", "0.1", "0.2"], ["0", "9", "2"], ["failed"])
    told = command("tell", study)
    assert (told["told"], told["fun"], told["standard_error"]) == (3, [1, 5], [0.1, 0.2])
    assert command("tell", study)["known"] == 3


def test_a_report_with_nothing_feasible(tmp_path):
    study = lamcts.Study([(0, 1)])
    for x in (0.1, 0.9):
        study.add([x], {"value": x, "constraints": [1 - x]})
    result = study.result()
    assert "The nearest is trial 1" in result.report(tmp_path / "report.html").read_text()
    assert result.to_dataframe()["feasible"].tolist() == [False, False]


def test_the_optuna_sampler_follows_directions_and_constraints():
    optuna = pytest.importorskip("optuna", minversion="5")
    from lamcts.integrations.optuna import LaMCTSSampler

    def objective(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        trial.set_constraint("enough", 0.4 - y)
        return x + y, x - y

    study = optuna.create_study(directions=["minimize", "maximize"], sampler=LaMCTSSampler(seed=0))
    study.optimize(objective, n_trials=25)
    assert sum(0.4 <= trial.params["y"] < 0.42 for trial in study.best_trials) >= 5
