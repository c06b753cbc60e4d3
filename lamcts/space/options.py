"""The axis of a `Choice`."""

import contextlib
import inspect
import json
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from lamcts.checks import check_flag
from lamcts.space.axis import Axis
from lamcts.space.labels import as_data, label, native
from lamcts.space.numeric import is_number, parse_number
from lamcts.space.parameters import Choice

MAX_CHOICES = 100_000


class Options(Axis):
    """A list of objects. Each has a label for people and JSON data for files, both unique."""

    def __init__(self, declared: Choice) -> None:
        check_flag("ordered", declared.ordered)
        self.ordered = bool(declared.ordered)
        # A repeat would be evaluated twice.
        self.choices = [*{_identity(each): each for each in _listed(declared.choices)}.values()]
        self.levels, self.span = len(self.choices), (0, len(self.choices) - 1)
        self.unordered = not self.ordered and self.levels > 2
        self.labels = tuple(_numbered([label(choice) for choice in self.choices]))
        self._by_label = dict(zip(self.labels, self.choices, strict=True))
        self._data = [as_data(choice) for choice in self.choices]
        self._by_data: dict[str, int] = {}
        for index, data in enumerate(self._data):
            if _json(data) in self._by_data:
                self._data[index] = f"{label(self.choices[index])} #{index + 1}"
            self._by_data[_json(self._data[index])] = index
        self._index_choices()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._index_choices()  # the objects of a copy have other ids

    def _index_choices(self) -> None:
        self._by_id = {id(choice): index for index, choice in enumerate(self.choices)}
        self._by_value = {_identity(choice): index for index, choice in enumerate(self.choices)}

    def value(self, position: float) -> Any:
        return self.choices[int(position)]

    def position(self, value: Any) -> int:
        if (index := self._by_id.get(id(value))) is not None:
            return index
        if (index := self._by_value.get(_identity(value))) is not None:
            return index
        for alike in (_twins, _same_number):
            matches = [i for i, choice in enumerate(self.choices) if alike(choice, value)]
            if len(matches) == 1:
                return matches[0]
        return self._data_position(value)

    def read(self, value: Any) -> Any:
        return self.choices[self.position(value)]

    def parse(self, text: str) -> Any:
        if text in self._by_label:
            return self._by_label[text]
        # Spreadsheets turn True into TRUE, and 0.001 into 1.00E-03.
        for tidy in (str.strip, lambda words: "".join(words.split()).casefold()):
            matches = [i for i, known in enumerate(self.labels) if tidy(known) == tidy(text)]
            if len(matches) == 1:
                return self.choices[matches[0]]
        for decode in (parse_number, json.loads):
            with contextlib.suppress(ValueError):
                return self.read(decode(text))
        raise self._unknown(text)

    def describe(self) -> dict[str, Any]:
        order = {"ordered": True} if self.ordered else {}
        return {"type": "choice", "choices": list(self._data), **order}

    def text(self, value: Any) -> str:
        return self.labels[self.position(value)]

    def dump(self, value: Any) -> Any:
        return self._data[self.position(value)]

    def load(self, data: Any) -> Any:
        index = self._by_data.get(_json(data))
        return self.read(data) if index is None else self.choices[index]

    def _data_position(self, value: Any) -> int:
        index = self._by_data.get(_json(as_data(value))) if _is_plain(value) else None
        if index is None:
            raise self._unknown(value)
        return index

    def _unknown(self, value: Any) -> ValueError:
        return ValueError(
            f"{value!r:.80} is not a choice: use one of {', '.join(self.labels):.300}"
        )


def _listed(choices: Any) -> list[Any]:
    if isinstance(choices, str | bytes) or not isinstance(choices, Collection):
        raise TypeError(f"choices={choices!r:.80} is not a list: write Choice(['a', 'b'])")
    if len(choices) == 0:
        raise ValueError("it has no choices: give at least one")
    if len(choices) > MAX_CHOICES:
        raise ValueError(f"it has {len(choices):,} choices: the limit is {MAX_CHOICES:,}")
    if isinstance(choices, np.ndarray) and choices.ndim == 1:
        return choices.tolist()
    return sorted(choices, key=label) if isinstance(choices, set | frozenset) else list(choices)


def _identity(thing: Any) -> str | int:
    """Plain data goes by its value and type, so True, 1 and 1.0 are three choices."""
    return repr(native(thing)) if _is_plain(thing) else id(thing)


def _numbered(labels: list[str]) -> list[str]:
    counts = Counter(labels)
    return [text if counts[text] == 1 else f"{text} #{i + 1}" for i, text in enumerate(labels)]


def _json(data: Any) -> str:
    return json.dumps(data, sort_keys=True)


def _is_plain(thing: Any) -> bool:
    if isinstance(thing, list | tuple | dict):
        return all(map(_is_plain, thing.items() if isinstance(thing, dict) else thing))
    return thing is None or isinstance(thing, str | int | float | np.generic)


def _twins(choice: Any, value: Any) -> bool:
    """Whether `value` is a copy of `choice`. A function's name does not show what it does."""
    same_kind = type(choice) is type(value) and not inspect.isroutine(value)
    return same_kind and label(choice) == label(value)


def _same_number(choice: Any, value: Any) -> bool:
    return is_number(choice) and is_number(value) and choice == value
