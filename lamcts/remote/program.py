"""An external program as an objective."""

import itertools
import os
import re
import signal
import subprocess
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lamcts.remote.layout import Layout
from lamcts.remote.worker import WORKER_VARIABLE

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
STDOUT, STDERR = "stdout.log", "stderr.log"


class ProgramError(ValueError):
    """The program gave no value."""


@dataclass(frozen=True)
class Program:
    """Runs `command` in a folder of its own under `folder`.

    Attributes:
        inputs: The text of a template for each file to write there first.
        output: The file, in that folder, that holds the value.
        patterns: Each finds a number in its last matching line. Without any, the last line
            holds the numbers.
        here: The folder that `{here}` stands for.
    """

    command: list[str]
    inputs: dict[str, str]
    output: str
    patterns: list[re.Pattern[str]]
    layout: Layout
    folder: Path
    here: Path

    def __call__(self, job: tuple[int, Mapping[str, str | None]]) -> dict[str, Any]:
        """For a trial's number and its parameters as text, which is None for an inactive one."""
        trial, parameters = job
        worker = os.environ.get(WORKER_VARIABLE, "0")
        texts = {"here": str(self.here), "trial": str(trial), "worker": worker, **parameters}
        folder = self._fresh_folder(trial)
        for name, template in self.inputs.items():
            lines = (_filled(line, texts) or "" for line in template.splitlines(keepends=True))
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text("".join(lines), "utf-8", "surrogateescape", newline="")
        with (folder / STDOUT).open("wb") as out, (folder / STDERR).open("wb") as err:
            arguments = self._arguments(texts)
            ended = subprocess.run(
                arguments, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=err
            )
        if status := ended.returncode:
            how = f"exit status {status}" if status > 0 else f"killed ({signal.strsignal(-status)})"
            complaint = _last(_lines(folder / STDERR)) or "nothing on standard error"
            raise ProgramError(f"{how}: {complaint:.300}")
        return self.layout.returned([*map(self._number, self._texts(folder / self.output))])

    def _fresh_folder(self, trial: int) -> Path:
        """A trial that was cut off must not find its earlier output, nor destroy it."""
        names = (f"{trial:05}" + (f"-{n}" if n > 1 else "") for n in itertools.count(1))
        folder = next(path for name in names if not (path := self.folder / name).exists())
        folder.mkdir(parents=True)
        return folder

    def _arguments(self, texts: Mapping[str, str | None]) -> list[str]:
        arguments: list[str] = []
        for before, word in itertools.pairwise(["", *self.command]):
            if (filled := _filled(word, texts)) is not None:
                arguments.append(filled)
            elif PLACEHOLDER.fullmatch(word) and re.fullmatch(r"--?\w[\w.-]*", before):
                arguments.pop()  # the option goes with its value
        return arguments

    def _texts(self, output: Path) -> list[str]:
        if not output.is_file():
            raise ProgramError(f"the program wrote no {self.output}: check program.output")
        if self.patterns:
            return [self._match(pattern, output) for pattern in self.patterns]
        line, layout = _last(_lines(output)) or "", self.layout
        if layout.fits(len(texts := line.split())):
            return texts
        if len(layout.required) == 1:
            return [line]  # which is no number, and is reported as such
        raise ProgramError(
            f"{self.output} gives {line!r:.80}: end it with a line that holds "
            f"{', '.join(layout.required)} with spaces between them, or set program.pattern"
        )

    def _match(self, pattern: re.Pattern[str], output: Path) -> str:
        matches = (match for line in _lines(output) for match in pattern.finditer(line))
        if (text := _last(match[1] or "" for match in matches)) is None:
            raise ProgramError(
                f"no line of {self.output} matches program.pattern {pattern.pattern}"
            )
        return text

    def _number(self, text: str) -> float:
        try:
            # Fortran writes its exponents with a D.
            return float(re.sub(r"(?<=[\d.])[dD](?=[+-]?\d)", "e", text))
        except ValueError:
            raise ProgramError(
                f"{self.output} gives {text!r:.80}, which is not a number: "
                "end it with a line that holds only the value, or set program.pattern"
            ) from None


def _filled(template: str, texts: Mapping[str, str | None]) -> str | None:
    """None if it names only inactive parameters. Braces around anything else are kept."""
    named = [texts[name] for name in PLACEHOLDER.findall(template) if name in texts]
    if named and all(text is None for text in named):
        return None
    return PLACEHOLDER.sub(lambda match: texts.get(match[1], match[0]) or "", template)


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        yield from filter(None, map(str.strip, file))


def _last(texts: Iterator[str]) -> str | None:
    return next(iter(deque(texts, maxlen=1)), None)
