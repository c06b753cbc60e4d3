"""`lamcts nas supernet`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from lamcts.cli.console import JsonSwitch, plain_errors

if TYPE_CHECKING:
    from lamcts.nas.supernet import Pipeline, Plan

_DATA = "An .npz of images and labels, or a folder with a folder for each class. Default: digits."
_LINKS = "How many links to split into sub-supernets; 0 is one-shot."
_OUT = Path("supernet-run")

Count = int | None


def supernet(
    data: Annotated[Path | None, Option(help=_DATA)] = None,
    preset: Annotated[str, Option(help="small, or cifar10: the full-size recipe.")] = "small",
    space: Annotated[str, Option(help="nasnet or nasbench201.")] = "nasnet",
    supernet_epochs: Annotated[Count, Option(min=1, help="Sub-supernets scale with it.")] = None,
    links: Annotated[Count, Option(min=0, help=_LINKS)] = None,
    budget: Annotated[Count, Option(min=1, help="The number of supernet queries.")] = None,
    max_parameters: Annotated[Count, Option(min=1, help="The limit for the winner.")] = None,
    epochs: Annotated[Count, Option(min=1, help="Of the winner's training.")] = None,
    method: Annotated[str, Option(help="The search, such as lanas or random.")] = "lamcts",
    workers: Annotated[Count, Option(min=1, help="Score in this many processes.")] = None,
    image_size: Annotated[int, Option(help="Pictures in folders are scaled to this.")] = 32,
    device: Annotated[str | None, Option(help="Default: cuda if there is one, or cpu.")] = None,
    seed: Annotated[int, Option(min=0, help="For the split, the training and the search.")] = 0,
    out: Annotated[Path, Option(help="For checkpoints, journal and weights.")] = _OUT,
    as_json: JsonSwitch = False,
) -> None:
    """Train a supernet, search it, and train the winner. Run it again to go on where it stopped."""
    with plain_errors():
        from lamcts.methods import as_method
        from lamcts.nas.supernet import Pipeline, load_data
        from lamcts.runner.progress import is_watched

        plan = _plan(preset, space, links=links, queries=budget, max_parameters=max_parameters)
        plan = _with_epochs(plan, supernet_epochs, epochs)
        as_method(method, plan.space)  # a misspelt name should not wait for the training
        if data is None and preset == "cifar10":
            raise ValueError("the cifar10 preset downloads nothing: give the images with --data")
        images = load_data(data, image_size=image_size, seed=seed)
        shown = is_watched() and not as_json
        pipeline = Pipeline(images, plan, out, seed=seed, device=device, progress=shown)
        facts, architecture = _run(pipeline, method, workers)
    typer.echo(json.dumps(facts) if as_json else _readable(facts, architecture))


def _plan(preset: str, space: str, **changes: Any) -> "Plan":
    from lamcts.nas import NasBench201
    from lamcts.nas.supernet import PRESETS

    if preset not in PRESETS:
        raise ValueError(f"preset {preset!r} is unknown: choose from {', '.join(PRESETS)}")
    spaces = {"nasnet": PRESETS[preset].space, "nasbench201": NasBench201()}
    if space not in spaces:
        raise ValueError(f"space {space!r} has no supernet: choose from {', '.join(spaces)}")
    given = {name: value for name, value in changes.items() if value is not None}
    return replace(PRESETS[preset], space=spaces[space], **given)


def _with_epochs(plan: "Plan", shared: Count, final: Count) -> "Plan":
    shared = shared or plan.one_shot.epochs
    split = max(1, plan.few_shot.epochs * shared // plan.one_shot.epochs)
    return replace(
        plan,
        one_shot=replace(plan.one_shot, epochs=shared),
        few_shot=replace(plan.few_shot, epochs=split),
        final=replace(plan.final, epochs=final or plan.final.epochs),
    )


def _run(pipeline: "Pipeline", method: str, workers: Count) -> tuple[dict[str, Any], Any]:
    from lamcts.nas.supernet import count_parameters
    from lamcts.runner import optimize
    from lamcts.runner.loop import INTERRUPTED

    score = pipeline.supernet()
    journal = pipeline.journal(score, method)
    result = optimize(
        score,
        pipeline.space,
        budget=pipeline.plan.queries,
        seed=pipeline.seed,
        method=method,
        maximize=True,
        progress=pipeline.progress,
        journal=journal,
        workers=workers,
    )
    if result.message.startswith(INTERRUPTED):
        raise typer.Exit(130)
    if not result.success:
        raise ValueError(result.message)
    winner = pipeline.finish(result.x)
    facts = {
        "space": pipeline.space.describe(),
        "method": method,
        "seed": pipeline.seed,
        "device": str(pipeline.device),
        "split_links": list(score.links),
        "queries": result.nfev,
        "architecture": pipeline.space.dump(result.x),
        "supernet_accuracy": result.fun,
        "parameters": count_parameters(winner.network),
        "test_accuracy": winner.test_accuracy,
        "test_images": len(pipeline.data.test),
        "weights": str(winner.path),
        "journal": str(journal),
    }
    return facts, result.x


def _readable(facts: dict[str, Any], architecture: Any) -> str:
    kind = "few-shot" if facts["split_links"] else "one-shot"
    return (
        f"The best of {facts['queries']:,} architectures:\n\n{architecture}\n\n"
        f"Validation accuracy: {facts['supernet_accuracy']:.2%} ({kind} supernet, searched on)\n"
        f"Test accuracy: {facts['test_accuracy']:.2%} "
        f"(trained from scratch, {facts['test_images']:,} images)\n"
        f"Parameters: {facts['parameters']:,}\n"
        f"Weights: {facts['weights']}\n"
        f"Journal: {facts['journal']}"
    )
