"""What all commands share: the `--json` switch, and errors without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

JsonSwitch = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show a mistake in the user's input as its message alone, and exit with status 1."""
    try:
        yield
    except (ValueError, TypeError, OSError, ImportError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
