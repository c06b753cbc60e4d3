"""Writes trials as rows. A user's sheet is only ever added to."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from lamcts.remote.layout import Layout, own_column
from lamcts.sheets.cells import FAILED, as_text, is_number
from lamcts.sheets.reading import Sheet, column_names, read_sheet
from lamcts.sheets.telling import find_news
from lamcts.space import Space
from lamcts.study import Study, Trial


def new_sheet(
    path: Path, space: Space, layout: Layout, decimal_comma: bool, extra: Iterable[str] = ()
) -> Sheet:
    """Create a file that holds only a header."""
    names = column_names(space, layout, extra)
    separator, mark = ";," if decimal_comma else ",."
    sheet = Sheet(
        path, {name: i for i, name in enumerate(names)}, len(names), layout, separator, mark
    )
    sheet.text = _lines([map(as_text, names)], separator, "\r\n")
    # Excel needs the byte-order mark to read UTF-8, but simple scripts stumble over it.
    words = sheet.text + "".join(label for labels in space.labels for label in labels)
    path.write_text(sheet.text, "utf_8" if words.isascii() else "utf_8_sig", newline="")
    return sheet


def append_trials(sheet: Sheet, space: Space, trials: Iterable[Trial]) -> None:
    labels = dict(zip(space.names, map(set, space.labels), strict=True))
    rows, layout = [], sheet.layout
    for trial in trials:
        ours = {"trial": str(trial.number)}
        if trial.reason is not None:
            ours |= {layout.required[0]: FAILED, "reason": trial.reason}
        elif trial.outcome:
            ours |= zip(layout.required, map(repr, trial.values + trial.constraints), strict=False)
            ours |= zip(layout.optional, map(repr, trial.outcome.standard_errors), strict=False)
        cells = {own_column(name, space.variables): text for name, text in ours.items()}
        cells |= space.to_texts(trial.x)
        row = [""] * sheet.width
        for name, place in sheet.places.items():
            text = cells.get(name, "")
            numeric = is_number(text) and text not in labels.get(name, ())
            row[place] = text.replace(".", sheet.mark or ".") if numeric else as_text(text)
        rows.append(row)
    ending = "\r\n" if "\r\n" in sheet.text else "\n"
    opening = "" if sheet.text.endswith(("\n", "\r")) else ending
    with sheet.path.open("a", encoding=sheet.encoding, newline="") as file:
        file.write(opening + _lines(rows, sheet.separator, ending))


def write_history(path: Path, study: Study, decimal_comma: bool) -> None:
    """Every trial, with the reasons for failures. It replaces only an earlier such file."""
    measured = max((len(trial.constraints) for trial in study.trials), default=0)
    layout = Layout(len(study.goal.maximize), measured, study.goal.noisy)
    if path.is_file() and path.stat().st_size and not _is_history(path, study, layout):
        raise ValueError(f"{path} holds more than this study's history: name another file")
    sheet = new_sheet(path, study.space, layout, decimal_comma, extra=["reason"])
    append_trials(sheet, study.space, study.trials)


def _is_history(path: Path, study: Study, layout: Layout) -> bool:
    try:
        sheet = read_sheet(path, study.space, layout, extra=["reason"])
        news = find_news(sheet, study)
    except ValueError:
        return False
    ours = len(column_names(study.space, layout, ["reason"]))
    return sheet.width == len(sheet.places) == ours and not (news.told or news.added)


def _lines(rows: Iterable[Iterable[str]], separator: str, ending: str) -> str:
    lines = io.StringIO()
    csv.writer(lines, delimiter=separator, lineterminator=ending).writerows(rows)
    return lines.getvalue()
