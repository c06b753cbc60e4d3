import itertools
import json
import os
import random
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import lamcts
from lamcts import optimize
from lamcts.search import Strategy
from lamcts.study import read_journal

LINE = [(0, 1)]

LOGGED = """
    import os, signal, time, lamcts

    def f(x):
        with open("calls", "a") as calls:
            print(x[0], file=calls)
        if len(open("calls").readlines()) == 6:
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.002)
        return x[0]

    lamcts.optimize(f, [(0, 1)], budget=200, seed=0, method="random", journal="run.jsonl")
"""


def test_kills_repeat_only_the_call_in_flight(tmp_path, launch, eventually):
    def calls():
        return [float(line) for line in (tmp_path / "calls").read_text().split()]

    def count():
        return (tmp_path / "calls").read_text().count("\n")

    assert launch(LOGGED).wait(60) == -signal.SIGKILL
    in_flight, moments = [calls()[5]], random.Random(0)
    for _ in range(3):
        before, script = count(), launch(LOGGED)
        eventually(lambda before=before: count() > before)
        time.sleep(moments.uniform(0, 0.03))
        script.kill()
        script.wait()
        in_flight.append(calls()[-1])
    assert launch(LOGGED).wait(60) == 0

    whole = optimize(lambda x: x[0], LINE, budget=200, seed=0, method="random")
    expected = [trial.value for trial in whole.trials]
    assert [t.value for t in read_journal(tmp_path / "run.jsonl").trials] == expected
    assert [x for x, _ in itertools.groupby(calls())] == expected
    assert calls()[5] == calls()[6]
    assert {x for x, same in itertools.groupby(calls()) if len(list(same)) > 1} <= set(in_flight)


def test_ctrl_c_at_any_line_keeps_every_finished_call(tmp_path):
    """Sends the signal at each line of the runner and the study in turn, after a first call."""
    folders = tuple(os.path.join(lamcts.__path__[0], name) for name in ("runner", "study"))
    for moment in itertools.count():
        journal, calls, lines = tmp_path / f"{moment}.jsonl", [], itertools.count()

        def trace(frame, event, argument, calls=calls, lines=lines, moment=moment):
            if not frame.f_code.co_filename.startswith(folders):
                return None
            if event == "line" and calls and next(lines) == moment:
                signal.raise_signal(signal.SIGINT)
            return trace

        def f(x, calls=calls):
            calls.append(x[0])
            return x[0]

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            result = optimize(f, LINE, budget=2, seed=0, method="random", journal=journal)
        finally:
            sys.settrace(before)
        assert result.message == "Interrupted."
        assert [trial.value for trial in result.trials] == calls
        assert [trial.value for trial in read_journal(journal).result().trials] == calls
        if len(calls) == 2:
            break
    assert moment > 100


def test_a_result_is_saved_while_the_method_is_still_proposing(tmp_path, eventually):
    journal, proposing = tmp_path / "run.jsonl", threading.Event()

    @dataclass
    class Slow(Strategy):
        def start(self, task):
            return self

        def propose(self):
            proposing.set()
            eventually(lambda: json.loads(journal.read_text().splitlines()[-1])["event"] == "tell")
            signal.raise_signal(signal.SIGINT)

    def f(x):
        return proposing.wait(60) and 7

    with ThreadPoolExecutor(2) as pool:
        result = optimize(f, LINE, method=Slow(), executor=pool, journal=journal)
    assert (result.message, result.fun) == ("Interrupted.", 7)
