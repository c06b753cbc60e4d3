"""NAS-Bench-201 as a CSV file."""

import gzip
import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np

from lamcts import delimited
from lamcts.nas.spaces.nasbench201 import NasBench201, spell_cell
from lamcts.nas.tables.table import Table

DATA_SETS = ("cifar10", "cifar100", "imagenet16")

_COLUMN = re.compile(rf"arch|({'|'.join(DATA_SETS)})_(test|valid(_seed\d+)?|params_millions)")


def read_csv(path: Path, data_set: str) -> Table:
    """Columns `arch` and `<data_set>_test`, and any validation columns, all in percent."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        text, _ = delimited.read(file, "it")
    header = delimited.find_header(text, _recognise)
    test, size = f"{data_set}_test", f"{data_set}_params_millions"
    delimited.check_columns(header, ["arch", test], "it")
    names = sorted(filter(None, header.names))  # so that a seed picks the same runs in any order
    runs = [name for name in names if name.startswith(f"{data_set}_valid_seed")]
    runs = runs or [name for name in names if name == f"{data_set}_valid"]
    codes, values = [], []
    for line, row in _rows(text, header):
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


def _recognise(title: str) -> str | None:
    name = delimited.loosely(title).replace("seed_", "seed")
    return name if _COLUMN.fullmatch(name) else None


def _rows(text: str, header: delimited.Header) -> Iterator[tuple[int, dict[str, str]]]:
    numbered = enumerate(delimited.rows(text, header.separator), start=1)
    for line, row in islice(numbered, header.row, None):
        fields = [field.strip() for field in row]
        if any(fields[len(header.names) :]):
            raise ValueError(f"line {line} has more fields than the header")
        if any(fields):
            yield line, {n: field or "" for n, field in zip_longest(header.names, fields) if n}


def _number(row: dict[str, str], name: str) -> float:
    text = row.get(name) or "nan"
    try:
        return float(text.replace(",", ".").removesuffix("%"))  # nothing here reaches 1,000
    except ValueError:
        raise ValueError(f"{name} is {text!r}, which is not a number") from None
