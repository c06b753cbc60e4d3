import os
import signal
import subprocess
import sys
import threading
import time

import nbformat
import numpy as np
import psutil
import pytest
from nbclient import NotebookClient

from lamcts import optimize
from lamcts.runner import WorkerError
from lamcts.study import read_journal

LINE = [(0, 1)]
RANDOM = {"method": "random", "seed": 0}

SLEEPER = """
    import os, pathlib, subprocess, lamcts

    def f(x):
        if x[0] != 0.5:
            return x[0]
        child = subprocess.Popen(["sleep", "3600"])
        pathlib.Path("pids").write_text(f"{os.getpid()} {child.pid}")
        return child.wait()

    result = lamcts.optimize(f, [(0, 1)], budget=5, method="random", workers=2, journal="run.jsonl")
    print(result.nfev, result.message)
"""


def test_closures_run_in_numbered_processes_and_nobody_waits_for_the_slowest(tmp_path):
    def f(x):
        while x[0] == 0.5 and not (tmp_path / "others done").exists():
            time.sleep(0.01)
        return int(os.environ["LAMCTS_WORKER"])

    order = []

    def note(trial):
        order.append(trial.number)
        if len(order) == 7:
            (tmp_path / "others done").touch()

    result = optimize(f, LINE, budget=8, workers=2, timeout=60, callback=note, **RANDOM)
    assert order == [1, 2, 3, 4, 5, 6, 7, 0]
    assert [trial.value for trial in result.trials] == [0] + [1] * 7


def test_one_worker_gives_the_serial_history():
    runs = [
        optimize(lambda x: x @ x, [(-1, 2)] * 2, budget=15, seed=0, workers=n) for n in (None, 1)
    ]
    assert np.array_equal(*([trial.x for trial in run.trials] for run in runs))


@pytest.mark.parametrize(
    "end, reason", [("hang", "timed out after 1.5 s"), ("die", "the worker died")]
)
def test_a_lost_evaluation_fails_with_its_children(tmp_path, eventually, gone, end, reason):
    def f(x):
        if x[0] != 0.5:
            return 1
        os.system(f"sleep 3600 & echo $! > {tmp_path}/orphan")
        child = subprocess.Popen(["sleep", "3600"], start_new_session=end == "hang")
        (tmp_path / "child").write_text(str(child.pid))
        return child.wait() if end == "hang" else os.kill(os.getpid(), signal.SIGKILL)

    options = {"timeout": 1.5} if end == "hang" else {"workers": 1}
    result = optimize(f, LINE, budget=3, **options, **RANDOM)
    assert [trial.reason for trial in result.trials] == [reason, None, None]
    for name in ("child", "orphan"):
        pid = int((tmp_path / name).read_text())
        eventually(lambda pid=pid: gone(pid))


def test_a_worker_that_dies_while_idle_costs_no_trial(eventually, gone):
    def kill(trial):
        os.kill(int(trial.value), signal.SIGKILL)
        eventually(lambda: gone(int(trial.value)))

    result = optimize(lambda x: os.getpid(), LINE, budget=2, workers=1, callback=kill, **RANDOM)
    assert not result.failures


def test_exceptions_are_failures_even_if_they_cannot_be_unpickled():
    class Awkward(Exception):
        def __init__(self, code, text):
            super().__init__(f"{code} {text}")

    def f(x):
        if x[0] == 0.5:
            return np.float32(2)
        if x[0] < 0.5:
            raise Awkward(7, "diverged")
        sys.exit(3)

    result = optimize(f, LINE, budget=12, workers=1, **RANDOM)
    assert set(result.failures) == {"RuntimeError: Awkward: 7 diverged", "SystemExit: 3"}
    assert result.fun == 2


def test_a_broken_f_raises_with_its_traceback():
    def misspelt(x):
        return {}["key"]

    with pytest.raises(KeyError) as caught:
        optimize(misspelt, LINE, workers=1, **RANDOM)
    assert "in misspelt" in caught.value.__notes__[0]
    assert caught.value.result.nfev == 10


def test_an_f_that_cannot_travel_is_no_failure_of_a_point(tmp_path):
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot be sent"):
        optimize(lambda x: lock, LINE, workers=2)

    class Homesick:
        def __call__(self, x):
            return 0

        def __reduce__(self):
            return __import__, ("absent_in_the_worker",)

    with pytest.raises(WorkerError, match="absent_in_the_worker"):
        optimize(Homesick(), LINE, workers=1, journal=tmp_path / "run.jsonl", **RANDOM)
    assert len(read_journal(tmp_path / "run.jsonl").pending) == 1


@pytest.mark.parametrize(
    "options", [{"workers": 0}, {"workers": 1.5}, {"timeout": 0}, {"executor": "dask"}]
)
def test_bad_options_are_named(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        optimize(abs, LINE, **options)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_ending_a_script_leaves_its_results_and_no_process(tmp_path, launch, eventually, gone, how):
    script, journal, pids = launch(SLEEPER), tmp_path / "run.jsonl", tmp_path / "pids"
    eventually(
        lambda: pids.exists() and pids.read_text() and journal.read_text().count("tell") == 4
    )
    os.killpg(script.pid, how)
    output = script.communicate(timeout=60)
    if how == signal.SIGINT:
        assert output == ("4 Interrupted.\n", "")
    eventually(lambda: all(gone(int(pid)) for pid in pids.read_text().split()))
    calls = []
    result = optimize(lambda x: calls.append(x[0]) or 0, LINE, budget=5, journal=journal)
    assert (calls, result.nfev, result.failures) == ([0.5], 5, {})


def test_a_worker_that_is_still_starting_does_not_outlive_its_script(launch, eventually, gone):
    script = psutil.Process(launch(SLEEPER).pid)

    def workers():
        return [child for child in script.children() if "--process-name" in child.cmdline()]

    eventually(workers)
    starting = workers()
    script.kill()
    eventually(lambda: all(gone(child.pid) for child in starting))


def test_a_notebook_can_send_a_lambda():
    cell = nbformat.v4.new_code_cell(
        "import lamcts\noffset = 2\n"
        "lamcts.optimize(lambda x: offset, [(0, 1)], budget=3, method='random', workers=2).fun"
    )
    executed = NotebookClient(nbformat.v4.new_notebook(cells=[cell]), timeout=120).execute()
    assert executed.cells[0].outputs[-1].data["text/plain"] == "2.0"
