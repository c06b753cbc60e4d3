"""Worker processes that can be killed one at a time.

A loky pool starts processes without running the user's script again, and sends them lambdas. But
it breaks as a whole when one process dies, so each worker here is a pool of one.
"""

import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from queue import LifoQueue
from typing import Any

import cloudpickle
import loky
import psutil

from lamcts.remote import worker
from lamcts.runner.evaluator import Done, Evaluator, WorkerError
from lamcts.study import Outcome

_POLL_SECONDS = 0.2
# loky would restart a process whose memory has grown, as it does when `f` keeps a model.
_NEVER_RECYCLE = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e30"}
# If all started at once they would share the cores, and none would be ready until the last was.
_STARTING = threading.Semaphore(os.cpu_count() or 1)


class Processes(Evaluator):
    def __init__(self, f: Callable[[Any], Any], workers: int, timeout: float | None) -> None:
        try:
            pickled = cloudpickle.dumps(f)
        except Exception as error:
            raise TypeError(
                f"f cannot be sent to a worker ({error}): "
                "create locks, open files and connections inside f"
            ) from error
        self._closing = threading.Event()
        self._workers = [
            _Worker(number, pickled, timeout or math.inf, self._closing)
            for number in range(workers)
        ]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for idle in reversed(self._workers):
            self._idle.put(idle)
        self._minders = ThreadPoolExecutor(workers, "lamcts-worker")

    def capacity(self) -> int:
        return len(self._workers)

    def start(self, x: Any, done: Done) -> None:
        self._minders.submit(self._mind, self._idle.get(), x, done)

    def close(self) -> None:
        self._closing.set()
        self._minders.shutdown()
        for each in self._workers:
            each.kill()

    def _mind(self, chosen: "_Worker", x: Any, done: Done) -> None:
        try:
            returned = chosen.evaluate(x)
        except CancelledError:
            return
        except Exception as error:
            returned = WorkerError(f"A worker could not run f: {type(error).__name__}: {error}")
            returned.__cause__ = error
        self._idle.put(chosen)
        done(returned)


class _Worker:
    """One process, started when it is first needed and again after each death."""

    def __init__(self, number: int, f: bytes, timeout: float, closing: threading.Event) -> None:
        self._environment = {worker.WORKER_VARIABLE: str(number), **_NEVER_RECYCLE}
        self._f, self._timeout, self._closing = f, timeout, closing
        self._pool: Any = None
        self._process: psutil.Process | None = None

    def evaluate(self, x: Any) -> Any:
        if self._process is None or self._has_died():
            self._restart()
        try:
            return self._run(worker.evaluate, x, timeout=self._timeout).content
        except TimeoutError:
            reason = f"timed out after {self._timeout:g} s"
        except BrokenExecutor as error:
            if error.__cause__:  # something could not be unpickled, and nothing has died
                raise
            reason = "the worker died"
        self.kill()
        return Outcome(reason=reason)

    def kill(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
        if self._process is not None:
            worker.kill_group(self._process.pid)
        self._pool = self._process = None

    def _restart(self) -> None:
        """Starting up, and importing what `f` needs, do not count towards the time-out."""
        self.kill()
        with _STARTING:
            if self._closing.is_set():
                raise CancelledError
            self._pool = loky.ProcessPoolExecutor(
                1, initializer=worker.settle, initargs=(os.getpid(),), env=self._environment
            )
            self._process = psutil.Process(self._run(os.getpid))
        self._run(worker.load, self._f)

    def _run(self, function: Callable[..., Any], *arguments: Any, timeout: float = math.inf) -> Any:
        future = self._pool.submit(function, *arguments)
        deadline = time.monotonic() + timeout
        while True:
            # Looked at before the wait, so that a result already on its way is still received.
            closing, left = self._closing.is_set(), deadline - time.monotonic()
            died = self._has_died()
            if wait([future], min(max(left, 0.01), _POLL_SECONDS)).done:
                return future.result()
            if closing:
                raise CancelledError
            if died:  # loky misses a death while the worker's children hold its pipe open
                raise BrokenExecutor
            if left <= 0:
                raise TimeoutError

    def _has_died(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return self._process is not None and self._process.status() == psutil.STATUS_ZOMBIE
        return True
