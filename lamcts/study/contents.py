"""Reading a journal, which needs no lock."""

import codecs
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lamcts.checks import check_count
from lamcts.space import Space
from lamcts.study.records import FORMAT, VERSION, Event, Header, Record, Terms

_OPENING = json.dumps({"format": FORMAT}).removesuffix("}").encode()


class JournalError(ValueError):
    """The journal is damaged, in use, or belongs to another study."""


class Contents:
    """The whole lines of a journal.

    Attributes:
        header: None until a whole header has been written.
        size: The number of bytes without a torn last line.
        ends_line: Whether those bytes end in a line break, or are none.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        data = path.read_bytes()
        *self._lines, tail = data.removeprefix(codecs.BOM_UTF8).split(b"\n")
        torn = not _is_json(tail) and (
            bool(self._lines) or _OPENING.startswith(tail[: len(_OPENING)])
        )
        if not torn:
            self._lines.append(tail)
        self.size = len(data) - len(tail) * torn
        self.ends_line = torn
        self.header = self._read_header() if self._lines else None

    def records(self, space: Space) -> list[Record]:
        if self.header is None:
            return []
        records: list[Record] = []
        pending: set[int] = set()
        opened = 0
        for number, line in enumerate(self._lines[1:], start=2):
            if not line.strip():
                continue
            with self._blaming(number):
                record = Record.load(_json_object(line), space, len(self.header.maximize))
                if record.opens_trial and record.trial != opened:
                    raise ValueError(f"it opens trial {record.trial}, but {opened} comes next")
                if record.event is Event.TELL and record.trial not in pending:
                    raise ValueError(f"it tells trial {record.trial}, which is not pending")
            opened += record.opens_trial
            (pending.add if record.event is Event.ASK else pending.discard)(record.trial)
            records.append(record)
        return records

    def budget(self) -> int | None:
        """The budget of the latest run that asked for a trial."""
        return self._latest(Event.BUDGET, _budget)

    def terms(self) -> Terms:
        """Those of the latest run."""
        first = Terms(noisy=self.header.noisy) if self.header else Terms()
        return self._latest(Event.TERMS, Terms.load) or first

    def _latest(self, event: Event, read: Callable[[dict[str, Any]], Any]) -> Any:
        word = f'"{event}"'.encode()
        for number, line in reversed(list(enumerate(self._lines, start=1))):
            if word in line:
                with self._blaming(number):
                    if (data := _json_object(line)).get("event") == event:
                        return read(data)
        return None

    def _read_header(self) -> Header:
        if FORMAT.encode() not in self._lines[0]:
            raise JournalError(
                f"{self.path} is not a lamcts journal, for line 1 is no header: name another file"
            )
        with self._blaming(1):
            data = _json_object(self._lines[0])
            if data["version"] == VERSION:
                return Header.load(data)
        raise JournalError(
            f"{self.path} has format version {data['version']!r}, and this lamcts reads version "
            f"{VERSION}: upgrade lamcts"
        )

    @contextmanager
    def _blaming(self, line: int) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
            raise JournalError(
                f"{self.path} is damaged at line {line}: {cause}. "
                "The file was left as it is: correct that line in a text editor."
            ) from None


def _budget(data: dict[str, Any]) -> int:
    check_count("budget", data["budget"])
    return data["budget"]


def _json_object(line: bytes) -> dict[str, Any]:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise ValueError(f"{line.decode(errors='replace')!r:.80} is not a JSON object")
    return data


def _is_json(line: bytes) -> bool:
    try:
        _json_object(line)
    except ValueError:
        return False
    return True
