"""`lamcts nas`: search a table of trained cells."""

import json
import math
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from lamcts.cli.console import JsonSwitch, plain_errors

if TYPE_CHECKING:
    from lamcts.nas import Benchmark
    from lamcts.study import Result

TABLES = {
    "nasbench101": "Search NAS-Bench-101, which is downloaded unless --data is given.",
    "nasbench201": "The same as nasbench201-cifar10.",
    "nasbench201-cifar10": "Search NAS-Bench-201 on CIFAR-10.",
    "nasbench201-cifar100": "Search NAS-Bench-201 on CIFAR-100.",
    "nasbench201-imagenet16": "Search NAS-Bench-201 on ImageNet16-120.",
}
_DATA = "The table: a TFRecord, .npz or AlphaX JSON file for 101, a CSV file for 201."
_METHOD = "lamcts, local, lanas, alphax, regularized-evolution or random."


def search(
    context: typer.Context,
    data: Annotated[Path | None, Option(help=_DATA)] = None,
    budget: Annotated[int, Option(min=1, help="The number of unique queries.")] = 500,
    seed: Annotated[int, Option(min=0, help="Chooses the search and the validation runs.")] = 0,
    method: Annotated[str, Option(help=_METHOD)] = "lamcts",
    plot: Annotated[Path | None, Option(help="Draw the cell and the curve to this file.")] = None,
    as_json: JsonSwitch = False,
) -> None:
    from lamcts.methods import as_method
    from lamcts.nas import NasBench101, load_benchmark
    from lamcts.runner import optimize

    with plain_errors():
        as_method(method, NasBench101())  # a misspelt name should not wait for a download
        benchmark = load_benchmark(str(context.info_name), data)
        result = optimize(
            benchmark.objective(seed),
            benchmark.space,
            budget=budget,
            seed=seed,
            method=method,
            maximize=True,
            progress=False if as_json else None,
        )
        if not result.success:
            raise ValueError(result.message)
        facts = _facts(benchmark, result, method)
        typer.echo(json.dumps(facts) if as_json else _readable(facts, result))
        if plot is not None:
            from lamcts.nas import draw_search

            draw_search(result.x, facts["curve"], benchmark.searched_on).savefig(plot)


def _facts(benchmark: "Benchmark", result: "Result", method: str) -> dict[str, Any]:
    parameters = benchmark.parameters(result.x)
    values = [trial.value or 0.0 for trial in result.trials]
    return {
        "benchmark": benchmark.name,
        "cells": len(benchmark.table.numbers),
        "method": method,
        "seed": result.seed,
        "searched_on": benchmark.searched_on,
        "queries": result.nfev,
        "cell": benchmark.space.dump(result.x),
        "hash": getattr(result.x, "hash", None),
        "accuracy": result.fun,
        "test_accuracy": benchmark.test_accuracy(result.x),
        "parameters": None if math.isnan(parameters) else round(parameters),
        "message": result.message,
        "curve": list(accumulate(values, max)),
    }


def _readable(facts: dict[str, Any], result: "Result") -> str:
    found_at = facts["curve"].index(facts["accuracy"]) + 1
    lines = [
        f"{facts['benchmark']}: {facts['queries']:,} unique queries among {facts['cells']:,} cells."
        f" {facts['message']}",
        f"The best cell, found at query {found_at:,}:\n\n{result.x}\n",
    ]
    if facts["searched_on"] == "validation accuracy":
        lines.append(f"Validation accuracy: {facts['accuracy']:.3%} (one run, searched on)")
        lines.append(f"Test accuracy: {facts['test_accuracy']:.3%} (mean of all runs)")
    else:
        note = "searched on, since the table has no validation accuracy"
        lines.append(f"Mean test accuracy: {facts['accuracy']:.3%} ({note})")
    if facts["parameters"] is not None:
        lines.append(f"Parameters: {facts['parameters']:,}")
    if facts["hash"] is not None:
        lines.append(f"Hash: {facts['hash']}")
    return "\n".join(lines)
