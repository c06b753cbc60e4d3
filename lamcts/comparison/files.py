"""What a comparison leaves for its user: the raw curves and the plot."""

import csv
import math
from pathlib import Path

from lamcts.comparison.results import Comparison
from lamcts.sheets.cells import as_text

CURVES = "curves.csv"
PLOT = "comparison.png"


def write_curves(comparison: Comparison, path: Path) -> None:
    """One row for each evaluation, those of crashed runs included."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["problem", "method", "seed", "evaluation", "value", "best", "crashed"])
        for (problem, method, seed), run in comparison.runs.items():
            names = as_text(problem), as_text(method), seed
            curve = run.curve(comparison.problems[problem]).tolist()
            for number, pair in enumerate(zip(run.values.tolist(), curve, strict=False), 1):
                cells = (value if math.isfinite(value) else "" for value in pair)
                writer.writerow([*names, number, *cells, bool(run.error)])


def write_plot(comparison: Comparison, path: Path) -> None:
    """A panel for each problem."""
    from matplotlib.figure import Figure

    from lamcts.report import plot_curves
    from lamcts.report.style import plain

    count = len(comparison.problems)
    columns = min(count, max(3, math.isqrt(count)))
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(5.2 * columns, 3.8 * rows), layout="constrained")
    for place, problem in enumerate(comparison.problems, 1):
        ax = figure.add_subplot(rows, columns, place, title=plain(problem))
        # A method without runs keeps its place, so that each has one colour in all panels.
        blank = dict.fromkeys(comparison.methods, ((math.nan,),))
        plot_curves({**blank, **comparison.curves(problem)}, ax)
    figure.savefig(path, dpi=130)
