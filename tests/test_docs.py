"""The manual's first examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "baselines/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "docs/method.md", ROOT / "docs/reference.md"],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_first_command_finds_the_optimum():
    script = [sys.executable, ROOT / "examples/ackley.py"]
    shown = subprocess.run(script, capture_output=True, text=True, check=True)
    assert float(re.search(r"fun: (\S+)", shown.stdout)[1]) < 1
    assert "400/400" in shown.stderr
