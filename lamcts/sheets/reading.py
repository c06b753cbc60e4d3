"""Finds our columns in a user's sheet, and reads its rows."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from lamcts import delimited
from lamcts.remote.layout import Layout, own_column
from lamcts.sheets.cells import from_text, plain_number, readings
from lamcts.space import Space
from lamcts.study import Trial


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
        numbers = {row.cells.get(own_column("trial", space.variables)) for row in self.rows}
        return [trial for trial in trials if str(trial.number) not in numbers]

    @contextmanager
    def blaming(self, row: int) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError, csv.Error) as error:
            raise ValueError(f"{self.path}, row {row}: {error}. Nothing was stored.") from None


def column_names(space: Space, layout: Layout, extra: Iterable[str] = ()) -> list[str]:
    ours = ("trial", *layout.required, *layout.optional, *extra)
    trial, *others = (own_column(name, space.variables) for name in ours)
    return [trial, *space.variables, *others]


def read_sheet(path: Path, space: Space, layout: Layout, extra: Iterable[str] = ()) -> Sheet:
    names = column_names(space, layout, extra)
    optional = {own_column(name, space.variables) for name in ("trial", *layout.optional)}
    with path.open("rb") as file:
        text, encoding = delimited.read(file, path)
    header = delimited.find_header(text, _recogniser(names))
    delimited.check_columns(header, [name for name in names if name not in optional], path)
    places = {name: i for i, name in enumerate(header.names) if name}
    sheet = Sheet(path, places, len(header.names), layout, header.separator, None, encoding, text)
    lines: list[list[str]] = []
    try:
        lines.extend(delimited.rows(text, header.separator, strict=True))
    except csv.Error as error:
        with sheet.blaming(len(lines) + 1):
            raise ValueError(f"its quotation marks do not pair up ({error})") from None
    for number, line in enumerate(lines[header.row :], start=header.row + 1):
        cells = {n: from_text(line[i]) if i < len(line) else "" for n, i in sheet.places.items()}
        if any(cells.values()) and line != lines[header.row - 1]:
            with sheet.blaming(number):
                if any(cell.strip() for cell in line[sheet.width :]):
                    raise ValueError(f"it has {len(line)} cells, and the header {sheet.width}")
            sheet.rows.append(Row(number, cells))
    _spell_numbers_plainly(sheet, space)
    return sheet


def _recogniser(names: list[str]) -> Callable[[str], str | None]:
    """From a title to our name. Names that look alike must be spelled exactly."""
    exact, alike = set(names), defaultdict(list)
    for name in names:
        alike[delimited.loosely(name)].append(name)

    def recognise(cell: str) -> str | None:
        title = from_text(cell)
        matches = [title] if title in exact else alike.get(delimited.loosely(title), [])
        return matches[0] if len(matches) == 1 else None

    return recognise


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
