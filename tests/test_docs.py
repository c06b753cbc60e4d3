"""The manual's examples run, and its links lead somewhere.

A block fenced as `python` is run. One that needs a cluster or a data file is fenced as `py`.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot
from typer.testing import CliRunner

from lamcts.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "baselines/README.md", *sorted(ROOT.glob("docs/*.md"))]
OF_EXTRAS = {"torch", "botorch", "gpytorch", "optuna", "dask", "distributed", "pandas"}
OF_EXTRAS |= {"cocoex", "gymnasium", "mujoco", "imageio"}


def blocks(page, language):
    """Each starts with blank lines, so that a traceback gives the line of the page."""
    text = page.read_text(encoding="utf-8")
    found = re.finditer(rf"```{language}\n(.*?)```", text, re.DOTALL)
    return ["\n" * text.count("\n", 0, match.start(1)) + match[1] for match in found]


def title(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=title)
def test_the_examples_run(page, empty_folder):
    names, absent = {"__name__": "__main__"}, []
    for block in blocks(page, "python"):
        try:
            exec(compile(block, page, "exec"), names)
        except ImportError as error:
            absent.append(getattr(error.__cause__ or error, "name", None))
            if absent[-1] not in OF_EXTRAS:
                raise
    if absent:
        pytest.skip(f"{len(absent)} of its examples need {absent[0]}")


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
def test_the_commands_on_a_study_file_run(empty_folder):
    page = ROOT / "docs/command-line.md"
    Path("study.toml").write_text(blocks(page, "toml")[0])
    Path("simulate").write_text('#!/bin/sh\necho "$1"\n')
    Path("simulate").chmod(0o755)
    for line in filter(None, "".join(blocks(page, "sh")).splitlines()):
        done = CliRunner().invoke(app, shlex.split(line, comments=True)[1:])
        assert done.exit_code == 0, done.output
    assert len(Path("trials.csv").read_text().splitlines()) == 1 + 60 + 4


@pytest.mark.parametrize("page", PAGES, ids=title)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for target, anchor in links:
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_first_command_finds_the_optimum():
    script = [sys.executable, ROOT / "examples/ackley.py"]
    shown = subprocess.run(script, capture_output=True, text=True, check=True)
    assert float(re.search(r"fun: (\S+)", shown.stdout)[1]) < 1
    assert "400/400" in shown.stderr
