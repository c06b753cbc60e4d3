"""Kills runs with SIGKILL at random moments, resumes them, and counts what was lost.

python benchmarks/kills.py [--kills 200]

It forks, so it needs Linux.
"""

import argparse
import json
import multiprocessing
import os
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import lamcts
from lamcts.study import read_journal

BOUNDS = [(0, 1)] * 3
BUDGET = 40


def bowl(x: np.ndarray) -> float:
    return float(np.sum((x - 0.3) ** 2))


def note(path: Path, x: np.ndarray) -> None:
    with path.open("a") as file:
        file.write(json.dumps(x.tolist()) + "\n")


def noted(path: Path) -> Counter[str]:
    return Counter(path.read_text().splitlines() if path.exists() else [])


def search(folder: Path, seed: int, workers: int | None) -> None:
    def f(x: np.ndarray) -> float:
        note(folder / "called", x)
        time.sleep(0.02 if workers is None else 0.1)
        note(folder / "returned", x)
        return bowl(x)

    lamcts.optimize(
        f,
        BOUNDS,
        budget=BUDGET,
        seed=seed,
        workers=workers,
        journal=folder / "run.jsonl",
        callback=lambda trial: note(folder / "reported", trial.x),
        progress=False,
    )


def saved(journal: Path) -> tuple[set[str], set[str]]:
    """The finished and the pending points."""
    if not journal.exists() or b"\n" not in journal.read_bytes():
        return set(), set()
    study = read_journal(journal)
    finished, pending = study.result().trials, study.pending
    return {json.dumps(t.x.tolist()) for t in finished}, {json.dumps(t.x.tolist()) for t in pending}


def killed_until_done(folder: Path, seed: int, workers: int | None, kills: int) -> Counter[str]:
    moments, counts, in_flight = random.Random(seed), Counter(runs=1), Counter()
    while True:
        # Forked, so that the kills fall in the run and not in Python's imports.
        run = multiprocessing.get_context("fork").Process(
            target=search, args=(folder, seed, workers)
        )
        calls, earlier = noted(folder / "called").total(), noted(folder / "returned")
        run.start()
        if moments.random() < 0.9:  # the other kills fall while the run is starting and replaying
            while run.is_alive() and noted(folder / "called").total() == calls:
                time.sleep(0.005)
        longest = 0.15 if workers is None else 0.6
        run.join(moments.uniform(0, longest) if counts["kills"] < kills else None)
        returned = noted(folder / "returned") - earlier
        run.kill()
        run.join()
        if run.exitcode == 0:
            break
        if run.exitcode != -9:
            raise RuntimeError(f"the run in {folder} crashed")
        if workers:
            time.sleep(0.2)  # or an orphaned worker's call would count in the next round
        finished, pending = saved(folder / "run.jsonl")
        counts["kills"] += 1
        counts["lost"] += len(set(noted(folder / "reported")) - finished)
        counts["killed while saving"] += len(set(returned) & pending)
        in_flight.update(pending)

    called = noted(folder / "called")
    repeats = called - Counter(set(called))
    counts["in-flight repeats"] = (repeats & in_flight).total()
    counts["other repeats"] = (repeats - in_flight).total()
    result = read_journal(folder / "run.jsonl").result()
    counts["wrong histories"] = result.nfev != BUDGET or len(called) != BUDGET
    if workers is None:
        whole = lamcts.optimize(bowl, BOUNDS, budget=BUDGET, seed=seed, progress=False)
        same = [t.x.tolist() for t in whole.trials] == [t.x.tolist() for t in result.trials]
        counts["wrong histories"] |= not same
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="a fifth of them with 2 workers")
    kills = parser.parse_args().kills
    lamcts.optimize(bowl, BOUNDS, budget=BUDGET, progress=False)  # imports all that a run needs
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"  # it reports each kill
    faults = 0
    for workers, share in ((None, kills - kills // 5), (2, kills // 5)):
        total: Counter[str] = Counter()
        while total["kills"] < share:
            with tempfile.TemporaryDirectory() as folder:
                left = share - total["kills"]
                total.update(killed_until_done(Path(folder), total["runs"], workers, left))
        print(f"workers={workers}:", ", ".join(f"{name} {n:d}" for name, n in total.items()))
        faults += total["lost"] + total["other repeats"] + total["wrong histories"]
    raise SystemExit(faults > 0)


if __name__ == "__main__":
    main()
