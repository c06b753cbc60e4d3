"""The study file: the arguments of `optimize` as TOML."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lamcts.checks import check_count
from lamcts.project.constraints import read_constraint
from lamcts.project.keys import NUMBER, Keys, check_keys
from lamcts.project.program import read_program
from lamcts.remote.layout import Layout
from lamcts.remote.program import ProgramError
from lamcts.runner import WorkerError
from lamcts.runner.loop import run
from lamcts.runner.optimize import choose_evaluator
from lamcts.runner.stops import Stops
from lamcts.space import Space, from_description
from lamcts.study import JournalError, Result, Study, Trial
from lamcts.study.contents import Contents

_KEYS: Keys = {
    "parameters": (dict, "{ angle = { low = 0, high = 45 } }"),
    "bounds": (list, "[[0, 1], [-5, 5]]"),
    "program": (dict, '{ command = ["./simulate", "{angle}"] }'),
    "journal": (str, '"study.jsonl"'),
    "budget": (int, "100"),
    "seed": (int, "0"),
    "method": (str, '"lamcts"'),
    "maximize": ((bool, list), "true, or [true, false] for two objectives"),
    "noisy": (bool, "true"),
    "constraints": (list, "[{ weights = { sand = 1, clay = 1 }, at_most = 1 }]"),
    "measured_constraints": (int, "2"),
    "x0": ((dict, list), "{ angle = 10 }"),
    "target": (NUMBER, "0.5"),
    "time_limit": (NUMBER, "3600, in seconds"),
    "workers": (int, "4"),
    "timeout": (NUMBER, "600, in seconds"),
}
_FOR_STUDY = ("budget", "seed", "method", "maximize", "x0", "noisy", "constraints")
_MAX_MEASURED = 1000


@dataclass(frozen=True)
class Project:
    path: Path
    space: Space
    journal: Path
    settings: Mapping[str, Any]
    layout: Layout

    def open(self, **options: Any) -> Study:
        chosen = {key: self.settings[key] for key in _FOR_STUDY if key in self.settings}
        with _naming_file(self.path):
            return Study(self.space, journal=self.journal, **chosen | options)

    def run(self) -> Result:
        get = self.settings.get
        with _naming_file(self.path):
            if "program" not in self.settings:
                raise ValueError(
                    "there is no [program] table: add one with a command, "
                    "or use `lamcts ask` and `lamcts tell`"
                )
            here, folder = self.path.resolve().parent, Path(f"{self.journal.stem}-runs")
            program = read_program(self.settings["program"], self.space, self.layout, here, folder)
            stops = Stops(get("target"), get("time_limit"))
            evaluator = choose_evaluator(program, get("workers", 1), None, get("timeout"))
        with self.open() as study:
            try:
                return run(study, evaluator, stops, None, self._job)
            except ProgramError as error:
                raise ProgramError(
                    f"The first evaluations all failed, and their logs are in {program.folder}. "
                    f"The first one: {error}\nThey stay in {self.journal} as failures: if that "
                    "holds nothing else, delete it once the cause is fixed."
                ) from None
            except WorkerError as error:
                raise OSError(error) from None

    def _job(self, trial: Trial) -> tuple[int, dict[str, str | None]]:
        x = trial.x
        inactive = set(self.space.variables) - set(x) if isinstance(x, dict) else set()
        return trial.number, self.space.to_texts(x) | dict.fromkeys(inactive)


def load_project(path: Path) -> Project:
    """From a TOML file, or from a journal, which gives the space, direction and budget."""
    if not _is_toml(path):
        return _from_journal(path)
    with _naming_file(path):
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        _check_placement(settings)
        check_keys(settings, _KEYS)
        declared = {key: settings[key] for key in ("parameters", "bounds") if key in settings}
        if len(declared) != 1:
            raise ValueError(
                "it needs a [parameters] table, with lines such as "
                "angle = { low = 0, high = 45 }, or else bounds, but not both"
            )
        space = from_description(declared)
        settings["constraints"] = [
            read_constraint(t, space) for t in settings.get("constraints", [])
        ]
        measured, flags = settings.get("measured_constraints", 0), settings.get("maximize", False)
        check_count("measured_constraints", measured, least=0, most=_MAX_MEASURED)
    objectives = len(flags) if isinstance(flags, list) else 1
    layout = Layout(objectives, measured, settings.get("noisy", False))
    journal = path.parent / Path(settings.get("journal", f"{path.stem}.jsonl")).expanduser()
    return Project(path, space, journal, settings, layout)


def journal_of(path: Path) -> Path:
    journal = load_project(path).journal if _is_toml(path) else path
    if not journal.exists():
        raise ValueError(f"there is no journal {journal}: `lamcts run` or `lamcts ask` starts one")
    return journal


def _is_toml(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def _from_journal(path: Path) -> Project:
    contents = Contents(path)
    if (header := contents.header) is None:
        raise JournalError(f"{path} is empty: name the study's TOML file instead")
    with _naming_file(path):
        space = from_description(header.space)
    if (terms := contents.terms()).constraints:
        raise JournalError(f"{path} does not hold its constraints: name the study's TOML file")
    settings = {"budget": contents.budget(), "maximize": header.maximize, "noisy": terms.noisy}
    counts = (len(r.outcome.constraints) for r in contents.records(space) if r.outcome)
    layout = Layout(len(header.maximize), max(counts, default=0), terms.noisy)
    return Project(path, space, path, settings, layout)


def _check_placement(settings: Mapping[str, Any]) -> None:
    """In TOML, a line at the end of the file belongs to the last table."""
    for name in ("parameters", "program"):
        table = settings.get(name)
        for key, value in table.items() if isinstance(table, dict) else ():
            flags = isinstance(value, list) and all(isinstance(entry, bool) for entry in value)
            if key in _KEYS and (name == "program" or flags or not isinstance(value, dict | list)):
                raise ValueError(f"{key} is inside [{name}]: move it above the first table")


@contextmanager
def _naming_file(path: Path) -> Iterator[None]:
    try:
        yield
    except JournalError:
        raise
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None
