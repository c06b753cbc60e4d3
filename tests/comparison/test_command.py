import json
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lamcts.cli import app

TABLE = Path(__file__).parents[3] / "shared/data/nasbench201.csv.gz"
OWN = """
import lamcts

SPACE = {"n": lamcts.Int(0, 100)}

def height(x):
    print("chatter")
    return x["n"]

def total(x):
    return x.sum()

def corner(f, bounds, budget, seed):
    f([high for low, high in bounds])

def broken(f, bounds, budget, seed):
    raise KeyError("step")
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("own_code.py").write_text(OWN)
    yield lambda line: CliRunner().invoke(app, f"compare --jobs 1 --seeds 2 --budget 5 {line}")
    sys.modules.pop("own_code", None)


def medians(result, problem):
    rows = json.loads(result.stdout)["problems"][problem]["methods"]
    return {method: row["best"]["value"] for method, row in rows.items()}


def test_the_defaults(run):
    result = run("")
    assert result.exit_code == 0
    for word in ("ackley-10", "rastrigin-10", "lamcts", "bo", "cmaes", "evolution", "genetic"):
        assert word in result.stdout
    assert "20/20 runs" in result.stderr
    assert Path("lamcts-comparison/comparison.png").exists()


def test_your_own_function_space_and_optimizer_as_json(run):
    result = run("own_code:height --bounds own_code:SPACE --maximize -m own_code:corner --json")
    assert medians(result, "height") == {"corner": 100}


def test_a_crash_shows_in_the_exit_status(run):
    result = run("own_code.py:total --bounds -5:3 --dim 4 -m own_code:broken,grid --json")
    assert result.exit_code == 1 and medians(result, "total")["grid"] <= -4
    assert (
        json.loads(result.stdout)["crashes"][0]["error"]
        == "KeyError: 'step' (own_code.py, line 17)"
    )


@pytest.mark.skipif(not TABLE.exists(), reason="needs the NAS-Bench-201 table")
def test_a_table_of_architectures_is_maximised(run):
    result = run(f"nasbench201 --data {TABLE} -m random,powell --json")
    assert all(0.85 < best < 0.95 for best in medians(result, "nasbench201").values())
    assert json.loads(result.stdout)["problems"]["nasbench201"]["maximize"]


@pytest.mark.parametrize(
    "line, message",
    [
        ("own_code:total --bounds 1,2", "LOW:HIGH"),
        ("own_code:totl --bounds 0:1", "no attribute 'totl'"),
        ("ackley --dim 5", "ackley-20"),
        ("-m nope", "unknown"),
    ],
)
def test_mistakes_get_a_plain_message(run, line, message):
    result = run(line)
    assert result.exit_code == 1 and message in result.stderr
