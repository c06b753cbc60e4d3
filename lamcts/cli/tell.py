"""`lamcts tell`."""

from lamcts.cli.console import JsonSwitch, plain_errors
from lamcts.cli.studies import SheetFile, StudyFile, show, summary
from lamcts.plurals import counted


def tell(study: StudyFile, sheet: SheetFile = None, as_json: JsonSwitch = False) -> None:
    """Store the results in a CSV file. Those that are stored already are skipped."""
    from lamcts.project import load_project
    from lamcts.sheets import find_news, read_sheet

    with plain_errors():
        project = load_project(study)
        space = project.space
        rows = read_sheet(sheet or study.with_suffix(".csv"), space, project.layout)
        with project.open(method="random", max_replay=0) as opened:  # nothing will be proposed
            news = find_news(rows, opened)
            edits = {t.number: (t.x, x) for t, _, x in news.told if x is not None}
            stored = news.store(opened)
    result = opened.result()
    outside = {
        t.number: why for t in stored if (why := space.objection(t.x) or opened.goal.breach(t.x))
    }
    counts = {
        "told": len(news.told),
        "added": len(news.added),
        "known": news.known,
        "pending": len(opened.pending),
    }
    show(
        as_json,
        counts | {"edited": list(edits), "outside": list(outside)} | summary(result),
        *(
            f"Trial {number} was asked at {space.show(asked)} and is stored as the sheet has it, "
            f"edited or rounded: {space.show(run)}."
            for number, (asked, run) in edits.items()
        ),
        *(f"Trial {number} cannot be the best: {why}." for number, why in outside.items()),
        f"Stored {counted(len(stored), 'new result')}; {news.known} known before, "
        f"{counts['pending']} pending.",
        result,
    )
