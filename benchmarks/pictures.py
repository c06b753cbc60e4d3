"""The pictures and figures of docs/pictures.md.

python benchmarks/pictures.py images    # writes docs/images
python benchmarks/pictures.py honesty   # how often explain() is right and wrong
python benchmarks/pictures.py cost      # the CPU time of a report, on small and large runs
"""

import io
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import typer
from matplotlib import pyplot
from PIL import Image

import lamcts
from lamcts import report

IMAGES = Path(__file__).parents[1] / "docs" / "images"

app = typer.Typer()


def himmelblau(x):
    """Four minima, tilted so that one is the lowest."""
    return (x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2 + ((x - [3, 2]) ** 2).sum()


def tuning():
    """The example of the docs."""

    def error(p):
        if p["layers"] > 7:
            raise MemoryError("out of memory")
        penalty = {"sgd": 0.04, "adam": 0, "rmsprop": 0.02}[p["solver"]]
        return (
            0.05 + 0.02 * (np.log10(p["lr"]) + 3.5) ** 2 + 0.005 * (p["layers"] - 3) ** 2 + penalty
        )

    space = {
        "lr": lamcts.Float(1e-5, 1e-1, log=True),
        "layers": lamcts.Int(1, 8),
        "solver": lamcts.Choice(["sgd", "adam", "rmsprop"]),
        "dropout": lamcts.Float(0, 0.5),
    }
    return lamcts.optimize(error, space, budget=100, seed=0, method="random")


def save(name, ax):
    """With a palette, which makes the file a third of the size."""
    file = io.BytesIO()
    ax.figure.savefig(file, dpi=100)
    Image.open(file).convert("RGB").quantize(255).save(IMAGES / f"{name}.png", optimize=True)


@app.command()
def images():
    IMAGES.mkdir(exist_ok=True)
    spread = lamcts.optimize(himmelblau, [(-5, 5)] * 2, budget=200, seed=0, method="random")
    _, (left, right) = pyplot.subplots(1, 2, figsize=(11.5, 4.8), layout="constrained")
    report.plot_tree(spread, ax=left)
    save("partition", report.plot_partition(spread, himmelblau, ax=right))

    result = tuning()
    print(result.explain())
    _, (left, right) = pyplot.subplots(1, 2, figsize=(10, 3.4), layout="constrained")
    report.plot_convergence(result, ax=left)
    save("convergence", report.plot_importance(result, ax=right))
    save("slices", report.plot_slices(result, inputs=["lr", "layers", "solver"])[0])

    problem = lamcts.problems.get("rastrigin-2")
    f = problem.objective(1)
    results = {
        method: lamcts.optimize(f, problem.space, budget=120, seed=0, method=method)
        for method in ("lamcts", "cmaes", "genetic")
    }
    report.animate(results, f, frames=12).save(IMAGES / "search.gif", "pillow", fps=2, dpi=80)


def planted(kind, seed):
    """A function of which only the first three inputs matter, or none if it is noise."""
    rng = np.random.default_rng(seed)
    centre = rng.uniform(-3, 3, 3)
    return {
        "noise": lambda x: rng.normal() if rng.random() > 0.1 else None,
        "bowl": lambda x: (x[:3] - centre) ** 2 @ [1, 2, 4],
        "noisy bowl": lambda x: (x[:3] - centre) ** 2 @ [1, 2, 4] + 5 * rng.normal(),
        "rastrigin": lambda x: lamcts.problems.functions.rastrigin(x[:3] - centre),
    }[kind]


@app.command()
def honesty(seeds: int = 8, first_seed: int = 100):
    """In 8 dimensions with 100 evaluations, by three methods for each seed."""
    print("| Function | Runs | Runs with a false claim | Real inputs named |\n|---|---|---|---|")
    for kind in ("noise", "bowl", "noisy bowl", "rastrigin"):
        real = set() if kind == "noise" else {"0", "1", "2"}
        runs = false = found = 0
        for seed in range(first_seed, first_seed + seeds * (1 if real else 2)):
            for method in ("lamcts", "cmaes", "random"):
                f = planted(kind, seed)
                result = lamcts.optimize(f, [(-5, 5)] * 8, budget=100, seed=seed, method=method)
                text = result.explain()
                named = set(re.findall(r"^- x\[(\d)\]", text, re.MULTILINE))
                imagined = "gather" in text or (not real and "No pattern" not in text)
                runs += 1
                false += bool(named - real or imagined)
                found += len(named & real)
        share = f"{found} of {len(real) * runs}" if real else ""
        print(f"| {kind} | {runs} | {false} | {share} |", flush=True)


@app.command()
def cost():
    print("| Inputs | Trials | CPU seconds | Kilobytes |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        tuning().report(path)  # so that imports are not timed
        for dim, budget in [(4, 100), (20, 2000), (500, 30_000)]:
            result = lamcts.optimize(
                lambda x: (x[:3] ** 2).sum(),
                [(-1, 2)] * dim,
                budget=budget,
                seed=0,
                method="random",
            )
            began = time.process_time()
            result.report(path)
            seconds, size = time.process_time() - began, path.stat().st_size / 1000
            print(f"| {dim} | {budget:,} | {seconds:.1f} | {size:.0f} |", flush=True)


if __name__ == "__main__":
    app()
