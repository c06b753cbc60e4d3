"""Evaluations on the user's own executor or Dask cluster, which is left running afterwards."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any

from lamcts.remote.call import Portable, call
from lamcts.runner.evaluator import Done, Evaluator, WorkerError


class OnExecutor(Evaluator):
    def __init__(self, f: Callable[[Any], Any], executor: Any, workers: int | None) -> None:
        self._f, self._workers = f, workers
        self._running: dict[Future[Portable], Done] = {}
        self._client = executor if _is_dask_client(executor) else None
        # Not pure, or Dask would answer a repeated point from its cache.
        self._executor = executor.get_executor(pure=False) if self._client else executor
        if not callable(getattr(executor, "submit", None)) or isinstance(executor, type):
            raise TypeError(
                f"executor={executor!r:.80} is not an executor: "
                "pass a concurrent.futures executor or a Dask client"
            )
        if workers is None and self._client is None:
            self._workers = getattr(executor, "_max_workers", None)
            if self._workers is None:
                raise ValueError(
                    f"executor={executor!r:.80} does not tell its size: pass workers=N as well"
                )

    def capacity(self) -> int:
        if self._workers is None and self._client is not None:
            # At least one, so that a task is waiting when the first worker arrives.
            return max(sum(self._client.nthreads().values()), 1)
        return self._workers or 1

    def start(self, x: Any, done: Done) -> None:
        future = self._executor.submit(call, Portable((self._f, x)), os.getpid())
        self._running[future] = done
        future.add_done_callback(self._finish)

    def close(self) -> None:
        for future, done in self._running.copy().items():
            if not future.cancel() and future.done():
                done(_returned(future))

    def _finish(self, future: Future[Portable]) -> None:
        self._running[future](_returned(future))
        del self._running[future]


def _returned(future: Future[Portable]) -> Any:
    if future.cancelled():
        return WorkerError("The executor cancelled an evaluation.")
    error = future.exception()
    if isinstance(error, BrokenExecutor | KeyboardInterrupt):
        return WorkerError(f"The executor has stopped working: {type(error).__name__}: {error}")
    return future.result().content if error is None else error


def _is_dask_client(executor: Any) -> bool:
    dask = sys.modules.get("distributed")
    return dask is not None and isinstance(executor, dask.Client)
