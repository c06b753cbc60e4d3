"""NAS-Bench-201 as a CSV file."""

import csv
import gzip
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from lamcts.nas.spaces.nasbench201 import NasBench201, spell_cell
from lamcts.nas.tables.table import Table

DATA_SETS = ("cifar10", "cifar100", "imagenet16")

_SEPARATORS = ",;\t"
_TITLE_LINES = 50


def read_csv(path: Path, data_set: str) -> Table:
    """Columns `arch` and `<data_set>_test`, and any validation columns, all in percent."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        header, rows = _after_header(file)
        test, size = f"{data_set}_test", f"{data_set}_params_millions"
        if test not in header:
            raise ValueError(f"it has no column {test!r}, only {', '.join(header)}")
        runs = [name for name in header if re.fullmatch(rf"{data_set}_valid_seed\d+", name)]
        runs = runs or [name for name in header if name == f"{data_set}_valid"]
        codes, values = [], []
        for line, row in rows:
            try:
                codes.append(spell_cell(row["arch"].lower()))
                values.append([_number(row, name) for name in (size, test, *runs)])
                if not row[test] or (runs and not any(row[name] for name in runs)):
                    raise ValueError("a test or validation accuracy is missing")
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from None
    if not codes:
        raise ValueError("it has no rows below the header")
    columns = np.array(values)
    if np.nanmax(columns[:, 1:]) <= 1:
        raise ValueError("no accuracy is above 1: give them in percent")
    validation, millions = columns[:, 2:] / 100, columns[:, 0]
    return Table.of(NasBench201(), np.array(codes), validation, columns[:, 1] / 100, millions * 1e6)


def _after_header(lines: Iterable[str]) -> tuple[list[str], Iterator[tuple[int, dict[str, str]]]]:
    """The names in the first line that has an `arch` column, and the numbered rows below it."""
    for above, line in enumerate(itertools.islice(lines, _TITLE_LINES), start=1):
        for separator in _SEPARATORS:
            header = [
                name.strip().lower() for name in next(csv.reader([line], delimiter=separator))
            ]
            if "arch" in header:
                return header, _rows(lines, header, separator, above)
    raise ValueError("it has no header with a column 'arch'")


def _rows(
    lines: Iterable[str], header: list[str], separator: str, above: int
) -> Iterator[tuple[int, dict[str, str]]]:
    for line, row in enumerate(csv.reader(lines, delimiter=separator), start=above + 1):
        fields = [field.strip() for field in row]
        if any(fields[len(header) :]):
            raise ValueError(f"line {line} has more fields than the header")
        if any(fields):
            yield line, dict(itertools.zip_longest(header, fields[: len(header)], fillvalue=""))


def _number(row: dict[str, str], name: str) -> float:
    text = row.get(name) or "nan"
    try:
        return float(text.replace(",", ".").removesuffix("%"))  # nothing here reaches 1,000
    except ValueError:
        raise ValueError(f"{name} is {text!r}, which is not a number") from None
