import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "baselines"


@pytest.mark.parametrize("script", sorted(FOLDER.glob("run_*.py")), ids=lambda path: path.stem)
def test_each_script_spends_its_budget(script, capsys):
    runpy.run_path(str(script))
    assert "The budget is spent." in capsys.readouterr().out


def test_the_example_adapter_joins_a_comparison(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(FOLDER / "own_adapter.py"), run_name="__main__")
    table = capsys.readouterr().out
    assert "speed-up of direct" in table and "crashed" not in table and "stopped" not in table
