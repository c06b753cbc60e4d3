"""The `[program]` table."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lamcts.project.keys import Keys, check_keys
from lamcts.remote.layout import Layout
from lamcts.remote.program import PLACEHOLDER, STDOUT, Program
from lamcts.space import Space

_KEYS: Keys = {
    "command": (list, '["./simulate", "--angle", "{angle}"], with one string for each argument'),
    "inputs": (dict, '{ "model.inp" = "model.template" }'),
    "output": (str, '"result.txt"'),
    "pattern": ((str, list), r"'drag = (\S+)'"),
    "folder": (str, '"runs"'),
}


def read_program(
    table: Mapping[str, Any], space: Space, layout: Layout, here: Path, folder: Path
) -> Program:
    check_keys(table, _KEYS, "program.")
    inputs = {
        _inner("inputs", name): _template(name, source, here)
        for name, source in table.get("inputs", {}).items()
    }
    output = _inner("output", table.get("output", STDOUT))
    command = _command(table.get("command"), here, own_files={output, *inputs})
    used = {name for text in [*command, *inputs.values()] for name in PLACEHOLDER.findall(text)}
    for name in space.names:
        if name not in used:
            raise ValueError(
                f"the program never gets the parameter {name}: "
                f"write {{{name}}} in program.command or in a template of program.inputs"
            )
    given = table.get("pattern", [])
    patterns = [_pattern(str(text)) for text in ([given] if isinstance(given, str) else given)]
    if patterns and not layout.fits(len(patterns)):
        raise ValueError(
            f"program.pattern finds {len(patterns)} numbers: "
            f"list a pattern for each of {', '.join(layout.required)}"
        )
    runs = here / table.get("folder", folder)
    return Program(command, inputs, output, patterns, layout, runs, here)


def _command(words: list[Any] | None, here: Path, own_files: set[str]) -> list[str]:
    if not words or not all(isinstance(word, str) for word in words):
        raise ValueError(f"program.command needs strings: write command = {_KEYS['command'][1]}")
    command = list(words)
    # The program runs in another folder. Later arguments may be files that it writes there.
    for i, word in enumerate(words[:2]):
        if word not in own_files and os.path.isfile(here / word):
            command[i] = str(here / word)
    program = command[0].replace("{here}", str(here))
    if not PLACEHOLDER.search(program):
        if (found := shutil.which(program)) is None:
            raise ValueError(
                f"program.command starts with {words[0]!r}, which cannot be run: name a program "
                "on the PATH or an executable file, and give each argument a string of its own"
            )
        command[0] = os.path.abspath(found)
    return command


def _inner(key: str, name: str) -> str:
    """A file shared by evaluations would give one of them another's numbers."""
    if Path(name).is_absolute() or ".." in Path(name).parts or not Path(name).name:
        raise ValueError(
            f"program.{key} names {name!r}, outside the evaluation's folder: give a plain name"
        )
    return name


def _template(name: str, source: Any, here: Path) -> str:
    if not isinstance(source, str) or not (here / source).is_file():
        raise ValueError(
            f"program.inputs makes {name!r} from {source!r}, which is not a file in {here}: "
            f"write it as inputs = {_KEYS['inputs'][1]}"
        )
    return (here / source).read_bytes().decode("utf-8", "surrogateescape")


def _pattern(text: str) -> re.Pattern[str]:
    fix = f"put one pair of brackets around the value, as in {_KEYS['pattern'][1]}"
    try:
        pattern = re.compile(text)
    except re.error as error:
        raise ValueError(f"program.pattern is no regular expression ({error}): {fix}") from None
    if pattern.groups != 1:
        raise ValueError(f"program.pattern has {pattern.groups} groups: {fix}")
    return pattern
