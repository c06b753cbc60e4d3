"""How often the default takes a rugged function for a noisy one.

    python benchmarks/noise_alarms.py

It runs on COCO's functions 15 to 24, which have no noise. A suspicion costs one evaluation, and a
handover would cost the rest of the run.
"""

import argparse
from itertools import product
from unittest.mock import patch

import lamcts
from lamcts.local.watch import Watched
from lamcts.tree.lamcts import _start_noisy

BUDGETS = {2: 150, 5: 300, 10: 200}


def alarms(name: str, budget: int, seed: int) -> tuple[bool, bool]:
    problem, judge = lamcts.problems.get(name), Watched._judge_repeat
    with (
        patch.object(Watched, "_judge_repeat", autospec=True, side_effect=judge) as suspicion,
        patch("lamcts.tree.lamcts._start_noisy", wraps=_start_noisy) as handover,
    ):
        f = problem.objective(seed)
        lamcts.optimize(f, problem.space, budget=budget, seed=seed, progress=False)
    return suspicion.called, handover.called


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    runs = product(range(15, 25), BUDGETS, range(100, 100 + parser.parse_args().seeds))
    found = {(n, d, seed): alarms(f"bbob{n}-{d}", BUDGETS[d], seed) for n, d, seed in runs}
    for place, title in enumerate(["suspicions", "handovers"]):
        raised = [run for run, both in found.items() if both[place]]
        print(f"{len(raised)} {title} in {len(found)} runs", *raised)
