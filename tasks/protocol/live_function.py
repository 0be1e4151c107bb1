"""A function given as an object, as in a notebook: it is what it is now, whatever its file says."""

import dis
import hashlib
import io
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle


@dataclass
class Frozen:
    """A function with the values of the globals that it reads."""

    pickled: bytes = b""
    digest: str = ""
    modules: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)


def name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, partial):
        fixed = (f"{key}={value}" for key, value in function.keywords.items())
        return " ".join([name_of(function.func), *fixed])
    name = getattr(function, "__name__", type(function).__name__)
    return f"{getattr(function, '__module__', '__main__')}:{name}"


def freeze(function: Callable[..., Any], own_modules: Iterable[str] = ()) -> Frozen:
    """What it reaches in `own_modules` is copied, like a notebook's cells; the rest is named."""
    with ExitStack() as stack:
        for module in filter(None, map(sys.modules.get, own_modules)):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        frozen = Frozen(cloudpickle.dumps(function))
        _Survey(meaning := io.BytesIO(), frozen).dump(function)
    frozen.digest = hashlib.sha256(meaning.getvalue()).hexdigest()
    return frozen


@cache
def thaw(pickled: bytes, digest: str) -> Callable[..., Any]:
    """Once in a process for each `digest`, which tells the versions of its modules apart."""
    return cloudpickle.loads(pickled)


class _Survey(cloudpickle.Pickler):
    """Notes the modules and texts that a function holds, and writes its code without its place."""

    def __init__(self, sink: io.BytesIO, found: Frozen) -> None:
        super().__init__(sink)
        self._found = found

    def persistent_id(self, value: Any) -> Any:
        """Pickle asks this of every object, and writes any answer in its stead."""
        if isinstance(value, str):
            self._found.texts.add(value)
        elif isinstance(value, ModuleType):
            self._found.modules.add(value.__name__)
        elif isinstance(value, FunctionType | type):
            self._found.modules.add(value.__module__ or "")
        elif isinstance(value, CodeType):
            self._note_imports(value)
            names = (value.co_names, value.co_varnames, value.co_freevars)
            return value.co_code, value.co_consts, value.co_exceptiontable, names
        return None

    def _note_imports(self, code: CodeType) -> None:
        module = ""
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                module = step.argval
                self._found.modules.add(module)
            elif step.opname == "IMPORT_FROM":
                self._found.modules.add(f"{module}.{step.argval}")
