"""A digest of any value that is the same in every process while the value acts the same.

A function of the user's counts as the code that it reaches. If it can be imported, that is read
from its modules' text; if not, as in a notebook, from its code and the values of the globals that
it reads. A library counts as its version.
"""

import dataclasses
import hashlib
import sys
import uuid
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from tasks.protocol.reach import ANY_GLOBAL, Chain, Reach, mentions_of
from tasks.protocol.user_code import UserCode
from tasks.support.files import content_digest, is_ours

_LONGEST_PATH = 300
_PLAIN = (type(None), bool, int, float, complex, str, bytes)
# What Python and pydantic keep in a class or a module, and that says nothing of its behaviour.
_NOISE = (
    "__builtins__", "__cached__", "__dict__", "__doc__", "__firstlineno__", "__loader__",
    "__pydantic_", "__signature__", "__slotnames__", "__spec__", "__warningregistry__",
    "__weakref__", "_abc_",
)  # fmt: skip


def fingerprint(value: Any) -> str:
    """Of some data. The functions and classes in it count by their names alone."""
    return _Walk().whole(value)


def trace(value: Any, code: UserCode) -> tuple[str, Reach]:
    """A digest of a value with all the code that it reaches, and what that code mentions.

    Classes that cannot be imported are added to `code.live`, to be sent to the workers.
    """
    walk = _CodeWalk(code)
    digest, tracer = walk.whole(value), walk.tracer
    return fingerprint([digest, tracer.meanings(), _versions(tracer.reach.libraries)]), tracer.reach


def is_importable(value: Any) -> bool:
    """Whether a worker finds this very module, function or class by its name."""
    if isinstance(value, ModuleType):
        return value.__name__ != "__main__" and sys.modules.get(value.__name__) is value
    home, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not isinstance(name, str) or home == "__main__" or home not in sys.modules:
        return False
    found: Any = sys.modules[home]
    for part in name.split("."):
        found = getattr(found, part, None)
    return found is value or (home == "builtins" and isinstance(value, type))


class _Walk:
    def __init__(self) -> None:
        # Each value is kept beside its digest, so that no other takes its id.
        self._seen: dict[int, tuple[Any, str]] = {}

    def whole(self, value: Any) -> str:
        try:
            return self.digest(value)
        except RecursionError:
            # Too deep to compare, so never taken for unchanged.
            return uuid.uuid4().hex

    def digest(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"
            parts = [type(value).__name__, *map(self.digest, self._parts(value))]
            text = "\x1f".join(parts).encode(errors="backslashreplace")
            self._seen[id(value)] = value, hashlib.sha256(text).hexdigest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any]:
        if type(value) in (list, tuple):
            return value
        if type(value) in (dict, MappingProxyType):
            return value.items()
        if type(value) in (set, frozenset):
            return sorted(map(self.digest, value))
        if type(value) is np.ndarray:
            flat = np.ascontiguousarray(value).reshape(-1)
            plain = (
                flat.tolist()
                if flat.dtype.hasobject
                else hashlib.sha256(flat.view("u1").data).digest()
            )
            return str(value.dtype), value.shape, plain
        if isinstance(value, pd.Index | pd.Series):
            plain = value.tolist() if value.dtype == object else _hashes(value)
            return str(value.dtype), value.name, getattr(value, "index", None), plain
        if isinstance(value, pd.DataFrame):
            return value.index, list(value.items())
        if isinstance(value, CodeType):
            return _code_parts(value)
        if isinstance(value, ModuleType | FunctionType | type) or is_importable(value):
            return self._definition(value)
        return _state(value)

    def _definition(self, value: Any) -> Iterable[Any]:
        name = getattr(value, "__qualname__", "")
        return _home(value).removeprefix("geodesica."), name, _enclosed(value)


class _CodeWalk(_Walk):
    def __init__(self, code: UserCode) -> None:
        super().__init__()
        self._code, self.tracer = code, code.tracer()

    def digest(self, value: Any) -> str:
        if type(value) is str and len(value) < _LONGEST_PATH:
            self.tracer.reach.texts.add(value)
        return super().digest(value)

    def _definition(self, value: Any) -> Iterable[Any]:
        if is_importable(value):
            return self._named(value)
        if isinstance(value, type):
            self._code.live.append(value)
        if not isinstance(value, FunctionType):
            return value.__name__, getattr(value, "__bases__", ()), _members(vars(value))
        mentions, known = mentions_of(value.__code__), value.__globals__
        self.tracer.note(mentions, known.get("__package__") or "")
        chains = {(x,) for x in _members(known)} if mentions.names & ANY_GLOBAL else mentions.chains
        used = dict(_looked_up(chain, known) for chain in sorted(chains) if chain[0] in known)
        defaults = value.__defaults__, value.__kwdefaults__
        return value.__code__, defaults, _enclosed(value), used, vars(value)

    def _named(self, value: Any) -> Iterable[Any]:
        home, name = _home(value), getattr(value, "__qualname__", "")
        self.tracer.follow(home, (name.partition(".")[0],) if name else ())
        if home not in self._code.sources:
            return home.removeprefix("geodesica."), name, _installed_source(home)
        for module in self._code.named:
            # Another module of the campaign may set this one up as it is imported.
            (other := self._code.tracer()).load(module)
            if home in other.loaded:
                self.tracer.load(module)
        return home, name


def _home(value: Any) -> str:
    return value.__name__ if isinstance(value, ModuleType) else str(value.__module__)


def _enclosed(value: Any) -> list[Any]:
    return [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]


def _looked_up(chain: Chain, known: dict[str, Any]) -> tuple[Chain, Any]:
    """A global; or, of a module that the user has imported, only the member that is used."""
    value, length = known[chain[0]], 1
    for name in chain[1:]:
        if not isinstance(value, ModuleType) or is_importable(value) or name not in vars(value):
            break
        value, length = vars(value)[name], length + 1
    return chain[:length], value


def _state(value: Any) -> Iterable[Any]:
    """What an ordinary object is made of."""
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return (value.func,)
    if isinstance(value, classmethod) or (callable(value) and hasattr(value, "__wrapped__")):
        # A cached or compiled function is the function that it wraps, and how it was compiled.
        return value.__wrapped__, getattr(value, "targetoptions", None)
    if dataclasses.is_dataclass(value) and is_ours(type(value).__module__):
        return [getattr(value, each.name) for each in dataclasses.fields(value)]
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:
        # A lock or an open file has no state that could be compared.
        return (type(value),) if is_importable(type(value)) else ()
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _hashes(values: pd.Index | pd.Series) -> np.ndarray:
    return pd.util.hash_pandas_object(values, index=False, categorize=False).to_numpy()


def _members(namespace: Any) -> dict[str, Any]:
    return {name: each for name, each in namespace.items() if not name.startswith(_NOISE)}


def _code_parts(code: CodeType) -> Iterable[Any]:
    """All but the file and the lines, which change when a cell is run again."""
    fields = ("code", "consts", "exceptiontable", "names", "varnames", "freevars", "argcount")
    return [getattr(code, f"co_{name}") for name in (*fields, "kwonlyargcount")]


def _versions(libraries: set[str]) -> list[str]:
    # Those that Geodesica computes with are in every key, and looking up the others takes long.
    others = (
        libraries - sys.stdlib_module_names - {"geodesica", "numpy", "scipy", "pandas", "numba"}
    )
    packages = {package for library in others for package in _providers().get(library, ())}
    return [f"{package} {_version(package)}" for package in sorted(packages)]


def _installed_source(module: str) -> str:
    """A package may be installed again under the same version, so its source counts too."""
    file = Path(getattr(sys.modules[module], "__file__", None) or "")
    standard = is_ours(module) or module.partition(".")[0] in sys.stdlib_module_names
    return "" if standard or file.suffix != ".py" else content_digest(file)


_providers, _version = cache(metadata.packages_distributions), cache(metadata.version)
