"""Runs as a user starts them: in a process of their own, on a terminal or into a log."""

import contextlib
import os
import re
import signal
import subprocess
import sys

import pytest

import lamcts

termios = pytest.importorskip("termios")

SCRIPT = """
import sys, time, lamcts

values = iter([-3.5, None, -1.25, -2])

def f(x):
    if (value := next(values, "hang")) == "hang":
        print("waiting", flush=True)
        time.sleep(600)
    return value

result = lamcts.optimize(f, [(0, 1)], budget={budget}, maximize=True, progress={progress})
print(result.nfev, result.fun, result.message)
print([name for name in ("torch", "matplotlib", "sklearn") if name in sys.modules])
"""


def command(budget=4, progress=None):
    return [sys.executable, "-c", SCRIPT.format(budget=budget, progress=progress)]


def shown_on_a_terminal(arguments):
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=terminal, check=True, timeout=120)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):
        while chunk := reader.read(4096):  # Linux ends a closed terminal's output with an error
            shown += chunk
    return shown.decode()


def test_a_terminal_shows_evaluations_best_value_failures_and_time_left():
    shown = shown_on_a_terminal(command())
    assert re.search(r"4/4 evaluations, best -1.25, 1 failed, \d\d:\d\d left", shown)
    assert shown.count("\n") == 1


def test_progress_can_be_turned_off_on_a_terminal():
    assert shown_on_a_terminal(command(progress=False)) == ""


def test_progress_can_be_turned_on_without_a_terminal(capsys):
    lamcts.optimize(lambda x: None, [(0, 1)], budget=3, progress=True)
    printed = capsys.readouterr()
    assert "3/3 evaluations, best none yet, 3 failed" in printed.err
    assert printed.out == ""


def test_a_log_file_stays_quiet_and_no_heavy_library_is_loaded(tmp_path):
    with open(tmp_path / "log", "w") as log:
        subprocess.run(command(), stdout=log, stderr=log, check=True, timeout=120)
    assert (tmp_path / "log").read_text() == "4 -1.25 The budget is spent.\n[]\n"


def test_ctrl_c_returns_what_was_found():
    def hear_ctrl_c():  # a shell makes its background jobs, and so their children, deaf to it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command(budget=50), stdout=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as process:
        try:
            assert process.stdout.readline() == "waiting\n"
            process.send_signal(signal.SIGINT)
            printed = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert printed.startswith("4 -1.25 Interrupted.")
    assert process.returncode == 0


def test_progress_shows_in_a_notebook_but_not_in_the_program_that_runs_it(capsys):
    import ipykernel  # noqa: F401 - loading it must not make this process look like a notebook
    import nbclient
    from nbformat.v4 import new_code_cell, new_notebook

    import lamcts

    code = "import lamcts; lamcts.optimize(sum, [(0, 1)], budget=5);"
    notebook = nbclient.execute(new_notebook(cells=[new_code_cell(code)]))
    assert "5/5 evaluations" in "".join(out.get("text", "") for out in notebook.cells[0].outputs)
    capsys.readouterr()
    lamcts.optimize(sum, [(0, 1)], budget=5)
    assert "evaluations" not in capsys.readouterr().err
