"""The CPU time of each feature through each interface, on an input and on one ten times as large.

python benchmarks/speed.py [PATTERN] [--profile]

A case takes a size, prepares its input in an empty folder, and returns the work to time. The time
of child processes is counted too, which needs Linux or macOS.
"""

import argparse
import cProfile
import csv
import os
import pstats
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from scipy.optimize import LinearConstraint
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits
from typer.testing import CliRunner

import lamcts
from lamcts import Choice, Float, Int, report
from lamcts.cli import app
from lamcts.methods import ARCHITECTURE_METHODS, METHODS
from lamcts.nas import AlphaX, Encoding, NasBench101, NasBench201

Work = Callable[[], object]

GROWTH = 10
STEEP = 20  # a model is small at first, so some growth beyond the input's is natural
# These open with points that cost nothing, and then fit a model that grows with the run.
STEEP_WITH_OPENING, WITH_OPENING = 100, r"(botorch|paper|bo|smac|lanas|alphax)$"
SLOWEST_START = 1.5

BOX = [(-4, 6)] * 6
NAMED = {
    "a": Float(-4, 6),
    "b": Float(1e-3, 6, log=True),
    "n": Int(-4, 6),
    "kind": Choice(list("pqrs")),
    "only_p": Float(-4, 6, when={"kind": "p"}),
}
STUDY_FILE = 'method = "random"\nbudget = {}\nbounds = [[0, 1], [0, 1]]\n'


def alpine(x) -> float:
    """Alpine 1 on a bowl: a function on which nothing here was tuned."""
    if isinstance(x, dict):
        x = [ord(value) % 5 if isinstance(value, str) else value for value in x.values()]
    z = np.asarray(x, dtype=float) - 1.7
    return float(np.abs(z * np.sin(z) + 0.1 * z).sum() + 0.05 * z @ z)


def limited(x):
    return {"value": alpine(x), "constraints": [x[:3] @ x[:3] - 4]}


def scattered(x):
    return alpine(x) + np.random.default_rng(abs(hash(x.tobytes()))).normal()


def trade_off(x):
    return alpine(x), alpine(x + 2)


def wiring(cell):
    return alpine([cell.ops.count("maxpool3x3"), len(cell.ops), len(cell.edges) / 2])


def search(budget, f=alpine, bounds=BOX, **options) -> Work:
    return partial(lamcts.optimize, f, bounds, budget=budget, seed=700, progress=False, **options)


def at_random(budget, **options) -> Work:
    """Random search costs nothing, so it shows the cost of all that surrounds a search."""
    return search(budget, method="random", **options)


def on_threads(budget):
    return at_random(budget, executor=ThreadPoolExecutor(4))


def resumed(budget):
    (work := search(budget, journal="run.jsonl"))()
    return work


def batch(count):
    study = lamcts.Study(BOX, seed=700, budget=1000)
    for _ in range(30):
        study.tell(trial := study.ask(), alpine(trial.x))
    return partial(study.ask, count)


def earlier_work(count):
    def work():
        study = lamcts.Study(BOX, seed=700)
        for x in np.random.default_rng(700).uniform(-4, 6, (count, len(BOX))):
            study.add(x, alpine(x))
        study.ask()
        repr(study.result())

    return work


def command(line: str) -> Work:
    def work():
        if (done := CliRunner().invoke(app, line, catch_exceptions=False)).exit_code:
            raise RuntimeError(done.output)

    return work


def run_program(budget):
    program = '[program]\ncommand = ["echo", "{x[0]}{x[1]}"]\npattern = "(0[.].)"'
    Path("study.toml").write_text(STUDY_FILE.format(budget) + program)
    return command("run study.toml")


def ask_rows(count):
    Path("study.toml").write_text(STUDY_FILE.format(count))
    return command(f"ask study.toml -n {count}")


def tell_rows(count, first_column=0):
    """Without the first column, rows are matched to trials by their values."""
    ask_rows(count)()
    header, *rows = csv.reader(Path("study.csv").read_text().splitlines())
    filled = [header, *([*row[:-1], str(alpine(row[1:3]))] for row in rows)]
    Path("study.csv").write_text("\n".join(",".join(row[first_column:]) for row in filled))
    return command("tell study.toml")


def export(count):
    tell_rows(count)()
    return command("report study.toml --csv trials.csv")


def comparison(seeds):
    return command(f"compare zakharov-4 -m cmaes,pso,powell --budget 40 --jobs 1 --seeds {seeds}")


def table_search(budget):
    rng = np.random.default_rng(700)
    lines = (f"{cell},{rng.uniform(60, 95)}" for cell in NasBench201().members())
    Path("table.csv").write_text("\n".join(["arch,cifar10_test", *lines]))
    return command(f"nas nasbench201 --data table.csv --budget {budget}")


def supernet(images):
    pixels = np.random.default_rng(700).integers(256, size=(images, 8, 8), dtype=np.uint8)
    np.savez("images.npz", images=pixels, labels=np.arange(images) % 2)
    short = "--space nasbench201 --supernet-epochs 1 --epochs 1 --links 0 --budget 8"
    return command(f"nas supernet --data images.npz {short}")


def architectures(budget, method):
    """AlphaX's published predictor is first trained after 100 results, and takes seconds."""
    chosen = AlphaX(retrain_every=20, layers=(64,)) if method == "alphax" else method
    return search(budget, wiring, NasBench101(), method=chosen)


def encoding(budget):
    space = Encoding({name: range(-4, 7) for name in "abcde"}, valid=lambda x: x["a"] != x["b"])
    return search(budget, bounds=space)


def through_optuna(budget, method="lamcts"):
    import optuna

    def objective(trial):
        floats = [trial.suggest_float(name, -4, 6) for name in "abc"]
        return alpine([*floats, trial.suggest_int("n", -4, 6)])

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = lamcts.integrations.LaMCTSSampler(seed=700, method=method)
    return partial(optuna.create_study(sampler=sampler).optimize, objective, budget)


class Model(BaseEstimator):
    def __init__(self, a=0, b=0, n=0):
        self.a, self.b, self.n = a, b, n

    def fit(self, X, y):
        return self

    def score(self, X, y):
        return -alpine([self.a, self.b, self.n])


def through_sklearn(budget):
    space = {name: NAMED[name] for name in "abn"}
    tuner = lamcts.integrations.LaMCTSSearchCV(Model(), space, n_iter=budget, cv=2, random_state=0)
    return partial(tuner.fit, np.eye(4), np.ones(4))


def shown(view: Callable, trials: int, **options) -> Work:
    return partial(view, at_random(trials, **options)())


def drawn(name: str, result) -> None:
    np.ravel(getattr(report, name)(result))[0].figure.savefig("picture.png")
    pyplot.close("all")


def animation(result) -> None:
    report.animate(result, inputs=[0, 1], frames=3).save("search.gif", writer="pillow")


def page(result) -> None:
    result.report()


TWO = {"f": trade_off, "maximize": [False, False]}
PLOTS = [
    f"plot_{n}" for n in ("convergence", "importance", "slices", "tree", "partition", "search")
]
PLANE = {"bounds": BOX[:2]}
SUM = LinearConstraint(np.ones(len(BOX)), 3, 3)
MODELLED = {"local": 40, "lamcts-paper": 50, "turbo": 30, "bo": 30, "smac": 20, "botorch": 8}

# For each case: the smaller size, what it counts, and the function that prepares the work.
CASES: dict[str, tuple[int, str, Callable[[int], Work]]] = {
    "optimize": (100, "evaluations", search),
    "optimize, wider": (8, "inputs", lambda n: search(250, bounds=BOX[:1] * n)),
    "optimize, named": (50, "evaluations", partial(search, bounds=NAMED)),
    "optimize, known constraint": (30, "evaluations", partial(search, constraints=[SUM])),
    "optimize, measured constraint": (30, "evaluations", partial(search, f=limited)),
    "optimize, noisy": (40, "evaluations", partial(search, f=scattered, noisy=True)),
    "optimize, two objectives": (30, "evaluations", partial(search, **TWO)),
    "optimize, resuming": (30, "trials", resumed),
    "optimize, journal": (200, "evaluations", partial(at_random, journal="run.jsonl")),
    "optimize, workers": (100, "evaluations", partial(at_random, workers=2)),
    "optimize, executor": (200, "evaluations", on_threads),
    "Study.ask(n)": (20, "points", batch),
    "Study.add": (500, "results", earlier_work),
    **{
        f"method {name}": (MODELLED.get(name, 300), "evaluations", partial(search, method=name))
        for name in METHODS
        if name != "lamcts"
    },
    **{
        f"architectures, {name}": (40, "evaluations", partial(architectures, method=name))
        for name in ARCHITECTURE_METHODS
    },
    "architectures, Encoding": (30, "evaluations", encoding),
    "lamcts run": (30, "evaluations", run_program),
    "lamcts ask": (200, "rows", ask_rows),
    "lamcts tell": (200, "rows", tell_rows),
    "lamcts tell, no trial column": (200, "rows", partial(tell_rows, first_column=1)),
    "lamcts report --csv": (200, "trials", export),
    "lamcts compare": (2, "seeds", comparison),
    "lamcts nas": (30, "queries", table_search),
    "lamcts nas supernet": (60, "images", supernet),
    "Optuna sampler": (30, "trials", through_optuna),
    "Optuna sampler, random": (200, "trials", partial(through_optuna, method="random")),
    "SearchCV": (30, "candidates", through_sklearn),
    "explain": (100, "trials", partial(shown, report.explain)),
    "to_dataframe": (500, "trials", partial(shown, lamcts.Result.to_dataframe)),
    **{name: (50, "trials", partial(shown, partial(drawn, name), **PLANE)) for name in PLOTS},
    "plot_front": (100, "trials", partial(shown, partial(drawn, "plot_front"), **TWO)),
    "plot_curves": (500, "evaluations", lambda n: partial(drawn, "plot_curves", {"a": range(n)})),
    "animate": (100, "trials", partial(shown, animation)),
    "report": (100, "trials", partial(shown, page)),
}
EXTRAS = {"botorch": "botorch", "supernet": "torch", "Optuna": "optuna", "dataframe": "pandas"}


def seconds(work: Work) -> float:
    def clock() -> float:
        return time.process_time() + sum(os.times()[2:4])

    began = clock()
    work()
    return clock() - began


def measure(prepare: Callable[[int], Work], size: int, timer: Callable = seconds) -> float:
    with tempfile.TemporaryDirectory() as folder, chdir(folder), threadpool_limits(1):
        return timer(prepare(size))


def profile(work: Work) -> None:
    with cProfile.Profile() as profiler:
        work()
    pstats.Stats(profiler).sort_stats("cumulative").print_stats(30)


def time_starts() -> None:
    def least(*arguments: str) -> float:
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        options = {"check": True, "stdout": subprocess.DEVNULL, "env": one_thread}
        start = partial(subprocess.run, [sys.executable, *arguments], **options)
        return min(seconds(start) for _ in range(3))

    scipy = least("-c", "import scipy.optimize")
    starts = {
        "import lamcts": least("-c", "import lamcts"),
        "from lamcts import optimize": least("-c", "from lamcts import optimize"),
        "lamcts --help": least("-m", "lamcts", "--help"),
    }
    print("| Start | Over `import scipy.optimize` |\n|---|---|")
    for name, taken in starts.items():
        print(f"| `{name}` | {taken / scipy:.2f}{' **slow**' * (taken > SLOWEST_START * scipy)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for cases")
    parser.add_argument("--profile", action="store_true", help="of each large input")
    options = parser.parse_args()
    pyplot.switch_backend("agg")
    if re.search(options.pattern, "start"):
        time_starts()
    print("| Case | Small input | Seconds | At ten times | Growth |\n|---|---|---|---|---|")
    for name in filter(re.compile(options.pattern).search, CASES):
        if any(word in name and not find_spec(module) for word, module in EXTRAS.items()):
            print(f"| {name} | needs an extra | | | |")
            continue
        size, unit, prepare = CASES[name]
        small = min(measure(prepare, size) for _ in range(2))  # the first may import
        large = measure(prepare, GROWTH * size)
        steep = STEEP_WITH_OPENING if re.search(WITH_OPENING, name) else STEEP
        growth = f"{large / small:.1f}{' **steep**' * (large > steep * small)}"
        print(f"| {name} | {size} {unit} | {small:.2f} | {large:.2f} | {growth} |", flush=True)
        if options.profile:
            measure(prepare, GROWTH * size, profile)


if __name__ == "__main__":
    main()
