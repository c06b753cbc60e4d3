"""A digest of an object that changes whenever its behaviour could.

A pickle would not do: it holds only the name of a function. This follows a function into its code,
defaults, closure and the globals that it names, and stops at installed libraries.
"""

import copyreg
import hashlib
import io
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from lamcts.comparison.inputs import PACKAGE, is_library
from lamcts.space.options import Options

_PLAIN = (type(None), type(...), bool, int, float, complex, str)
_WITHOUT_STATE = (io.IOBase, type(threading.Lock()), type(threading.RLock()))
_BOOKKEEPING = ("_abc_impl", "_is_protocol")


def fingerprint(thing: object) -> str | None:
    """None if part of `thing` keeps its state out of sight, so that no change would show."""
    digest = hashlib.sha256()
    try:
        for part in _Walk().parts(thing):
            digest.update(b"%d:" % len(part) + part)
    except Exception:  # whatever an object raises on being asked for its state
        return None
    return digest.hexdigest()


def package_fingerprint() -> str | None:
    """That of all our source code, since methods find their parts by name."""
    return fingerprint([file.read_bytes() for file in sorted(PACKAGE.rglob("*.py"))])


class _Walk:
    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, object]] = {}  # holding each object keeps its id unique

    def parts(self, root: object) -> Iterator[bytes]:
        stack = [root]
        while stack:
            thing = stack.pop()
            yield type(thing).__qualname__.encode()
            if isinstance(thing, bytes):
                yield thing
            elif type(thing) in _PLAIN:
                yield repr(thing).encode(errors="backslashreplace")
            elif id(thing) in self._seen:
                yield b"again %d" % self._seen[id(thing)][0]
            else:
                if not isinstance(thing, tuple | frozenset):  # Python shares these as it pleases
                    self._seen[id(thing)] = len(self._seen), thing
                contents = list(_contents(thing))
                yield b"%d" % len(contents)
                stack += contents


def _contents(thing: Any) -> Iterable[object]:
    if type(thing) in (list, tuple):
        return thing
    if type(thing) in (dict, MappingProxyType):
        return thing.items()
    if type(thing) in (set, frozenset):
        return sorted(b"".join(_Walk().parts(member)) for member in thing)
    if type(thing) is np.ndarray and not thing.dtype.hasobject:
        return str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest()
    if isinstance(thing, ModuleType):
        return (thing.__name__,)
    if isinstance(thing, CodeType):
        return _code(thing)
    if isinstance(thing, FunctionType):
        return _function(thing)
    if isinstance(thing, type):
        return _class(thing)
    if isinstance(thing, property):
        return thing.fget, thing.fset
    if isinstance(thing, cached_property):
        return (thing.func,)
    if hasattr(type(thing), "cache_info") or isinstance(thing, staticmethod | classmethod):
        return (thing.__wrapped__,)
    return () if isinstance(thing, _WITHOUT_STATE) else _state(thing)


def _code(code: CodeType) -> Iterable[object]:
    """Without its place in a file, and with the environment variables that it names."""
    signature = code.co_varnames, code.co_argcount, code.co_kwonlyargcount, code.co_flags
    variables = [os.environ.get(word) for word in code.co_consts if isinstance(word, str)]
    return code.co_code, code.co_exceptiontable, code.co_consts, code.co_names, signature, variables


def _function(f: FunctionType) -> Iterable[object]:
    closure = [cell.cell_contents for cell in f.__closure__ or ()]
    if _is_installed(f.__globals__.get("__name__")):
        # A library's wrapper may hold the user's function, and its closures the user's settings.
        return f.__module__, f.__qualname__, closure
    names = sorted(_names(f.__code__))
    used = list(_look_up(names, f.__globals__, set()))
    for value in closure:
        used += _look_up(names, vars(value), set()) if isinstance(value, ModuleType) else ()
    return f.__code__, f.__defaults__, f.__kwdefaults__, vars(f), closure, used


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _look_up(names: list[str], scope: dict[str, Any], visited: set[int]) -> Iterator[object]:
    """What these names can mean in a scope, and as attributes of the user's modules in it."""
    visited.add(id(scope))
    for name in filter(scope.__contains__, names):
        yield name, (value := scope[name])
        is_new_module = isinstance(value, ModuleType) and id(vars(value)) not in visited
        if is_new_module and not _is_installed(value.__name__):
            yield from _look_up(names, vars(value), visited)


def _class(cls: type) -> Iterable[object]:
    if _is_installed(cls.__module__):
        return cls.__module__, cls.__qualname__
    members = {
        name: member
        for name, member in vars(cls).items()
        if isinstance(member, FunctionType) or not (name[:2] == "__" or name in _BOOKKEEPING)
    }
    # A dataclass's own wraps a set of the threads that are inside it.
    members.pop("__repr__", None)
    return cls.__qualname__, cls.__bases__, members


def _is_installed(name: str | None) -> bool:
    module = sys.modules.get(name or "__main__")
    if module is None or module.__name__ == "__main__":
        return False
    return is_library(getattr(module, "__file__", None))


def _state(thing: Any) -> Iterable[object]:
    """What pickling would save, less the addresses that differ from process to process."""
    if "torch" in sys.modules and isinstance(thing, sys.modules["torch"].Tensor):
        return (thing.numpy(force=True),)
    if isinstance(thing, Options):
        return Options, thing.choices, thing.ordered
    if type(thing).__name__ in ("fortran", "_Function"):  # SciPy's, which cannot be pickled
        return (repr(thing),)
    reducer = copyreg.dispatch_table.get(type(thing))
    recipe = reducer(thing) if reducer else thing.__reduce_ex__(4)
    if isinstance(recipe, str):
        return recipe, getattr(thing, "__module__", None), getattr(thing, "__wrapped__", None)
    return [type(thing), *(list(part) if isinstance(part, Iterator) else part for part in recipe)]
