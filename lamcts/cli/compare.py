"""`lamcts compare`."""

import json
import re
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from lamcts.checks import check_count
from lamcts.cli.console import JsonSwitch, plain_errors

_PROBLEMS = """Names such as ackley-20, levy-10in100, rastrigin-10-rotated, bbob15-5, swimmer or
nasbench201, or your own as module:function. By default ackley-10 and rastrigin-10."""
_METHODS = """Repeat it, or separate by commas: built-in names, outside optimizers such as cobyqa,
optuna-tpe, optuna-gp, ngopt, pycma, pycma-lq and bads, or your own as module:function.
By default lamcts, bo, cmaes, evolution and genetic."""
_BOUNDS = "For your own function: LOW:HIGH for each input, separated by commas, or module:name."


def compare(
    problems: Annotated[list[str] | None, Argument(help=" ".join(_PROBLEMS.split()))] = None,
    methods: Annotated[
        list[str] | None, Option("--method", "--methods", "-m", help=" ".join(_METHODS.split()))
    ] = None,
    bounds: Annotated[str | None, Option(help=_BOUNDS)] = None,
    dim: Annotated[int | None, Option(help="Repeat one LOW:HIGH this many times.")] = None,
    maximize: Annotated[bool, Option("--maximize", help="Maximise your own function.")] = False,
    budget: Annotated[int | None, Option(help="Evaluations in each run: by default 150.")] = None,
    seeds: Annotated[int, Option(help="Runs of each method on each problem.")] = 5,
    first_seed: Annotated[int, Option(help="The seed of the first of them.")] = 0,
    target: Annotated[float | None, Option(help="Count the evaluations to this value.")] = None,
    data: Annotated[Path | None, Option(help="The file of a NAS-Bench table.")] = None,
    folder: Annotated[Path, Option(help="Where to write.")] = Path("lamcts-comparison"),
    resume: Annotated[bool, Option(help="Reuse finished runs that have not changed.")] = True,
    jobs: Annotated[int | None, Option(help="Processes: by default one for each core.")] = None,
    as_json: JsonSwitch = False,
) -> None:
    """Compare optimizers on equal terms: print a table, and write a plot and the raw curves."""
    from lamcts.comparison import harness

    # With --json, neither the table nor what a user's function prints may reach the output.
    with plain_errors(), redirect_stdout(sys.stderr) if as_json else nullcontext():
        check_count("--seeds", seeds)
        try:
            comparison = harness.compare(
                _split(problems) or harness.PROBLEMS,
                _split(methods) or harness.METHODS,
                bounds=_read_bounds(bounds, dim),
                maximize=maximize,
                budget=budget,
                seeds=range(first_seed, first_seed + seeds),
                target=target,
                data=data,
                folder=folder,
                resume=resume,
                jobs=jobs,
            )
        except KeyboardInterrupt:
            typer.echo("Interrupted. The same command carries on from the finished runs.", err=True)
            raise typer.Exit(130) from None
    if as_json:
        typer.echo(json.dumps(comparison.to_dict() | {"folder": str(folder)}))
    raise typer.Exit(1 if comparison.crashes else 0)


def _split(entries: list[str] | None) -> list[str]:
    return [name.strip() for entry in entries or () for name in entry.split(",") if name.strip()]


def _read_bounds(text: str | None, dim: int | None) -> Any:
    from lamcts.comparison.entries import load
    from lamcts.space.base import MAX_DIMENSION

    is_reference = text is not None and re.fullmatch(r".+:[^\W\d][\w.]*", text)
    if dim is not None and (text is None or is_reference or "," in text):
        raise ValueError("--dim repeats one --bounds LOW:HIGH; a built-in is named as in ackley-20")
    if text is None or is_reference:
        return text and load(text)
    try:
        pairs = [(float(a), float(b)) for a, b in (pair.split(":") for pair in text.split(","))]
    except ValueError:
        raise ValueError(f"--bounds {text} is not LOW:HIGH pairs: write, say, -5:5,0:1") from None
    if dim is not None:
        check_count("--dim", dim, most=MAX_DIMENSION)
    return pairs * (dim or 1)
