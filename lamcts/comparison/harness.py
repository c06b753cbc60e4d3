"""`compare`: every method on every problem with every seed."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm import tqdm

from lamcts.checks import check_count, check_flag, check_number
from lamcts.comparison.entries import ProblemReader, read_methods
from lamcts.comparison.files import CURVES, PLOT, write_curves, write_plot
from lamcts.comparison.results import Comparison, Key
from lamcts.comparison.run import Run
from lamcts.comparison.store import Store
from lamcts.comparison.workers import Work, perform_all
from lamcts.problems import Problem
from lamcts.runner.progress import is_watched
from lamcts.study.study import MAX_BUDGET

PROBLEMS = ("ackley-10", "rastrigin-10")
METHODS = ("lamcts", "bo", "cmaes", "evolution", "genetic")
FOLDER = "lamcts-comparison"
MAX_SEEDS = 10_000

_LAYOUT = "{percentage:3.0f}%|{bar}| {n}/{total} runs, {remaining} left"


def compare(
    problems: Any = PROBLEMS,
    methods: Any = METHODS,
    *,
    bounds: Any = None,
    maximize: bool = False,
    budget: int | None = None,
    seeds: int | Iterable[int] = 5,
    target: float | Mapping[str, float] | None = None,
    data: str | PathLike[str] | None = None,
    folder: str | PathLike[str] | None = FOLDER,
    resume: bool = True,
    jobs: int | None = None,
    plot: bool = True,
    quiet: bool = False,
) -> Comparison:
    """Compare optimizers, print a table, and write the plot and the raw curves.

    Problems and methods are each one entry, a list of them, or a dict that gives them labels.
    Any entry may be written "module:name".

    Args:
        problems: Names such as "ackley-20", `Problem` objects, or functions.
        methods: Names, settings objects, or functions `optimizer(f, bounds, budget, seed)`.
            Speed-ups are those of the first over each other.
        bounds: The space of the problems that are plain functions.
        maximize: Look for the highest value of those.
        budget: The evaluations of each run: by default the problem's own, usually 150.
        seeds: How many, counted from 0, or which.
        target: The value to count evaluations to, or one for each problem by its name.
        data: The file of a NAS-Bench table.
        folder: Where runs are kept and results written. None writes nothing.
        resume: Reuse the folder's runs whose problem, method and budget have not changed.
        jobs: The worker processes: by default one for each core. With 1, all runs in this process.
        plot: Write the plot.
        quiet: Show neither progress nor the table.
    """
    flags = {"maximize": maximize, "resume": resume, "plot": plot, "quiet": quiet}
    for name, flag in flags.items():
        check_flag(name, flag)
    if budget is not None:
        check_count("budget", budget, most=MAX_BUDGET)
    if jobs is not None:
        check_count("jobs", jobs)
    seeds, methods = _read_seeds(seeds), read_methods(methods)
    problems = ProblemReader(bounds, maximize, budget, data).read(problems)
    targets = _read_targets(target, problems)

    keys = [Key(p, m, seed) for seed in seeds for p in problems for m in methods]
    store = None if folder is None else Store(Path(folder, "runs"), problems, methods)
    if store and not resume:
        store.discard(keys)
    runs = {key: run for key in keys if store and (run := store.load(key))}
    resumed = len(runs)
    work = {k: (problems[k.problem], methods[k.method]) for k in keys if k not in runs}
    runs |= _perform(work, jobs, store, _progress(len(keys), resumed, quiet))

    ordered = {key: runs[key] for key in sorted(keys)}
    comparison = Comparison(problems, tuple(methods), seeds, ordered, targets, resumed)
    if not quiet:
        print(comparison)
    if folder is not None:
        write_curves(comparison, Path(folder, CURVES))
        if plot:
            write_plot(comparison, Path(folder, PLOT))
        if not quiet:
            reused = f"Reused {resumed} of {len(keys)} runs. " if resumed else ""
            print(f"{reused}Wrote {f'{PLOT} and ' if plot else ''}{CURVES} in {folder}.")
    return comparison


def _perform(work: Work, jobs: int | None, store: Store | None, progress: tqdm) -> dict[Key, Run]:
    runs = {}
    with progress, closing(perform_all(work, jobs)) as finishing:
        for key, run in finishing:
            runs[key] = run
            if store and not run.error:
                store.save(key, run)
            progress.update()
    return runs


def _progress(total: int, done: int, quiet: bool) -> tqdm:
    pause = 0.1 if is_watched() else 10  # seconds between lines, so that a log stays short
    hidden = quiet or done == total
    return tqdm(
        total=total,
        initial=done,
        bar_format=_LAYOUT,
        mininterval=pause,
        smoothing=0,
        disable=hidden,
    )


def _read_seeds(seeds: Any) -> tuple[int, ...]:
    if not isinstance(seeds, Iterable):
        check_count("seeds", seeds)
        seeds = range(seeds)
    listed = list(islice(seeds, MAX_SEEDS + 1))
    for seed in listed:
        check_count("a seed", seed, least=0)
    check_count("the number of seeds", len(listed), most=MAX_SEEDS)
    if len(set(listed)) < len(listed):
        raise ValueError(f"seeds={listed!r:.80} holds a repeat: pass each seed once")
    return tuple(map(int, listed))


def _read_targets(target: Any, problems: Mapping[str, Problem]) -> dict[str, float]:
    if target is None:
        return {}
    targets = target if isinstance(target, Mapping) else dict.fromkeys(problems, target)
    for name, value in targets.items():
        check_number("target", value)
        if name not in problems:
            raise ValueError(f"target names {name!r}, but the problems are {', '.join(problems)}")
    return {name: float(value) for name, value in targets.items()}
