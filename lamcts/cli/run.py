"""`lamcts run`."""

from pathlib import Path
from typing import Annotated

import typer

from lamcts.cli.console import JsonSwitch, plain_errors
from lamcts.cli.studies import show, summary


def run(
    study: Annotated[Path, typer.Argument(help="A TOML file with parameters and a program.")],
    as_json: JsonSwitch = False,
) -> None:
    """Optimize an external program. Run it again to go on where it stopped."""
    from lamcts.project import load_project
    from lamcts.runner.loop import INTERRUPTED

    with plain_errors():
        project = load_project(study)
        result = project.run()
    data = summary(result) | {"journal": str(project.journal)}
    show(as_json, data, result, f"journal: {project.journal}")
    raise typer.Exit(130 if result.message.startswith(INTERRUPTED) else int(not result.success))
