"""The speed-up over Optuna and CMA-ES with margin on problems of mixed types.

    python benchmarks/mixed.py --data fcnet_hpolib.csv.gz
    python benchmarks/mixed.py 'cv|mixint-0' --first-seed 10 --seeds 5 --method local --cached

Rivals' runs are kept in a cache. Empty it after changing a problem or upgrading a rival.
"""

import argparse
import itertools
import re
import warnings
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pooch
from mixed_problems import bbob_mixint, cross_validated, fcnet
from mixed_rivals import RIVALS
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from lamcts.comparison import Comparison, Run
from lamcts.comparison.results import Key
from lamcts.comparison.run import perform
from lamcts.problems import Problem

OURS, NO_TREE = "ours", "no tree"
ABSENT = Run(error="not run")


def main() -> None:
    options = read_options()
    problems = [*(fcnet(options.data) if options.data else []), *cross_validated(), *bbob_mixint()]
    chosen = {one.name: one for one in problems if re.search(options.problems, one.name)}
    if not chosen:
        raise SystemExit(f"No problem matches {options.problems!r}. Those of fcnet need --data.")
    method = resolve_name(options.method)() if ":" in options.method else options.method
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    runs = {}
    for seed, (name, problem) in tqdm([*itertools.product(seeds, chosen.items())], disable=None):
        runs[Key(name, OURS, seed)] = ours = perform(problem, method, seed)
        if ours.error:
            raise SystemExit(f"{options.method} crashed on {name} with seed {seed}: {ours.error}")
        ablated = seed < options.first_seed + options.no_tree_seeds
        runs[Key(name, NO_TREE, seed)] = perform(problem, "local", seed) if ablated else ABSENT
        for rival in RIVALS:
            runs[Key(name, rival, seed)] = rival_run(rival, problem, seed, options)
    report(Comparison(chosen, [OURS, *RIVALS, NO_TREE], seeds, runs, targets={}))


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("problems", nargs="?", default="", help="a pattern: fcnet, cv, mixint-08")
    parser.add_argument("--data", type=Path, help="the FCNet table, as gzipped CSV")
    parser.add_argument("--method", default="lamcts", help="a name, or module:factory")
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--gp-seeds", type=int, default=4, help="how many the slow GP runs")
    parser.add_argument("--no-tree-seeds", type=int, default=0, help="how many `local` runs")
    parser.add_argument("--cache", type=Path, default=pooch.os_cache("lamcts") / "mixed")
    parser.add_argument("--cached", action="store_true", help="run no rival: use what is there")
    return parser.parse_args()


def rival_run(rival: str, problem: Problem, seed: int, options: argparse.Namespace) -> Run:
    path = options.cache / f"{rival}@{problem.name}@{seed}.npy"
    if path.exists():
        return Run(np.load(path))
    too_slow = rival == "optuna-gp" and seed >= options.first_seed + options.gp_seeds
    needs_numbers = rival == "cma-margin" and not problem.name.startswith("mixint")
    if options.cached or too_slow or needs_numbers:
        return ABSENT
    f, values = problem.objective(seed), []

    def recorded(x: dict) -> float:
        values.append(f(x))
        return values[-1]

    with threadpool_limits(1):
        RIVALS[rival](recorded, problem.space, problem.budget, seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, values)
    return Run(np.array(values))


def report(comparison: Comparison) -> None:
    rivals = comparison.methods[1:]
    print(
        f"{'speed-up [90% interval] (pairs)':32}", *(f"{rival:26}" for rival in rivals), "ms/eval"
    )
    for suite, members in itertools.groupby(comparison.problems, lambda name: name.split("-")[0]):
        names = list(members)
        for title, rows in [*((f"  {name}", [name]) for name in names), (f"all {suite}", names)]:
            cells = [str(comparison.speedup(OURS, rival, rows) or "-") for rival in rivals]
            runs = [run for name in rows for run in comparison.finished(name, OURS).values()]
            seconds = np.median([run.own_seconds / len(run.values) for run in runs])
            print(f"{title:32}", *(f"{text:26}" for text in cells), f"{1000 * seconds:.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # poor settings make the models complain
    main()
