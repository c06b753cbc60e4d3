"""One self-contained HTML page about a run."""

import base64
import heapq
import io
import os
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from lamcts.report.convergence import plot_convergence
from lamcts.report.front import plot_front
from lamcts.report.history import History, history_of
from lamcts.report.importance import plot_importance
from lamcts.report.model import leading, model_of
from lamcts.report.partition import plot_partition
from lamcts.report.slices import MOST_SLICES, add_panels, plot_slices
from lamcts.report.summary import fun_text, listed
from lamcts.report.table import parameters
from lamcts.report.tree import plot_tree
from lamcts.report.words import BULLET, statements

if TYPE_CHECKING:
    from lamcts.study import Result, Trial

_BEST_TRIALS = 10
_MOST_ON_FRONT = 200
_MOST_COLUMNS = 8
_MOST_VARIABLES = 1000


def write_html(result: "Result", path: str | os.PathLike[str]) -> Path:
    """Write the report, which needs no other file, script or network, and return its path."""
    path = Path(path)
    if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise FileExistsError(f"{path} exists and is not a web page: name a file ending in .html")
    several, shown = len(result.directions) > 1, result.best or result.nearest
    history = history_of(result.objective(0) if several else result)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("page.html").render(
        result=result,
        several=several,
        fun=fun_text(result),
        listed=listed,
        statements=statements(result),
        bullet=BULLET,
        pictures=dict(_trade_offs(result) if several else _pictures(history)),
        best=list(_cells(result, shown, 10).items()) if shown else [],
        most_variables=_MOST_VARIABLES,
        columns=_columns(history),
        trials=[(*row, _cells(result, row[0], 6)) for row in _table(result)],
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")
    return path


def _pictures(history: History) -> Iterator[tuple[str, str]]:
    result = history.result
    single = partial(_single, result)
    yield "convergence", single(plot_convergence)
    if not result.success:
        return
    yield "tree", single(plot_tree)
    if model_of(history).fit:
        yield "importance", single(plot_importance)
    if slices := len(leading(history, MOST_SLICES)):
        yield "partition", single(plot_partition)
        yield "slices", _svg(lambda figure: plot_slices(result, axes=add_panels(figure, slices)))


def _trade_offs(result: "Result") -> Iterator[tuple[str, str]]:
    yield "front", _single(result, plot_front)
    for index in range(len(result.directions)):
        yield f"objective {index}", _single(result.objective(index), plot_convergence)


def _single(result: "Result", plot: Callable[..., Any]) -> str:
    return _svg(lambda figure: plot(result, ax=figure.add_subplot()))


def _svg(draw: Callable[[Figure], Any]) -> str:
    """A picture as base 64. Its text stays text, so the browser can draw names in any script."""
    figure, file = Figure((6.4, 4.8), layout="constrained"), io.BytesIO()
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.fonttype": "none"}):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw(figure)
        figure.savefig(file, format="svg", dpi=150, metadata={"Date": None})
    return base64.b64encode(file.getvalue()).decode()


def _table(result: "Result") -> list[tuple["Trial", Any]]:
    """The best trials or those of the front, each with its values."""
    if len(result.directions) > 1:
        step = len(result.front) // _MOST_ON_FRONT + 1
        return list(zip(result.front, result.front_values, strict=True))[::step]
    sign = -1 if result.maximize else 1
    best = heapq.nsmallest(_BEST_TRIALS, result.feasible, lambda trial: sign * trial.values[0])
    return [(trial, trial.values) for trial in best]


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
