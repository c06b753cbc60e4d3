import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from lamcts import optimize
from lamcts.runner import WorkerError
from lamcts.study import read_journal

LINE = [(0, 1)]
RANDOM = {"method": "random", "seed": 0}


def test_threads_are_all_used_and_share_an_f_that_cannot_be_pickled():
    together = threading.Barrier(4, timeout=60)
    with ThreadPoolExecutor(4) as pool:
        result = optimize(lambda x: together.wait(), LINE, budget=12, executor=pool, **RANDOM)
        assert pool.submit(abs, -1).result() == 1
    assert sorted(trial.value for trial in result.trials) == sorted([0, 1, 2, 3] * 3)


def test_a_stop_waits_for_the_calls_that_are_running():
    together, stopped = threading.Barrier(3, timeout=60), threading.Event()

    def f(x):
        return 0 if together.wait() == 0 else stopped.wait(60)

    with ThreadPoolExecutor(8) as pool:
        result = optimize(
            f, LINE, target=0, callback=lambda t: stopped.set(), executor=pool, workers=3, **RANDOM
        )
    assert (result.nfev, result.message) == (3, "The target was reached.")


def test_what_an_executor_cannot_do_is_refused():
    with pytest.raises(ValueError, match="pass workers=N"):
        optimize(abs, LINE, executor=Executor())
    with ThreadPoolExecutor(1) as pool, pytest.raises(ValueError, match="timeout=5"):
        optimize(abs, LINE, executor=pool, timeout=5)


def test_a_standard_pool_takes_lambdas_and_its_collapse_leaves_the_trial_pending(tmp_path):
    options = {"journal": tmp_path / "run.jsonl", **RANDOM}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert optimize(lambda x: 2, LINE, budget=3, executor=pool, **options).fun == 2
        with pytest.raises(WorkerError, match="BrokenProcessPool"):
            optimize(lambda x: os._exit(1), LINE, budget=5, executor=pool, **options)
    study = read_journal(options["journal"])
    assert [trial.status for trial in study.trials] == ["ok", "ok", "ok", "pending"]


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_dask_workers_may_come_and_go(client, tmp_path):
    def f(x):
        if x[0] == 0.5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.05)
        return os.getpid()

    seen = set()

    def grow(trial):
        if not seen:
            client.cluster.scale(2)
        seen.add(trial.value)
        return len(seen) == 2

    result = optimize(f, LINE, budget=2000, executor=client, callback=grow, **RANDOM)
    assert (tmp_path / "killed").exists()
    assert (result.message, result.failures) == ("The callback stopped the run.", {})
    assert [trial.number for trial in result.trials] == list(range(result.nfev))


def test_dask_runs_an_architecture_search(client, tmp_path):
    from lamcts.nas import NasBench201

    def convolutions(cell):
        return str(cell).count("conv")

    journal = tmp_path / "run.jsonl"
    options = {"maximize": True, "seed": 0, "journal": journal}
    result = optimize(convolutions, NasBench201(), budget=30, executor=client, **options)
    assert len({trial.x for trial in result.trials}) == 30
    assert all(trial.value == convolutions(trial.x) for trial in result.trials)
    assert read_journal(journal).result().x == result.x
    assert optimize(convolutions, NasBench201(), budget=35, **options).fun >= result.fun
