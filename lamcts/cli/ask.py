"""`lamcts ask`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lamcts.cli.console import JsonSwitch, plain_errors
from lamcts.cli.studies import DecimalComma, SheetFile, StudyFile, show
from lamcts.plurals import counted

if TYPE_CHECKING:
    from lamcts.remote.layout import Layout
    from lamcts.sheets import Sheet
    from lamcts.study import Study

# A short history is replayed, so that the method keeps its plan. A long one would take too long.
_MAX_REPLAY = 150


def ask(
    study: StudyFile,
    sheet: SheetFile = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=10_000, help="How many.")] = 1,
    pending: Annotated[
        bool, typer.Option("--pending", help="Write the trials that await a result, not new ones.")
    ] = False,
    decimal_comma: DecimalComma = False,
    as_json: JsonSwitch = False,
) -> None:
    """Add the next points to a CSV file, for you to try and fill in."""
    from lamcts.project import load_project
    from lamcts.sheets import append_trials
    from lamcts.study import Exhausted

    path = sheet or study.with_suffix(".csv")
    with plain_errors(), (project := load_project(study)).open(max_replay=_MAX_REPLAY) as opened:
        target = _sheet_to_extend(path, opened, project.layout, decimal_comma)
        opened.leave_pending()
        try:
            trials = target.lacking(opened.pending, opened.space) if pending else opened.ask(count)
        except Exhausted as error:
            raise ValueError(error) from None
        append_trials(target, opened.space, trials)
    space = opened.space
    show(
        as_json,
        {"sheet": str(path), "trials": [{"trial": t.number, "x": space.dump(t.x)} for t in trials]},
        *(f"trial {trial.number}: {space.show(trial.x)}" for trial in trials),
        f"Added {counted(len(trials), 'row')} to {path}. Fill in each result, or write "
        f"'failed', then run: lamcts tell {study} {path}",
    )


def _sheet_to_extend(path: Path, study: "Study", layout: "Layout", decimal_comma: bool) -> "Sheet":
    from lamcts.sheets import find_news, new_sheet, read_sheet

    if not path.exists() or path.stat().st_size == 0:
        return new_sheet(path, study.space, layout, decimal_comma)
    sheet = read_sheet(path, study.space, layout)
    news = find_news(sheet, study)
    if untold := len(news.told) + len(news.added):
        raise ValueError(
            f"{path} holds {counted(untold, 'result')} that the study does not know: "
            "run `lamcts tell` first"
        )
    path.open("a").close()  # a sheet that is locked must fail before trials are opened
    return sheet
