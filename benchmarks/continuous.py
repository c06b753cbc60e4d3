"""The default's speed-up over public optimizers and over itself with parts left out.

    python benchmarks/continuous.py general --against cobyqa,bads,local --seeds 3

It needs the `coco` and `control` extras and the rivals' packages. Rivals' runs are kept in a cache,
which must be emptied after changing a problem or upgrading a rival.
"""

import argparse
import warnings

import joblib
import numpy as np
import pooch
from continuous_problems import SUITES

from lamcts.comparison import RIVALS, Comparison, Run
from lamcts.comparison.results import Key
from lamcts.comparison.run import perform
from lamcts.local.trust_region import TrustRegion
from lamcts.models.gp import GaussianProcess
from lamcts.problems import Problem
from lamcts.tree import LaMCTS

ABLATIONS = {
    "no-rotation": LaMCTS(local=TrustRegion(GaussianProcess(trend=True, noisy=False))),
    "no-trend": LaMCTS(local=TrustRegion(GaussianProcess(rotation=True, noisy=False))),
}
CACHE = joblib.Memory(pooch.os_cache("lamcts") / "continuous", verbose=0)


@CACHE.cache(ignore=["problem"])
def rival_run(rival: str, name: str, seed: int, problem: Problem) -> tuple[np.ndarray, float]:
    run = checked(perform(problem, RIVALS[rival], seed))
    return run.values, run.own_seconds


def checked(run: Run) -> Run:
    if run.error:
        raise RuntimeError(run.error)
    return run


def one_run(key: Key, problem: Problem) -> Run:
    warnings.simplefilter("ignore")
    if key.method in RIVALS:
        return Run(*rival_run(key.method, key.problem, key.seed, problem))
    return checked(perform(problem, ABLATIONS.get(key.method, key.method), key.seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--method", default="lamcts")
    parser.add_argument("--against", default="cobyqa,local", help="NAME or NAME:SEEDS, with commas")
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    problems = {problem.name: problem for problem in SUITES[options.suite]()}
    counts = {options.method: options.seeds}
    for name, _, count in (entry.partition(":") for entry in options.against.split(",")):
        counts[name] = min(int(count or options.seeds), options.seeds)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    keys = [Key(p, m, seed) for p in problems for m in counts for seed in seeds[: counts[m]]]
    done = joblib.Parallel(options.jobs)(
        joblib.delayed(one_run)(k, problems[k.problem]) for k in keys
    )
    runs = {
        Key(p, m, seed): Run(error="not run") for p in problems for m in counts for seed in seeds
    }
    runs |= zip(keys, done, strict=True)
    comparison = Comparison(problems, list(counts), seeds, runs, targets={})

    ours, *others = counts
    print(f"{'speed-up [90%] (pairs)':24}", *(f"{other:24}" for other in others))
    for title, names in [*((name, [name]) for name in problems), ("all", list(problems))]:
        gains = (comparison.speedup(ours, other, names) for other in others)
        print(f"{title:24}", *(f"{gain or '-'!s:24}" for gain in gains))
    for method in counts:
        own = [
            r.own_seconds / len(r.values)
            for k, r in runs.items()
            if k.method == method and not r.error
        ]
        print(f"{method}: {1000 * np.mean(own):.1f} ms of own CPU time for an evaluation")


if __name__ == "__main__":
    main()
