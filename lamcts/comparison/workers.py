"""Runs in worker processes, so that not even a segmentation fault costs more than one of them."""

from collections.abc import Generator, Mapping
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from typing import Any

from loky import cpu_count

from lamcts.comparison.results import Key
from lamcts.comparison.run import Entrant, Run, perform
from lamcts.problems import Problem
from lamcts.runner.processes import Processes
from lamcts.study import Outcome

Work = Mapping[Key, tuple[Problem, Entrant]]


def perform_all(work: Work, jobs: int | None) -> Generator[tuple[Key, Run], None, None]:
    """Each run as it finishes."""
    if jobs == 1 or not work:
        yield from ((key, perform(*work[key], key.seed)) for key in work)
        return
    jobs = min(jobs or cpu_count(), len(work))
    crowded = 2 * jobs > cpu_count()
    arrivals: SimpleQueue[tuple[Key, Run]] = SimpleQueue()

    def receive(key: Key, returned: Any) -> None:
        run = returned if isinstance(returned, Run) else Run(error=Outcome.of(returned).reason)
        arrivals.put((key, run))

    try:
        workers = Processes(lambda key: perform(*work[key], key.seed, crowded), jobs, timeout=None)
    except TypeError as error:
        raise TypeError(f"{error}, or run with one job") from error
    with closing(workers):
        for started, key in enumerate(work):
            if started >= jobs:
                yield arrivals.get()
            workers.start(key, partial(receive, key))
        for _ in range(jobs):
            yield arrivals.get()
