"""One self-contained HTML page about a run."""

import base64
import io
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from lamcts.report.convergence import plot_convergence
from lamcts.report.history import History, history_of, values_of
from lamcts.report.importance import plot_importance
from lamcts.report.model import leading, model_of
from lamcts.report.partition import plot_partition
from lamcts.report.slices import MOST_SLICES, add_panels, plot_slices
from lamcts.report.table import parameters
from lamcts.report.tree import plot_tree
from lamcts.report.words import BULLET, statements

if TYPE_CHECKING:
    from lamcts.study import Result, Trial

_BEST_TRIALS = 10
_MOST_COLUMNS = 8
_MOST_VARIABLES = 1000


def write_html(result: "Result", path: str | os.PathLike[str]) -> Path:
    """Write the report, which needs no other file, script or network, and return its path."""
    path = Path(path)
    if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise FileExistsError(f"{path} exists and is not a web page: name a file ending in .html")
    history = history_of(result)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("page.html").render(
        result=result,
        statements=statements(history),
        bullet=BULLET,
        pictures=dict(_pictures(history)),
        best=list(_cells(result, result.best, 10).items()) if result.best else [],
        most_variables=_MOST_VARIABLES,
        columns=_columns(history),
        trials=[(trial, _cells(result, trial, 6)) for trial in _best_trials(result)],
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")
    return path


def _pictures(history: History) -> Iterator[tuple[str, str]]:
    result = history.result

    def single(plot: Callable[..., Any]) -> str:
        return _svg(lambda figure: plot(result, ax=figure.add_subplot()))

    yield "convergence", single(plot_convergence)
    if not result.success:
        return
    yield "tree", single(plot_tree)
    if model_of(history).fit:
        yield "importance", single(plot_importance)
    if slices := len(leading(history, MOST_SLICES)):
        yield "partition", single(plot_partition)
        yield "slices", _svg(lambda figure: plot_slices(result, axes=add_panels(figure, slices)))


def _svg(draw: Callable[[Figure], Any]) -> str:
    """A picture as base 64. Its text stays text, so the browser can draw names in any script."""
    figure, file = Figure((6.4, 4.8), layout="constrained"), io.BytesIO()
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.fonttype": "none"}):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw(figure)
        figure.savefig(file, format="svg", dpi=150, metadata={"Date": None})
    return base64.b64encode(file.getvalue()).decode()


def _best_trials(result: "Result") -> Iterator["Trial"]:
    losses = values_of(result.trials) * (-1 if result.maximize else 1)
    ordered = (
        result.trials[i] for i in np.argsort(losses, kind="stable") if not np.isnan(losses[i])
    )
    inside = (trial for trial in ordered if result.space.objection(trial.x) is None)
    return (trial for _, trial in zip(range(_BEST_TRIALS), inside, strict=False))


def _columns(history: History) -> list[str]:
    space = history.space
    if len(space.variables) <= _MOST_COLUMNS:
        return list(space.variables)
    return [space.names[input] for input in leading(history, _MOST_COLUMNS)]


def _cells(result: "Result", trial: "Trial", digits: int) -> dict[str, str]:
    """Each variable that the trial has, as text."""
    space, x = result.space, trial.x
    if space.variables == ("x",) and not isinstance(x, dict):
        return {"x": space.show(x)}
    texts = space.to_texts(x)
    return {
        name: f"{value:.{digits}g}" if isinstance(value, float) else texts[name]
        for name, value in parameters(space, x).items()
    }
