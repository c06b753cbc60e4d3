"""Runs in worker processes, so that not even a segmentation fault costs more than one of them."""

import os
from collections.abc import Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from lamcts.comparison.results import Key
from lamcts.comparison.run import Run, perform
from lamcts.study import Outcome

_IDLE_SECONDS = 10  # after which the worker of a killed parent leaves too
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def perform_all(
    work: Mapping[Key, tuple[Any, ...]], jobs: int | None
) -> Generator[tuple[Key, Run]]:
    """Each run as it finishes. `work` holds the arguments of `perform`."""
    if jobs == 1:
        yield from ((key, perform(*arguments)) for key, arguments in work.items())
        return
    jobs = min(jobs or cpu_count(), len(work))
    waiting = list(reversed(work))
    # A pool for each worker, since the death of one breaks its whole pool.
    pools = [_pool(jobs) for _ in range(jobs)]
    idle = list(range(jobs))
    busy: dict[Future, tuple[Key, int]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                key, slot = waiting.pop(), idle.pop()
                busy[pools[slot].submit(perform, *work[key])] = key, slot
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                key, slot = busy.pop(future)
                idle.append(slot)
                if isinstance(future.exception(), BrokenExecutor):
                    pools[slot] = _pool(jobs)
                yield key, _run_of(future)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _pool(jobs: int) -> ProcessPoolExecutor:
    share = str(max(1, cpu_count() // jobs))
    threads = {name: os.environ.get(name, share) for name in _THREAD_SETTINGS}
    return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=threads)


def _run_of(future: Future) -> Run:
    error = future.exception()
    if not isinstance(error, Exception):
        return future.result()
    reason = " ".join(str(Outcome.of(error).reason).split())
    return Run(error=f"{reason} (jobs=1 runs it without a worker)")
