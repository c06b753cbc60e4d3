import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from lamcts.cli import app
from lamcts.nas.spaces.nasnet import NasNet
from lamcts.nas.supernet import (
    PRESETS,
    Plan,
    accuracy,
    count_parameters,
    load_network,
)

TINY = Plan(NasNet(1), supernet_size=(2, 3), final_size=(4, 3), queries=4)
QUICK = ("--data", "stripes.npz", "--supernet-epochs", "1", "--epochs", "2")


@pytest.fixture
def command(stripes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(PRESETS, "small", TINY)
    np.savez("stripes.npz", images=stripes[0], labels=stripes[1])

    def run(*arguments, status=0):
        done = CliRunner().invoke(app, ["nas", "supernet", *arguments], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    return run


def test_the_pipeline_runs_and_repeats_no_stage(command, data, tmp_path):
    facts = json.loads(command(*QUICK, "--json"))
    network = load_network(facts["weights"])
    assert TINY.space.dump(network.architecture) == facts["architecture"]
    assert accuracy(network, data.test) == facts["test_accuracy"]
    assert (facts["queries"], facts["parameters"]) == (4, count_parameters(network))

    def supernets():
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("*/supernet-*")}

    before = supernets()
    text = command(*QUICK)
    assert str(network.architecture) in text and f"{facts['test_accuracy']:.2%}" in text
    limit = facts["parameters"] - 1
    assert json.loads(command(*QUICK, f"--max-parameters={limit}", "--json"))["parameters"] <= limit
    assert supernets() == before and len(before) == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--preset", "cifar10"], "--data"),
        (["--preset", "huge"], "small, cifar10"),
        (["--space", "nasbench101"], "no supernet"),
        (["--method", "guess"], "unknown"),
        (["--links", "4"], "over the limit"),
        (["--data", "absent.npz"], "does not exist"),
        ([*QUICK, "--max-parameters", "10"], "smallest network"),
    ],
)
def test_mistakes_are_refused_before_any_training(command, tmp_path, arguments, cause):
    assert cause in command(*arguments, status=1)
    assert not (tmp_path / "supernet-run").exists()


def test_without_torch_the_error_gives_the_install_command():
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "import lamcts.nas.spaces.nasnet, lamcts.cli\n"
        "lamcts.cli.app(['nas', 'supernet'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error:") and "pip install '.[torch]'" in done.stderr
