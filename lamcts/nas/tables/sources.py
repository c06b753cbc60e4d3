"""Where a table comes from: the user's file, a download, or the cache of an earlier conversion."""

import csv
import gzip
import hashlib
import logging
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from lamcts.nas.tables.nasbench101 import read_alphax, read_arrays, read_records
from lamcts.nas.tables.table import Table

logger = logging.getLogger("lamcts")

URL = "https://storage.googleapis.com/nasbench/nasbench_only108.tfrecord"
SHA256 = "4c39c3936e36a85269881d659e44e61a245babcb72cb374eacacf75d0e5f4fd1"

_FORMAT = 1  # part of a cached table's name, so that a new layout converts afresh
_DAMAGE = (
    ValueError,
    TypeError,
    EOFError,
    csv.Error,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    zlib.error,
)


def cache_folder() -> Path:
    return Path(os.environ.get("LAMCTS_CACHE") or user_cache_path("lamcts"))


def nasbench101(path: Path | None) -> Table:
    """From a file of any known layout, which is told by its content, or else the official one."""
    if path is None:
        return _cached("official", _download)
    with reading(path):
        with open(path, "rb") as file:
            start = file.read(12)
        if start.startswith(b"PK\x03\x04"):
            return read_arrays(path)
        # A record begins with its length in 8 bytes, so with zeros, which JSON cannot hold.
        read = read_records if b"\0" in start or not start else read_alphax
        status = path.stat()
        identity = repr(
            (str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        )
        return _cached(hashlib.sha256(identity.encode()).hexdigest()[:16], lambda: read(path))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Put the file's name in front of any complaint about its content."""
    try:
        yield
    except _DAMAGE as error:
        raise ValueError(f"{path} cannot be read: {error}") from None


def _cached(name: str, convert: Callable[[], Table]) -> Table:
    path = cache_folder() / f"nasbench101-{name}.v{_FORMAT}.npz"
    with suppress(OSError, *_DAMAGE), open(path, "rb") as file:
        return Table(**np.load(file))
    table = convert()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            np.savez(Path(folder, path.name), **vars(table))
            Path(folder, path.name).replace(path)
    except OSError as error:
        logger.warning("The table could not be cached (%s): set LAMCTS_CACHE to a folder.", error)
    return table


def _download() -> Table:
    import pooch  # slow to import

    try:
        name = URL.rpartition("/")[2]
        path = Path(pooch.retrieve(URL, f"sha256:{SHA256}", name, cache_folder(), progressbar=True))
    except (OSError, ValueError) as error:
        raise OSError(
            f"NAS-Bench-101 could not be downloaded ({error}). Get {URL} (499 MB) some other way, "
            "and pass its path with --data, or as `data` in Python."
        ) from None
    with reading(path):
        return read_records(path)
