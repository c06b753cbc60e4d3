"""The journal's format: a header, then one record for each event, all as lines of JSON."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from lamcts.checks import check_count, check_flag
from lamcts.space import Space
from lamcts.study.outcome import Outcome

FORMAT = "lamcts journal"
VERSION = 1


@dataclass(frozen=True)
class Header:
    """What the trials mean. `maximize` has a flag for each objective."""

    space: dict[str, Any]
    maximize: tuple[bool, ...]
    seed: int
    noisy: bool = False

    def dump(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, **vars(self)}

    @classmethod
    def load(cls, data: dict[str, Any]) -> Self:
        header = cls(dict(data["space"]), tuple(data["maximize"]), data["seed"], data["noisy"])
        check_count("seed", header.seed, least=0)
        check_count("objectives", len(header.maximize))
        check_flag("noisy", header.noisy)
        for flag in header.maximize:
            check_flag("maximize", flag)
        return header

    def differences(self, wanted: "Header") -> Iterator[str]:
        """Why these trials would mean something else under the `wanted` header."""
        for name in ("space", "maximize"):
            both = json.loads(json.dumps([getattr(self, name), getattr(wanted, name)]))
            yield from _differences(name, *both)


def _differences(path: str, stored: Any, wanted: Any) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in stored | wanted:
            yield from _differences(f"{path}.{key}", stored.get(key, ...), wanted.get(key, ...))
    elif isinstance(stored, list) and isinstance(wanted, list) and len(stored) == len(wanted):
        for i, pair in enumerate(zip(stored, wanted, strict=True)):
            yield from _differences(f"{path}[{i}]" if len(stored) > 1 else path, *pair)
    elif stored != wanted:
        yield f"{path} is {_sketch(stored)} there and {_sketch(wanted)} here"


def _sketch(data: Any) -> str:
    if data is ...:
        return "absent"
    text = f"{json.dumps(data):.80}"
    return f"{len(data)} long, {text}," if isinstance(data, list) else text


@dataclass(frozen=True)
class Terms:
    """What a later run may change: whether values scatter, and how many constraints are known."""

    noisy: bool = False
    constraints: int = 0

    @classmethod
    def load(cls, data: dict[str, Any]) -> Self:
        check_flag("noisy", data["noisy"])
        check_count("constraints", data["constraints"], least=0)
        return cls(data["noisy"], data["constraints"])


class Event(StrEnum):
    ASK = "ask"
    TELL = "tell"
    ADD = "add"
    BUDGET = "budget"
    TERMS = "terms"
    RESTART = "restart"  # a fresh strategy was told all that went before


@dataclass(frozen=True, slots=True)
class Record:
    """One event. A tell has an `x` only if another point was run than the one asked for."""

    event: Event
    trial: int = -1
    x: Any = None
    outcome: Outcome | None = None
    budget: int = 0
    terms: Terms | None = None

    @property
    def opens_trial(self) -> bool:
        return self.event in (Event.ASK, Event.ADD)

    def dump(self, space: Space) -> dict[str, Any]:
        data: dict[str, Any] = {"event": self.event}
        if self.budget:
            data["budget"] = self.budget
        if self.terms:
            data |= vars(self.terms)
        if self.trial >= 0:
            data["trial"] = self.trial
        if self.outcome is not None:
            data |= {key: v for key, v in vars(self.outcome).items() if v not in (None, ())}
        if self.x is not None:
            data["x"] = space.dump(self.x)
        return data

    @classmethod
    def load(cls, data: dict[str, Any], space: Space, objectives: int) -> Self:
        event = Event(data["event"])
        if event is Event.RESTART:
            return cls(event)
        if event is Event.BUDGET:
            check_count("budget", data["budget"])
            return cls(event, budget=data["budget"])
        if event is Event.TERMS:
            return cls(event, terms=Terms.load(data))
        check_count("trial", data["trial"], least=0)
        x = None if event is Event.TELL and "x" not in data else space.load(data["x"])
        outcome = None if event is Event.ASK else _load_outcome(data, objectives)
        return cls(event, data["trial"], x, outcome)


def _load_outcome(data: dict[str, Any], objectives: int) -> Outcome:
    if "reason" in data:
        if "values" in data:
            raise ValueError("it has both values and a reason for failure")
        return Outcome(reason=str(data["reason"]))
    values = _numbers(data["values"])
    if len(values) != objectives:
        raise ValueError(f"it has {len(values)} values and should have {objectives}")
    errors = _numbers(data.get("standard_errors", []))
    if len(errors) not in (0, objectives):
        raise ValueError(f"it has {len(errors)} standard errors and should have {objectives}")
    return Outcome(
        values,
        constraints=_numbers(data.get("constraints", [])),
        standard_errors=errors,
        breach=str(data["breach"]) if "breach" in data else None,
    )


def _numbers(data: Any) -> tuple[float, ...]:
    if not isinstance(data, list) or not all(
        type(entry) in (int, float) and math.isfinite(entry) for entry in data
    ):
        raise ValueError(f"{data!r:.80} is not a list of finite numbers")
    return tuple(map(float, data))
