"""The cells of NAS-Bench-201 (Dong and Yang, 2020): four nodes, and an operation on each edge."""

import functools
import itertools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.nas.spaces.base import Codes
from lamcts.nas.spaces.cells import CellSpace
from lamcts.nas.spaces.graphs import graph_traits

OPERATIONS = ("none", "skip_connect", "nor_conv_1x1", "nor_conv_3x3", "avg_pool_3x3")
EDGES = ((0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3))

_NONE, _SKIP = 0, 1
_LEVELS = {f"op {i}-{j}": len(OPERATIONS) for i, j in EDGES}
_LINKS = ((-1, 0), *EDGES, (3, 4))
_FOLLOWS = np.array([[first[1] == second[0] for second in _LINKS] for first in _LINKS])
_TEXT = "|{}~0|+|{}~0|{}~1|+|{}~0|{}~1|{}~2|"
_PATTERN = re.compile(r"(\w+)".join(map(re.escape, _TEXT.split("{}"))))


@dataclass(frozen=True)
class Cell201:
    """The operation on each of `EDGES`. `str` gives the benchmark's own notation."""

    ops: tuple[str, ...]

    def __str__(self) -> str:
        return _TEXT.format(*self.ops)


class NasBench201(CellSpace):
    """The 5,424 networks among the benchmark's 15,625 spellings. `f` receives a `Cell201`."""

    kind = "nasbench201"
    count = 5_424

    def __init__(self, only: Codes | None = None) -> None:
        super().__init__(_LEVELS, only)

    def read(self, x: Any) -> Cell201:
        """From a `Cell201`, its text, or its six operations."""
        return self.build(np.array(spell_cell(x)))

    def dump(self, x: Cell201) -> str:
        return str(x)

    def spell(self, x: Cell201) -> Codes:
        return np.array(spell_cell(x))

    def build(self, code: Codes) -> Cell201:
        return Cell201(tuple(OPERATIONS[op] for op in self.standard_form(code)))

    def rule_broken(self, x: Cell201) -> str:
        return "no path joins the cell's input to its output"

    def renumber(self, codes: Codes) -> tuple[Codes, Mask]:
        numbers = _standard_numbers()[codes @ self.places]
        return numbers, numbers > 0  # the cell with no edges stands for all that compute nothing

    def numbers(self) -> Codes:
        return np.unique(_standard_numbers())[1:]

    def guess(self, n: int, rng: np.random.Generator) -> Codes:
        """Uniform over networks, however many spellings each has."""
        codes = super().guess(n, rng)
        return codes[self.renumber(codes)[0] == codes @ self.places]

    def traits(self, codes: Codes) -> Array:
        """Which operation is where, and the traits of the graph whose vertices are the edges."""
        uses = np.arange(1, len(OPERATIONS))[:, None, None] == codes.T
        present = np.pad(codes.T != _NONE, ((1, 1), (0, 0)), constant_values=True)
        matrices = _FOLLOWS[:, :, None] & present & present[:, None]
        return np.vstack([uses.reshape(-1, len(codes)), graph_traits(matrices, uses)]).T


def spell_cell(x: Any) -> list[int]:
    if isinstance(x, str):
        match = _PATTERN.fullmatch(x.strip())
        ops = match.groups() if match else ()
    else:
        ops = x.ops if isinstance(x, Cell201) else x
    if not isinstance(ops, list | tuple) or len(ops) != len(EDGES):
        raise ValueError(f"{x!r:.120} is not a cell: write it as {_TEXT.format(*['op'] * 6)}")
    for op in ops:
        if op not in OPERATIONS:
            raise ValueError(f"operation {op!r} is unknown: choose from {', '.join(OPERATIONS)}")
    return [OPERATIONS.index(op) for op in ops]


@functools.cache
def _standard_numbers() -> Codes:
    """For the number of each spelling, the lowest number that spells the same network."""
    lowest: dict[Any, int] = {}
    spellings = itertools.product(range(len(OPERATIONS)), repeat=len(EDGES))
    return np.array([lowest.setdefault(_network(code), n) for n, code in enumerate(spellings)])


def _network(code: tuple[int, ...]) -> tuple[str, ...]:
    """The output as a formula, then those of its layers: twin layers are not one used twice."""
    terms: list[list[str]] = [["x"], [], [], []]
    layers: list[dict[tuple[int, int], str]] = [{}, {}, {}, {}]
    for (i, j), op in zip(EDGES, code, strict=True):
        if op != _NONE and terms[i]:
            layers[j] |= layers[i]
            if op == _SKIP:
                terms[j] += terms[i]
            else:
                layers[j][i, j] = f"{op}({'+'.join(sorted(terms[i]))})"
                terms[j].append(layers[j][i, j])
    return "+".join(sorted(terms[-1])), *sorted(layers[-1].values())
