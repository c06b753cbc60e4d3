"""The command line. Each command imports what is slow late, so that `--help` answers at once."""

from typing import Annotated

import typer

from lamcts.cli import ask, compare, nas, report, run, supernet, tell


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"lamcts {version('lamcts')}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_show_version, help="Show the version and exit.")

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def main(version: Annotated[bool, _VERSION] = False) -> None:
    """Black-box optimization for expensive functions."""


for _command in (run.run, ask.ask, tell.tell, report.report, compare.compare):
    app.command()(_command)

_nas = typer.Typer(no_args_is_help=True, help="Search for neural architectures.")
for _name, _help in nas.TABLES.items():
    _nas.command(_name, help=_help)(nas.search)
_nas.command()(supernet.supernet)
app.add_typer(_nas, name="nas")
