"""Writes trials as rows. A user's sheet is only ever added to."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from lamcts.sheets.cells import FAILED, as_text, is_number
from lamcts.sheets.reading import Sheet, column_names, own_column, read_sheet
from lamcts.sheets.telling import find_news
from lamcts.space import Space
from lamcts.study import Status, Study, Trial


def new_sheet(path: Path, space: Space, decimal_comma: bool, extra: Iterable[str] = ()) -> Sheet:
    """Create a file that holds only a header."""
    names = column_names(space, extra)
    separator, mark = ";," if decimal_comma else ",."
    sheet = Sheet(path, {name: i for i, name in enumerate(names)}, len(names), separator, mark)
    sheet.text = _lines([map(as_text, names)], separator, "\r\n")
    # Excel needs the byte-order mark to read UTF-8, but simple scripts stumble over it.
    words = sheet.text + "".join(label for labels in space.labels for label in labels)
    path.write_text(sheet.text, "utf_8" if words.isascii() else "utf_8_sig", newline="")
    return sheet


def append_trials(sheet: Sheet, space: Space, trials: Iterable[Trial]) -> None:
    number, result, reason = (own_column(name, space) for name in ("trial", "result", "reason"))
    labels = dict(zip(space.names, map(set, space.labels), strict=True))
    rows = []
    for trial in trials:
        value = {Status.OK: repr(trial.value), Status.FAILED: FAILED}.get(trial.status, "")
        cells = {number: str(trial.number), result: value, reason: trial.reason or ""}
        cells |= space.to_texts(trial.x)
        row = [""] * sheet.width
        for name, place in sheet.places.items():
            text = cells[name]
            numeric = is_number(text) and text not in labels.get(name, ())
            row[place] = text.replace(".", sheet.mark or ".") if numeric else as_text(text)
        rows.append(row)
    ending = "\r\n" if "\r\n" in sheet.text else "\n"
    opening = "" if sheet.text.endswith(("\n", "\r")) else ending
    with sheet.path.open("a", encoding=sheet.encoding, newline="") as file:
        file.write(opening + _lines(rows, sheet.separator, ending))


def write_history(path: Path, study: Study, decimal_comma: bool) -> None:
    """Every trial, with the reasons for failures. It replaces only an earlier such file."""
    if path.is_file() and path.stat().st_size and not _is_history(path, study):
        raise ValueError(f"{path} holds more than this study's history: name another file")
    sheet = new_sheet(path, study.space, decimal_comma, extra=["reason"])
    append_trials(sheet, study.space, study.trials)


def _is_history(path: Path, study: Study) -> bool:
    try:
        sheet = read_sheet(path, study.space, extra=["reason"])
        news = find_news(sheet, study)
    except ValueError:
        return False
    ours = len(column_names(study.space, ["reason"]))
    return sheet.width == len(sheet.places) == ours and not (news.told or news.added)


def _lines(rows: Iterable[Iterable[str]], separator: str, ending: str) -> str:
    lines = io.StringIO()
    csv.writer(lines, delimiter=separator, lineterminator=ending).writerows(rows)
    return lines.getvalue()
