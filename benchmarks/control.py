"""Linear policies for MuJoCo's tasks, all from the zero policy, scored on fresh episodes.

    python benchmarks/control.py swimmer hopper cheetah --picture docs/images/control.png

It needs the `control` extra. Runs are kept in a cache; `--again` repeats those of the default.
"""

import argparse
import itertools
import math
from pathlib import Path

import joblib
import numpy as np
import pooch

import lamcts
from lamcts.problems import control

ALL = ("lamcts", "lamcts-paper", "turbo", "cmaes")
TASKS = {  # the budget, the number of seeds and the methods
    "swimmer": (1000, 3, ALL),
    "hopper": (1000, 3, ALL),
    "cheetah": (4000, 1, ("lamcts", "cmaes")),
    "walker": (600, 1, ("lamcts",)),
    "ant": (600, 1, ("lamcts",)),
    "humanoid": (1500, 1, ("lamcts",)),
}
FIRST_SEED = 200
FRESH_SEED, FRESH_EPISODES = 10_000, 8
CHECKS = 10
CACHE = pooch.os_cache("lamcts") / "control"


def run(task: str, method: str, seed: int, again: bool) -> dict[str, np.ndarray]:
    """The best policy's rewards `(CHECKS + 1,)` through the run, and the last one's weights."""
    path = CACHE / f"{task}@{method}@{seed}.npz"
    if not path.exists() or (again and method == "lamcts"):
        problem, budget = control(task), TASKS[task][0]
        trials = lamcts.optimize(
            problem.objective(seed),
            problem.space,
            budget=budget,
            seed=seed,
            method=method,
            maximize=True,
            progress=False,
        ).trials
        values = [trial.value or -math.inf for trial in trials]
        ends = np.linspace(1, budget, CHECKS + 1).astype(int)
        bests = [trials[np.argmax(values[:end])] for end in ends]
        score = control(task, episodes=FRESH_EPISODES).objective(FRESH_SEED)
        fresh = {trial: score(trial.x) for trial in set(bests)}
        CACHE.mkdir(parents=True, exist_ok=True)
        seen = [trial.value for trial in bests]
        np.savez(path, seen=seen, fresh=[fresh[trial] for trial in bests], x=bests[-1].x)
    return dict(np.load(path))


def draw(curves: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((3.6 * len(curves), 3), layout="constrained")
    for ax, (task, methods) in zip(
        figure.subplots(1, len(curves), squeeze=False)[0], curves.items(), strict=True
    ):
        evaluations = np.linspace(0, TASKS[task][0], CHECKS + 1)
        for method, fresh in methods.items():
            colour = f"C{ALL.index(method)}"
            ax.plot(evaluations, fresh.mean(axis=0), color=colour, label=method)
            ax.fill_between(evaluations, fresh.min(0), fresh.max(0), color=colour, alpha=0.12, lw=0)
        ax.set(title=task, xlabel="Evaluations")
    figure.axes[0].set_ylabel("Reward on fresh episodes")
    figure.axes[0].legend(frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", choices=TASKS)
    parser.add_argument("--methods", nargs="+", choices=ALL, default=ALL)
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--picture", type=Path)
    parser.add_argument("--replay", type=Path, help="film the first task's first policy")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    keys = [
        (task, method, FIRST_SEED + i)
        for task in options.tasks
        for method, i in itertools.product(TASKS[task][2], range(TASKS[task][1]))
        if method in options.methods
    ]
    runs = joblib.Parallel(options.jobs)(joblib.delayed(run)(*key, options.again) for key in keys)
    curves: dict[str, dict[str, np.ndarray]] = {}
    print("The mean reward, and each seed's. Fresh: at the start, halfway, at the end. Best seen.")
    for (task, method), group in itertools.groupby(
        zip(keys, runs, strict=True), lambda pair: pair[0][:2]
    ):
        fresh, seen = np.swapaxes([(one["fresh"], one["seen"]) for _, one in group], 0, 1)
        curves.setdefault(task, {})[method] = fresh
        columns = fresh[:, 0], fresh[:, CHECKS // 2], fresh[:, -1], seen[:, -1]
        cells = (
            f"{rewards.mean():.0f} {rewards.round().astype(int).tolist()}" for rewards in columns
        )
        print(f"{task:9}{method:13}", *(f"{cell:25}" for cell in cells))
    if options.picture:
        draw(curves, options.picture)
    if options.replay:
        control(keys[0][0], steps=300).objective(FRESH_SEED).replay(
            runs[0]["x"], options.replay, 200
        )


if __name__ == "__main__":
    main()
