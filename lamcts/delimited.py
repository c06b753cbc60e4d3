"""CSV files as people save them: in any usual encoding, with any separator, under a title."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from unicodedata import normalize

import charset_normalizer

MAX_BYTES = 200_000_000
_TITLE_ROWS = 100
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Header:
    """`names` has our name for each column, or None. Rows count from 1."""

    names: list[str | None]
    row: int
    separator: str


def read(file: io.BufferedIOBase, name: object) -> tuple[str, str]:
    """The text, and the encoding in which to add to it. Errors call the file by its `name`."""
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise ValueError(f"{name} is over the limit of {MAX_BYTES:,} bytes: split it")
    saved_as = ["utf_8", "utf_16", "cp1252"]
    found = charset_normalizer.from_bytes(data, cp_isolation=saved_as, threshold=1).best()
    if found is None or "\0" in str(found):
        raise ValueError(f"{name} is not a text file: save the sheet as CSV")
    return str(found), "utf_16_be" if data.startswith(codecs.BOM_UTF16_BE) else found.encoding


def rows(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def find_header(text: str, recognise: Callable[[str], str | None]) -> Header:
    """The row, under any separator, in which most titles are recognised."""
    most, header = 0, Header([], 0, ",")
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            for number, row in enumerate(islice(rows(text, separator), _TITLE_ROWS), start=1):
                names = list(map(recognise, row))
                if (count := len(set(names) - {None})) > most:
                    most, header = count, Header(names, number, separator)
    return header


def check_columns(header: Header, required: list[str], name: object) -> None:
    counts = Counter(filter(None, header.names))
    if missing := [column for column in required if column not in counts]:
        raise ValueError(
            f"{name} has no column named {', '.join(missing):.300}: "
            f"give it a header row with {', '.join(required):.300}"
        )
    if twice := [column for column, count in counts.items() if count > 1]:
        raise ValueError(f"{name} has two columns named {twice[0]}: rename or delete one")


def loosely(title: str) -> str:
    """Equal for titles that differ only in letter case or in what parts their words."""
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", title).strip()).casefold()
