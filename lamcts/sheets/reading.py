"""Finds our columns in a user's sheet, and reads its rows."""

import codecs
import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import charset_normalizer

from lamcts.remote.layout import Layout
from lamcts.sheets.cells import from_text, plain_number, readings
from lamcts.space import Space
from lamcts.study import Trial

MAX_BYTES = 200_000_000
_TITLE_ROWS = 100
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Row:
    """Cells by our column names, with numbers spelled plainly. Spreadsheets count rows from 1."""

    number: int
    cells: dict[str, str]


@dataclass
class Sheet:
    """A file's rows, and what is needed to add more in its own style.

    Attributes:
        places: Where each of our columns is, among the `width` that the header has.
        mark: The decimal mark, unless the file leaves it in doubt.
    """

    path: Path
    places: dict[str, int]
    width: int
    layout: Layout
    separator: str = ","
    mark: str | None = "."
    encoding: str = "utf_8"
    text: str = ""
    rows: list[Row] = field(default_factory=list)

    def lacking(self, trials: list[Trial], space: Space) -> list[Trial]:
        numbers = {row.cells.get(own_column("trial", space)) for row in self.rows}
        return [trial for trial in trials if str(trial.number) not in numbers]

    @contextmanager
    def blaming(self, row: int) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError, csv.Error) as error:
            raise ValueError(f"{self.path}, row {row}: {error}. Nothing was stored.") from None


def own_column(name: str, space: Space) -> str:
    """Our column gains an underscore if a parameter has its name."""
    return own_column(f"{name}_", space) if name in space.variables else name


def column_names(space: Space, layout: Layout, extra: Iterable[str] = ()) -> list[str]:
    ours = ("trial", *layout.required, *layout.optional, *extra)
    trial, *others = (own_column(name, space) for name in ours)
    return [trial, *space.variables, *others]


def read_sheet(path: Path, space: Space, layout: Layout, extra: Iterable[str] = ()) -> Sheet:
    names = column_names(space, layout, extra)
    optional = {own_column(name, space) for name in ("trial", *layout.optional)}
    sheet, header_row = _find_header(path, *_decode(path), layout, names, optional)
    reader = _reader(sheet.text, sheet.separator, strict=True)
    lines: list[list[str]] = []
    try:
        lines.extend(reader)
    except csv.Error as error:
        with sheet.blaming(len(lines) + 1):
            raise ValueError(f"its quotation marks do not pair up ({error})") from None
    for number, line in enumerate(lines[header_row:], start=header_row + 1):
        cells = {n: from_text(line[i]) if i < len(line) else "" for n, i in sheet.places.items()}
        if any(cells.values()) and line != lines[header_row - 1]:
            with sheet.blaming(number):
                if any(cell.strip() for cell in line[sheet.width :]):
                    raise ValueError(f"it has {len(line)} cells, and the header {sheet.width}")
            sheet.rows.append(Row(number, cells))
    _spell_numbers_plainly(sheet, space)
    return sheet


def _decode(path: Path) -> tuple[str, str]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES:,} bytes: split it")
    data = path.read_bytes()
    saved_as = ["utf_8", "utf_16", "cp1252"]
    found = charset_normalizer.from_bytes(data, cp_isolation=saved_as, threshold=1).best()
    if found is None or "\0" in str(found):
        raise ValueError(f"{path} is not a text file: save the sheet as CSV")
    encoding = "utf_16_be" if data.startswith(codecs.BOM_UTF16_BE) else found.encoding
    return str(found), encoding


def _reader(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(
    path: Path, text: str, encoding: str, layout: Layout, names: list[str], optional: set[str]
) -> tuple[Sheet, int]:
    """The header is the row, under any separator, that has the most of our column names."""
    alike = defaultdict(list)
    for name in names:
        alike[_loosely(name)].append(name)
    known = {name: name for name in names}
    loosely_known = {key: group[0] for key, group in alike.items() if len(group) == 1}
    found: list[str | None] = []
    best, header_row, separator = 0, 0, ","
    for candidate in _SEPARATORS:
        with suppress(csv.Error):
            for number, line in enumerate(islice(_reader(text, candidate), _TITLE_ROWS), start=1):
                titles = [
                    known.get(t) or loosely_known.get(_loosely(t)) for t in map(from_text, line)
                ]
                if (count := len(set(titles) - {None})) > best:
                    found, best, header_row, separator = titles, count, number, candidate

    places = {name: i for i, name in enumerate(found) if name}
    if missing := [name for name in names if name not in places and name not in optional]:
        raise ValueError(
            f"{path} has no column named {', '.join(missing):.300}: "
            f"give it a header row with {', '.join(names):.300}"
        )
    if twice := [name for i, name in enumerate(found) if name and places[name] != i]:
        raise ValueError(f"{path} has two columns named {twice[0]}: rename or delete one")
    return Sheet(path, places, len(found), layout, separator, None, encoding, text), header_row


def _loosely(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", title)).casefold()


def _spell_numbers_plainly(sheet: Sheet, space: Space) -> None:
    labels = defaultdict(set, zip(space.names, map(set, space.labels), strict=True))
    numbers = [
        (row, name, cell)
        for row in sheet.rows
        for name, cell in row.cells.items()
        if cell not in labels[name]
    ]
    marks = {mark for _, _, cell in numbers if len(found := readings(cell)) == 1 for mark in found}
    if not marks and sheet.separator == ",":
        marks = {"."}
    sheet.mark = marks.pop() if len(marks) == 1 else None
    for row, name, cell in numbers:
        with sheet.blaming(row.number):
            row.cells[name] = plain_number(normalize("NFC", cell), sheet.mark)
