"""A digest of any value that is the same in every process while the value acts the same.

What can be imported by name counts as its source or its package's version. A function or class
that cannot, as in a notebook, counts as its code and the values of the globals that it reads.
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

from tasks.protocol.sources import meaning_of
from tasks.protocol.user_code import UserCode
from tasks.support.project import is_ours

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
# What Python and pydantic keep in a class or a module, and that says nothing of its behaviour.
_NOISE = (
    "__builtins__", "__cached__", "__dict__", "__doc__", "__firstlineno__", "__loader__",
    "__pydantic_", "__signature__", "__slotnames__", "__spec__", "__warningregistry__",
    "__weakref__", "_abc_",
)  # fmt: skip


def fingerprint(value: Any, code: UserCode | None = None) -> str:
    """Definitions that cannot be imported are added to `code.live`, to be sent to the workers."""
    try:
        return _Walk(code).digest(value)
    except RecursionError:
        # Too deep to compare, so never taken for unchanged.
        return uuid.uuid4().hex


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
    def __init__(self, code: UserCode | None) -> None:
        self._code = code
        # Each value is kept beside its digest, so that no other takes its id.
        self._seen: dict[int, tuple[Any, str]] = {}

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
        if isinstance(value, ModuleType) or callable(value):
            if is_importable(value):
                return self._named(value)
            if isinstance(value, ModuleType | FunctionType | type):
                return self._defined(value)
        return _state(value)

    def _named(self, value: Any) -> Iterable[Any]:
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__
        yield home.removeprefix("geodesica."), getattr(value, "__qualname__", "")
        code = self._code
        if code is None or is_ours(home):
            return
        if home not in code.sources:
            yield _installed(home)
            return
        names = {home}.union(*(reached for reached in code.reached.values() if home in reached))
        for name in sorted(names & code.sources.keys()):
            text = code.sources[name].text
            yield name, meaning_of(text), _versions(_names_in(compile(text, name, "exec")))

    def _defined(self, value: Any) -> Iterable[Any]:
        if self._code is not None and isinstance(value, type):
            self._code.live.append(value)
        if isinstance(value, FunctionType):
            names, known = _names_in(value.__code__), value.__globals__
            read = _members(known) if names & {"eval", "globals"} else names
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = {name: known[name] for name in sorted(known.keys() & read)}
            defaults = value.__defaults__, value.__kwdefaults__
            return value.__code__, defaults, cells, used, vars(value), _versions(names)
        return value.__name__, getattr(value, "__bases__", ()), _members(vars(value))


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
        return ()
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _hashes(values: pd.Index | pd.Series) -> np.ndarray:
    return pd.util.hash_pandas_object(values, index=False, categorize=False).to_numpy()


def _members(namespace: Any) -> dict[str, Any]:
    return {name: each for name, each in namespace.items() if not name.startswith(_NOISE)}


def _code_parts(code: CodeType) -> Iterable[Any]:
    """All but the file and the lines, which change when a cell is run again."""
    fields = ("code", "consts", "exceptiontable", "names", "varnames", "freevars", "argcount")
    return [getattr(code, f"co_{name}") for name in (*fields, "kwonlyargcount")]


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _versions(names: Iterable[str]) -> list[str]:
    """Of the installed packages among these names."""
    tops = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
    packages = {
        package for top in tops for package in _providers().get(top, ()) if not is_ours(top)
    }
    return [f"{package} {_version(package)}" for package in sorted(packages)]


def _installed(module: str) -> list[str]:
    """A package may be installed again under the same version, so its source counts too."""
    file = Path(getattr(sys.modules[module], "__file__", None) or "")
    readable = file.suffix == ".py" and module.partition(".")[0] not in sys.stdlib_module_names
    return [*_versions([module]), hashlib.sha256(file.read_bytes()).hexdigest() if readable else ""]


_providers, _version = cache(metadata.packages_distributions), cache(metadata.version)
