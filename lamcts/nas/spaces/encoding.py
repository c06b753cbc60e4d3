"""A user's own encoding of architectures."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lamcts.arrays import Array, Mask
from lamcts.nas.spaces.base import ArchitectureSpace, Codes
from lamcts.space import Choice, Float, Int, NamedSpace

Architecture = dict[str, Any]

_MAX_OPTIONS, _MAX_LISTED = 10_000, 1_000_000


class Encoding(ArchitectureSpace):
    """An architecture is a dict that holds one option for each decision.

    Args:
        decisions: A list of options for each name, or a `Choice` or `Int`, which may have a `when`.
            Numbers count as ordered.
        valid: Whether an architecture can be built. One that cannot is never proposed.
        key: Something hashable that is equal for isomorphic architectures, of which only one is
            evaluated.
        features: Numbers that describe a valid architecture, such as its depth or size. The model
            learns from them as well as from the decisions.
        sample: Makes a random architecture from a NumPy generator, for when few are valid.
        mutate: Makes a slightly different one from an architecture and a generator.
    """

    def __init__(
        self,
        decisions: Mapping[str, Any],
        *,
        valid: Callable[[Architecture], bool] | None = None,
        key: Callable[[Architecture], Hashable] | None = None,
        features: Callable[[Architecture], ArrayLike] | None = None,
        sample: Callable[[np.random.Generator], Architecture] | None = None,
        mutate: Callable[[Architecture, np.random.Generator], Architecture] | None = None,
    ) -> None:
        if not isinstance(decisions, Mapping):
            raise TypeError(f"decisions={decisions!r:.80} is not a dict: give {{name: options}}")
        rules = {
            "valid": valid,
            "key": key,
            "features": features,
            "sample": sample,
            "mutate": mutate,
        }
        for name, rule in rules.items():
            if rule is not None and not callable(rule):
                raise TypeError(f"{name}={rule!r:.80} is not callable: pass a function")
        self._valid, self._key, self._features = valid, key, features
        self._sample, self._mutate = sample, mutate
        declared = {name: _decision(options) for name, options in decisions.items()}
        self._named = named = NamedSpace(declared)
        for i in np.flatnonzero((named.levels == 0) | (named.levels > _MAX_OPTIONS)):
            raise ValueError(
                f"decision {named.names[i]!r} has over {_MAX_OPTIONS:,} options: give it a step"
            )
        self._conditional = any(decision.when for decision in declared.values())
        self._options = {name: _options(decision) for name, decision in declared.items()}
        super().__init__(dict(zip(named.names, named.levels.tolist(), strict=True)))
        self.unordered, self.labels, self.variables = named.unordered, named.labels, named.variables

    def read(self, x: Any) -> Architecture:
        return self._named.read(x)

    def load(self, data: Any) -> Architecture:
        return self._named.load(data)

    def dump(self, x: Architecture) -> Architecture:
        return self._named.dump(x)

    def to_texts(self, x: Architecture) -> dict[str, str]:
        return self._named.to_texts(x)

    def from_texts(self, texts: Mapping[str, str]) -> Architecture:
        return self._named.from_texts(texts)

    def show(self, x: Architecture) -> str:
        return self._named.show(x)

    def values(self, points: Array) -> Array:
        return self._named.values(points)

    def describe(self) -> dict[str, Any]:
        return self._named.describe() | {"kind": "encoding"}

    def members(self) -> Iterator[Architecture]:
        listable = np.log(self.levels).sum() <= np.log(_MAX_LISTED)
        return self._named.members() if listable else iter(())

    def spell(self, x: Architecture) -> Codes:
        return self.to_codes(self._named.encode(x))

    def build(self, code: Codes) -> Architecture:
        if self._conditional:
            return self._named.decode(self.to_points(code))
        # Ten times as fast, which counts because every candidate is built for the user's rules.
        taken = dict(zip(self.names, code.tolist(), strict=True))
        return {name: options[taken.get(name, 0)] for name, options in self._options.items()}

    def objection(self, x: Architecture) -> str | None:
        if objection := self._named.objection(x):
            return objection
        return None if self._valid is None or self._valid(dict(x)) else "`valid` refuses it"

    def key(self, x: Architecture) -> Hashable:
        if self._key is None or self.objection(x):
            return self._named.key(x)
        return self._key(dict(x))

    def keys(self, codes: Codes) -> list[Hashable]:
        if self._key is None:
            return [code.tobytes() for code in codes]
        return [self._key(self.build(code)) for code in codes]

    def standardise(self, codes: Codes) -> tuple[Codes, Mask]:
        codes = self.to_codes(self._named.snap(self.to_points(codes)))
        valid = [self._valid is None or self._valid(self.build(code)) for code in codes]
        return codes, np.array(valid, dtype=bool)

    def traits(self, codes: Codes) -> Array:
        decisions = self._named.features(self.to_points(codes))
        if self._features is None:
            return decisions
        extra = [np.ravel(self._features(self.build(code))) for code in codes]
        if len(set(map(len, extra))) > 1 or not np.isfinite(np.array(extra, dtype=float)).all():
            raise ValueError("`features` must give equally many finite numbers every time")
        return np.hstack([decisions, extra])

    def guess(self, n: int, rng: np.random.Generator) -> Codes:
        if self._sample is None:
            return super().guess(n, rng)
        # Callers ask for extra to allow for invalid ones, which a sampler seldom makes.
        return self._spell_all([self._sample(rng) for _ in range(1 + n // 4)])

    def vary(self, codes: Codes, rng: np.random.Generator) -> Codes:
        if self._mutate is None:
            return super().vary(codes, rng)
        return self._spell_all([self._mutate(self.build(code), rng) for code in codes])

    def _spell_all(self, architectures: list[Architecture]) -> Codes:
        codes = [self.spell(self.read(x)) for x in architectures]
        return np.array(codes, dtype=np.int64).reshape(len(codes), self.dim)


def _decision(declared: Any) -> Choice | Int | Float:
    if isinstance(declared, Int | Float):
        return replace(declared, log=False)  # every option has an equal share of its coordinate
    if isinstance(declared, Choice):
        return declared
    if isinstance(declared, Collection) and all(isinstance(option, Real) for option in declared):
        return Choice(sorted(declared), ordered=True)
    return Choice(declared)


def _options(decision: Choice | Int | Float) -> list[Any]:
    return [x["it"] for x in NamedSpace({"it": replace(decision, when=None)}).members()]
