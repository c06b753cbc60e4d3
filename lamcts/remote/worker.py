"""The inside of one of our own worker processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import cloudpickle
import psutil

from lamcts.remote.call import Portable, call

WORKER_VARIABLE = "LAMCTS_WORKER"

_f: Callable[[Any], Any]


def settle(owner: int) -> None:
    """Tie this process and its children to `owner`."""
    if sys.platform != "win32":
        # A terminal's Ctrl-C must reach only the owner, or evaluations would seem to fail.
        os.setsid()
    threading.Thread(target=_die_with, args=(owner,), daemon=True).start()


def load(pickled: bytes) -> None:
    global _f
    _f = cloudpickle.loads(pickled)


def evaluate(x: Any) -> Portable:
    return call(Portable((_f, x)))


def kill_group(worker: int) -> None:
    """Reaches the processes that a worker started even after the worker itself has died."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker, signal.SIGKILL)


def _die_with(owner: int) -> None:
    me = psutil.Process()
    while (parent := me.parent()) and parent.pid == owner:
        time.sleep(0.5)
    for child in me.children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    kill_group(me.pid)
    me.kill()
