"""Accuracy against model size: the front that a search finds, beside the table's true one.

python benchmarks/nas_fronts.py DATA_FOLDER docs/images/fronts.png
"""

import sys
from pathlib import Path

import moocore
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import lamcts
from lamcts.nas import Benchmark, load_benchmark

RUNS = {"nasbench101": ("nasbench101.npz", 300), "nasbench201": ("nasbench201.csv.gz", 120)}
SEED = 100


def draw(benchmark: Benchmark, budget: int, ax: Axes) -> None:
    accuracy, flags = benchmark.objective(SEED), [False, True]
    table = np.column_stack([benchmark.table.parameters / 1e6, 100 * accuracy.values])
    true = moocore.filter_dominated(table, maximise=flags)
    volume = moocore.Hypervolume([table[:, 0].max(), np.median(table[:, 1])], maximise=flags)
    for method in ("random", "lamcts"):
        result = lamcts.optimize(
            lambda cell: table[benchmark.row(cell)],
            benchmark.space,
            budget=budget,
            seed=SEED,
            method=method,
            maximize=flags,
        )
        print(f"{benchmark.name} {method}: {volume(result.front_values) / volume(true):.1%}")
    result.plot_front(ax)
    ax.step(*true[true[:, 0].argsort()].T, "k:", where="post", label="true front")
    ax.set(xscale="log", xlim=(0.8 * table[:, 0].min(), table[:, 0].max()))
    ax.set(ylim=(np.quantile(table[:, 1], 0.15), table[:, 1].max() + 0.3))
    ax.set(xlabel="Millions of parameters", ylabel=f"{benchmark.searched_on.capitalize()} (%)")
    ax.set_title(f"{benchmark.name}, {budget} evaluations")
    ax.legend(loc="lower right")


if __name__ == "__main__":
    folder, picture = map(Path, sys.argv[1:])
    figure = Figure((11, 4.2), layout="constrained")
    for ax, (name, (file, budget)) in zip(figure.subplots(1, 2), RUNS.items(), strict=True):
        draw(load_benchmark(name, folder / file), budget, ax)
    figure.savefig(picture, dpi=90)
