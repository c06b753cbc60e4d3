import subprocess
import sys
from importlib.metadata import version


def test_version_and_help(cli):
    assert cli.text("--version") == f"lamcts {version('lamcts')}\n"
    assert "supernet" in cli.text("nas", "-h")


def test_importing_and_help_load_nothing_slow():
    script = """
import sys
from lamcts.cli import app
app(["--help"], standalone_mode=False)
assert not {"numpy", "scipy"} & set(sys.modules)
from lamcts import Study, optimize
assert not {"torch", "matplotlib", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)
