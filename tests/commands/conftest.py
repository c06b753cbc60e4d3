import json

import pytest
from typer.testing import CliRunner

from lamcts.cli import app


class Commands:
    def text(self, *arguments, status=0):
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout if status == 0 else done.output

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def error(self, *arguments):
        return self.text(*arguments, status=1)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs commands in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Commands()
