"""The files that a run depended on: the modules that were loaded, and the data that was read."""

import functools
import os
import shlex
import site
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from inspect import getattr_static
from pathlib import Path
from typing import Any

Stamps = dict[str, str]

PACKAGE = Path(__file__).parents[1]
_STANDARD = sysconfig.get_path("stdlib") + os.sep
_LIBRARIES = (
    _STANDARD,
    *(p + os.sep for p in [*site.getsitepackages(), site.getusersitepackages()]),
)
_OURS = str(PACKAGE) + os.sep
_NO_DATA = (*_LIBRARIES, _OURS, "/proc/", "/sys/", "/dev/")

_watchers: list[tuple[int, Stamps]] = []


def is_library(file: str | None) -> bool:
    """Whether a module's file is Python's or an installed package's, other than this one."""
    return file is None or (file.startswith(_LIBRARIES) and not file.startswith(_OURS))


def is_users(file: str) -> bool:
    return not file.startswith((*_LIBRARIES, _OURS, "<frozen"))


def are_unchanged(stamps: Stamps) -> bool:
    return all(_stamp(path) == stamp for path, stamp in stamps.items())


@contextmanager
def watching_files() -> Iterator[Stamps]:
    """Yields stamps, which are complete once the block has ended."""
    _install_hook()
    began, stamps = time.time_ns(), Stamps()
    _watchers.append((began, stamps))
    try:
        yield stamps
    finally:
        _watchers.pop()
        for name, module in list(sys.modules.items()):
            file = getattr_static(module, "__file__", None)  # without waking lazy modules
            # The main script and this package change often, and are told apart by fingerprints.
            if not isinstance(file, str) or name == "__main__" or file.startswith(_OURS):
                continue
            if not is_library(file) or not ("." in name or name in sys.stdlib_module_names):
                load = id(getattr_static(module, "__spec__", None))
                stamps[_portable(file)] = _stamp_on_loading(file, load)


@functools.cache
def _stamp_on_loading(file: str, load: int) -> str:
    """A module stays as it was loaded, whatever happens to its file later."""
    return _stamp(file)


@functools.cache
def _install_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watchers:
        return
    with suppress(TypeError, ValueError):
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_TRUNC):
            _note(arguments[0])
        elif event == "subprocess.Popen":
            for word in arguments[1]:
                for path in {word, *shlex.split(os.fsdecode(word))}:
                    _note(path)


def _note(path: Any) -> None:
    file = os.path.abspath(os.fsdecode(path))
    if file.startswith(_NO_DATA) or "__pycache__" in file or not os.path.isfile(file):
        return
    began, stamps = _watchers[-1]
    with suppress(OSError):
        if not began <= os.stat(file).st_mtime_ns <= time.time_ns():  # else the run itself made it
            stamps.setdefault(_portable(file), _stamp(file))


def _portable(file: str) -> str:
    """Relative to the current folder if it is in there, so that a copied project checks its own."""
    return file.removeprefix(os.getcwd() + os.sep)


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"{status.st_size} bytes at {status.st_mtime_ns}"
