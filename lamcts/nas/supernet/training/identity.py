"""Telling one training from another, so that a checkpoint never continues the wrong one."""

import hashlib
import inspect
import re
from collections.abc import Mapping
from typing import Any

from torch import nn

from lamcts.nas.supernet.training.recipe import Recipe


def digest(*things: Any) -> str:
    return hashlib.sha256(" ".join(map(_text, things)).encode()).hexdigest()[:12]


def _text(thing: Any) -> str:
    if isinstance(thing, Recipe):
        # Without the options that are off, so that adding one does not orphan old checkpoints.
        return _text({name: x for name, x in vars(thing).items() if x and name != "loaders"})
    if isinstance(thing, Mapping):
        return str({name: _text(value) for name, value in thing.items()})
    if isinstance(thing, nn.Module) and (state := thing.state_dict()):
        weights = hashlib.sha256()
        for tensor in state.values():
            weights.update(tensor.float().cpu().numpy().tobytes())
        return weights.hexdigest()
    text = repr((_source(thing), _settings(thing)) if callable(thing) else thing)
    return re.sub(r" at 0x\w+", "", text)


def _source(transform: Any) -> Any:
    if not inspect.isfunction(transform):
        return transform
    code = transform.__code__
    return code.co_code, code.co_names, code.co_consts, transform.__defaults__


def _settings(transform: Any) -> list[tuple[str, Any]]:
    """The plain values that it reads. Anything else may be state, which changes as it runs."""
    values = getattr(transform, "__dict__", {})
    if inspect.isfunction(transform):
        outer = inspect.getclosurevars(transform)
        values = {**outer.globals, **outer.nonlocals}
    return sorted(item for item in values.items() if isinstance(item[1], int | float | str | tuple))
