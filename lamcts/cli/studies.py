"""What the commands on a study share."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from lamcts.study import Result, Trial

StudyFile = Annotated[Path, typer.Argument(metavar="STUDY", help="A TOML file, or a journal.")]
SheetFile = Annotated[
    Path | None, typer.Argument(help="A CSV file: by default, STUDY with the ending .csv.")
]
DecimalComma = Annotated[
    bool, typer.Option("--decimal-comma", help="Write a new CSV as 0,5;1,5 and not 0.5,1.5.")
]


def summary(result: "Result") -> dict[str, Any]:
    """Keys for constraints, noise and a front are there only for a study that has them."""
    best = result.best
    data = {
        "x": result.space.dump(best.x) if best else None,
        "fun": _plain(result.fun) if best else None,
        "trial": best.number if best else None,
        "nfev": result.nfev,
        "failures": dict(result.failures),
        "success": result.success,
        "message": result.message,
    }
    if best and best.constraints:
        data["constraints"] = best.constraints
    if result.nearest:
        data["nearest"] = _entry(result, result.nearest, result.nearest.values)
    if result.noisy:
        data |= {name: _plain(getattr(result, name)) for name in ("standard_error", "best_seen")}
    elif result.looks_noisy:
        data["looks_noisy"] = True
    if len(result.directions) > 1:
        pairs = zip(result.front, result.front_values.tolist(), strict=True)
        data["front"] = [_entry(result, *pair) for pair in pairs]
    return data


def _entry(result: "Result", trial: "Trial", values: Sequence[float]) -> dict[str, Any]:
    x = result.space.dump(trial.x)
    return {"trial": trial.number, "x": x, "values": values, "constraints": trial.constraints}


def _plain(number: Any) -> Any:
    """JSON has neither arrays nor NaN."""
    if isinstance(number, float):
        return None if math.isnan(number) else number
    return list(map(_plain, number.tolist()))


def show(as_json: bool, data: dict[str, Any], *lines: object) -> None:
    typer.echo(json.dumps(data) if as_json else "\n".join(map(str, lines)))
