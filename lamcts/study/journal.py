"""Writing a journal: one writer, and every line on the disk before the call returns."""

import errno
import json
import logging
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lamcts.study.contents import Contents, JournalError
from lamcts.study.records import Header

logger = logging.getLogger("lamcts")


class Journal:
    """Holds the lock until it is closed or dropped, or its process ends in any way."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"journal={path!r:.80} is not a path: pass one such as 'run.jsonl'")
        # Resolved, because `f` may change the working folder and links must share one lock.
        self.path = Path(path).expanduser().resolve()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._writing = threading.Lock()
        self._file = self.path.open("ab", buffering=0)
        self._lock = FileLock(f"{self.path}.lock", blocking=False, thread_local=False)
        self._size = 0

    def read(self) -> Contents:
        """Become the only writer, and return what was written before."""
        try:
            self._lock.acquire()
        except Timeout:
            raise JournalError(
                f"{self.path} is in use: another process or Study is writing to it. "
                "Wait for that run, close() that Study, or name another file."
            ) from None
        return Contents(self.path)

    def begin(self, contents: Contents, header: Header) -> None:
        """Make the first change to the file, once its contents have been accepted."""
        self._size = contents.size
        if self.path.stat().st_size > contents.size:
            logger.warning("The last line of %s was torn, and has been removed.", self.path)
            self._file.truncate(contents.size)
        if not contents.ends_line:
            self._write(b"\n")
        if contents.header is None:
            self.append([header.dump()])
            _sync_folder(self.path.parent)

    def append(self, entries: list[dict[str, Any]]) -> None:
        """Write all of the entries, or raise `OSError` and write none. Any thread may call."""
        self._write("".join(json.dumps(e, allow_nan=False) + "\n" for e in entries).encode())

    def close(self) -> None:
        with self._writing:
            self._file.close()
            self._lock.release(force=True)

    def __del__(self) -> None:
        if hasattr(self, "_lock"):
            self.close()

    def _write(self, data: bytes) -> None:
        with self._writing:
            if self._file.closed:
                raise JournalError(f"{self.path} was closed: open it again with a new Study")
            if not os.path.samestat(os.fstat(self._file.fileno()), self.path.stat()):
                raise OSError(errno.ESTALE, "another program has replaced the file")
            try:
                written = 0
                while written < len(data):
                    written += self._file.write(data[written:])
                os.fsync(self._file.fileno())
            except OSError:
                self._file.truncate(self._size)
                raise
            self._size += len(data)


def _sync_folder(folder: Path) -> None:
    """Make a new file's name outlast a power cut, on the systems that can open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
