"""`lamcts report`."""

from pathlib import Path
from typing import Annotated

import typer

from lamcts.cli.console import JsonSwitch, plain_errors
from lamcts.cli.studies import DecimalComma, StudyFile, show, summary


def report(
    study: StudyFile,
    html: Annotated[Path | None, typer.Option(help="Write a page with plots here.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write every trial to this file.")] = None,
    decimal_comma: DecimalComma = False,
    as_json: JsonSwitch = False,
) -> None:
    """Show the state of a study, also while it is running."""
    from lamcts.project import journal_of
    from lamcts.sheets import write_history
    from lamcts.study import read_journal

    with plain_errors():
        journal = journal_of(study)
        for path in filter(None, (html, csv)):
            if path.exists() and (path.samefile(journal) or path.samefile(study)):
                raise ValueError(f"{path} is the study itself: name another file to write")
        copy = read_journal(journal)
        pending = len(copy.pending)
        finished = len(copy.trials) - pending
        result = copy.result(f"{finished} of {copy.budget} trials finished, {pending} pending.")
        if csv:
            write_history(csv, copy, decimal_comma)
        if html:
            from lamcts.report import write_html

            write_html(result, html)
    data = summary(result) | {"pending": pending, "budget": copy.budget}
    show(as_json, data, result, *(f"Wrote {path}." for path in (html, csv) if path))
