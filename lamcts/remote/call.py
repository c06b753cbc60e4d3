"""A call of `f` whose result, or exception, is sure to reach another process."""

import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cloudpickle


@dataclass
class Portable:
    """Pickles with cloudpickle, so that lambdas cross any executor. Threads never pickle it."""

    content: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (cloudpickle.dumps(self.content),)


def _arrive(pickled: bytes) -> Portable:
    return Portable(cloudpickle.loads(pickled))


def call(job: Portable, caller: int | None = None) -> Portable:
    """What `f(x)` returned or raised, for a job `(f, x)` from the process `caller`."""
    f: Callable[[Any], Any]
    f, x = job.content
    try:
        returned = f(x)
        return Portable(_plain(returned))
    except (Exception, SystemExit) as error:
        return Portable(error if caller == os.getpid() else _packed(error))
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()  # a worker may be killed with no chance to


def _plain(returned: Any) -> Any:
    """The caller may have neither the library nor the GPU that a tensor needs."""
    if isinstance(returned, dict):
        return {key: _plain(entry) for key, entry in returned.items()}
    if isinstance(returned, list | tuple):
        return [_plain(entry) for entry in returned]
    return returned.tolist() if hasattr(returned, "tolist") else returned


def _packed(error: BaseException) -> BaseException:
    """Pickling drops a traceback, and many exceptions cannot be unpickled at all."""
    trace = "".join(traceback.format_exception(error))
    try:
        packed = cloudpickle.loads(cloudpickle.dumps(error))
    except Exception:
        packed = None
    if packed is None or str(packed) != str(error):
        packed = RuntimeError(f"{type(error).__name__}: {error}")
    packed.add_note(f"In the worker:\n{trace}")
    return packed
