import json
from pathlib import Path

import pytest

from lamcts.study import read_journal

ANGLE = "[parameters]\nangle = { low = 0, high = 40 }\n"
ECHO = '[program]\ncommand = ["echo", "{angle}"]\n'


def write(toml, script=None):
    Path("study.toml").write_text(f'method = "random"\nseed = 0\n{toml}')
    if script:
        Path("simulate").write_text(f"#!/bin/sh\n{script}\n")
        Path("simulate").chmod(0o755)


def trials():
    return read_journal("study.jsonl").trials


def test_arguments_arrive_untouched_by_a_shell_and_a_run_can_be_extended(cli):
    toml = """
        workers = 2
        maximize = true
        [parameters]
        angle = { low = 0, high = 40 }
        layers = { type = "int", low = 1, high = 4 }
        solver = { choices = ["sgd", "$(touch hacked); {angle}"] }
        momentum = { low = 0, high = 1, when = { solver = "sgd" } }
        [program]
        command = ["./simulate", "{angle}", "--layers={layers}", "{solver}", "-m", "{momentum}"]
    """
    write(f"budget = 4\n{toml}", 'printf "%s\\n" "$@" > arguments; echo note >&2; echo "$1"')
    assert cli.json("run", "study.toml")["nfev"] == 4
    write(f"budget = 10\n{toml}")
    assert cli.json("run", "study.toml")["fun"] == max(trial.x["angle"] for trial in trials())
    assert len(list(Path("study-runs").iterdir())) == 10
    assert len({trial.x["solver"] for trial in trials()}) == 2
    for trial in trials():
        x, folder = trial.x, Path(f"study-runs/{trial.number:05}")
        expected = [str(x["angle"]), f"--layers={x['layers']}", x["solver"]]
        expected += ["-m", str(x["momentum"])] if "momentum" in x else []
        assert (folder / "arguments").read_text().splitlines() == expected
        assert (folder / "stderr.log").read_text() == "note\n"
    assert not list(Path().rglob("hacked"))


def test_a_template_goes_in_and_a_file_comes_out(cli):
    Path("model.template").write_bytes(b'{"angle": {angle}, "run": {trial}, "w": {worker}}\r\n')
    program = r"""
        [program]
        command = ["sh", "simulate"]
        inputs = { "model.json" = "model.template" }
        output = "out.txt"
        pattern = 'drag = (\S+)'
    """
    write(f"budget = 1\n{ANGLE}{program}", "printf 'drag = 9\\ndrag = 1.5D-2 N\\nbye' > out.txt")
    assert cli.json("run", "study.toml")["fun"] == 0.015
    written = Path("study-runs/00000/model.json").read_bytes()
    assert json.loads(written) == {"angle": 20.0, "run": 0, "w": 0}
    assert written.endswith(b"\r\n")


def test_each_way_to_fail_has_its_reason(cli):
    script = """case $1 in
        0) echo 1; echo mesh error >&2; exit 3;;
        1) sleep 3600;;
        2) echo done in 12 s;;
        3) echo nan;;
        4) kill -SEGV $$;;
        *) echo 5;;
    esac"""
    program = '[program]\ncommand = ["simulate", "{trial}", "{angle}"]'
    write(f"budget = 6\ntimeout = 2\n{ANGLE}{program}", script)
    assert cli.json("run", "study.toml")["fun"] == 5
    crashed, hung, wordy, nan, killed, _ = (trial.reason for trial in trials())
    assert crashed.endswith("exit status 3: mesh error")
    assert "killed (Segmentation fault" in killed
    assert (hung, nan) == ("timed out after 2 s", "returned nan")
    assert "'done in 12 s', which is not a number" in wordy


def test_a_trial_that_was_cut_off_does_not_read_its_earlier_output(cli):
    write(f'budget = 1\n{ANGLE}{ECHO}output = "out.txt"')
    cli.text("ask", "study.toml")
    Path("study-runs/00000").mkdir(parents=True)
    Path("study-runs/00000/out.txt").write_text("1")
    assert "wrote no out.txt" in cli.error("run", "study.toml")
    assert Path("study-runs/00000-2/stdout.log").read_text() == "20.0\n"


@pytest.mark.parametrize(
    "toml, message",
    [
        (f"budjet = 5\n{ANGLE}{ECHO}", "budjet is unknown: write budget"),
        (f'budget = "5"\n{ANGLE}{ECHO}', "write it as budget = 100"),
        (f"budget = 0\n{ANGLE}{ECHO}", "budget=0 is too small"),
        (f"timeout = -1\n{ANGLE}{ECHO}", "timeout=-1 is too small"),
        (f"x0 = {{ angle = 99 }}\n{ANGLE}{ECHO}", "x0 must lie inside"),
        (f"{ANGLE}{ECHO}budget = 5", "budget is inside [program]: move it"),
        (f"{ANGLE}budget = 5\n{ECHO}", "budget is inside [parameters]: move it"),
        (f"budget = \n{ANGLE}{ECHO}", "line 3"),
        (ECHO, "needs a [parameters] table"),
        (ANGLE, "no [program] table"),
        (ANGLE.replace("low", "min") + ECHO, "'angle': the key 'min' is unknown: use low"),
        (ANGLE + ECHO.replace("{angle}", "{angel}"), "write {angle} in program.command"),
        (ANGLE + '[program]\ncommand = "echo {angle}"', "one string for each argument"),
        (ANGLE + ECHO.replace("echo", "./absent"), "'./absent', which cannot be run"),
        (ANGLE + ECHO + "pattern = 'drag'", "program.pattern has 0 groups"),
        (ANGLE + ECHO + "pattern = '('", "program.pattern is no regular expression"),
        (ANGLE + ECHO + "output = '../out'", "program.output names '../out', outside"),
        (ANGLE + ECHO + "inputs = { a = 'absent' }", "program.inputs makes 'a' from 'absent'"),
    ],
)
def test_a_mistake_gets_its_key_and_the_fix_before_anything_is_made(cli, toml, message):
    write(toml)
    assert message in cli.error("run", "study.toml")
    assert [path.name for path in Path().iterdir()] == ["study.toml"]
