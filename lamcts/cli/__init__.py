"""The command line. Each module adds its commands to `app`, and imports what is slow late."""

from importlib import import_module
from pkgutil import iter_modules

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """Black-box optimization for expensive functions."""


for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
