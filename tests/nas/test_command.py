import json

import pytest
from typer.testing import CliRunner

from lamcts.cli import app
from lamcts.nas import NasBench101, NasBench201, draw_cell


def run(*arguments):
    return CliRunner().invoke(app, ["nas", *map(str, arguments)])


def test_json_has_the_cell_and_the_curve(record_file, cells):
    facts = json.loads(run("nasbench101", "--data", record_file, "--budget", 40, "--json").stdout)
    assert NasBench101().load(facts["cell"]) == cells[-1]
    assert facts["hash"] == cells[-1].hash
    assert facts["test_accuracy"] == pytest.approx(0.691)
    assert facts["queries"] == len(facts["curve"]) == 30
    assert facts["curve"] == sorted(facts["curve"])
    assert facts["curve"][-1] == facts["accuracy"] == pytest.approx(0.791, abs=0.0011)


def test_readable_output_and_a_picture(record_file, cells, tmp_path):
    picture = tmp_path / "cell.svg"
    text = run("nasbench101", "--data", record_file, "--method", "random", "--plot", picture).stdout
    assert str(cells[-1]) in text
    assert "Test accuracy: 69.100%" in text
    assert "Unique queries" in picture.read_text()


def test_a_search_on_test_accuracy_says_so(tmp_path):
    cell = NasBench201().read(["skip_connect"] * 6)
    (tmp_path / "one.csv").write_text(f"arch,cifar100_test\n{cell},50")
    text = run("nasbench201-cifar100", "--data", tmp_path / "one.csv").stdout
    assert "Mean test accuracy: 50.000% (searched on" in text
    assert len(draw_cell(cell).axes[0].patches) == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nasbench201", "--data"),
        ("nasbench101 --data absent.npz", "absent.npz"),
        ("nasbench101 --data absent.npz --method best", "regularized-evolution"),
    ],
)
def test_mistakes_are_one_line(arguments, message):
    result = run(*arguments.split())
    assert result.exit_code == 1
    assert message in result.stderr
