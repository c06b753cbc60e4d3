"""What the commands on a study share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from lamcts.study import Result

StudyFile = Annotated[Path, typer.Argument(metavar="STUDY", help="A TOML file, or a journal.")]
SheetFile = Annotated[
    Path | None, typer.Argument(help="A CSV file: by default, STUDY with the ending .csv.")
]
DecimalComma = Annotated[
    bool, typer.Option("--decimal-comma", help="Write a new CSV as 0,5;1,5 and not 0.5,1.5.")
]


def summary(result: "Result") -> dict[str, Any]:
    best = result.best
    return {
        "x": result.space.dump(best.x) if best else None,
        "fun": best.value if best else None,
        "trial": best.number if best else None,
        "nfev": result.nfev,
        "failures": dict(result.failures),
        "success": result.success,
        "message": result.message,
    }


def show(as_json: bool, data: dict[str, Any], *lines: object) -> None:
    typer.echo(json.dumps(data) if as_json else "\n".join(map(str, lines)))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
