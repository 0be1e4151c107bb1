"""A function given as an object, as in a notebook: it is what it is now, whatever its file says."""

import dis
import hashlib
import io
import marshal
import sys
import uuid
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

_CACHED: Any = type(lru_cache(print))


@dataclass
class Frozen:
    """A function with the values of the globals that it reads."""

    pickled: bytes = b""
    digest: str = ""
    modules: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)


def name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, partial):
        given = function.keywords.items()
        texts = {key: str(getattr(each, "__name__", each)) for key, each in given}
        fixed = (f"{key}={text}" for key, text in texts.items() if _suits_a_label(text))
        return " ".join([name_of(function.func), *fixed])
    name = getattr(function, "__name__", type(function).__name__)
    return f"{getattr(function, '__module__', '__main__')}:{name}"


def _suits_a_label(text: str) -> bool:
    """Data would swamp a figure, and an address would change the key at each restart."""
    return len(text) <= 40 and text.isprintable() and " at 0x" not in text


def freeze(function: Callable[..., Any], own_modules: Collection[str] = ()) -> Frozen:
    """What it reaches in `own_modules` is copied, like a notebook's cells; the rest is named."""
    with ExitStack() as stack:
        for module in filter(None, map(sys.modules.get, own_modules)):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        _Copier(copy := io.BytesIO(), own_modules).dump(function)
        frozen = Frozen(copy.getvalue())
        _Survey(meaning := io.BytesIO(), own_modules, frozen).dump(function)
    frozen.digest = hashlib.sha256(meaning.getbuffer()).hexdigest()
    return frozen


class _Copier(cloudpickle.Pickler):
    """Copies what cloudpickle would only name, or would merge with the original when loading."""

    def __init__(self, sink: io.BytesIO, own_modules: Collection[str]) -> None:
        from numba.core.dispatcher import Dispatcher

        super().__init__(sink)
        self._own = {"__main__", *own_modules}
        self._wrappers = (Dispatcher, _CACHED)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, self._wrappers):
            return self._reduce_wrapper(value)
        if isinstance(value, CodeType):
            # Cloudpickle drops the file's name, which a failure is reported with.
            return marshal.loads, (marshal.dumps(value),)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            # By this random number, loading would find the user's class and overwrite its methods.
            make, (*parts, _tracking_number, extra), *rest = reduced
            return make, (*parts, None, extra), *rest
        return reduced

    def _reduce_wrapper(self, wrapper: Any) -> Any:
        """A library's is named. The user's starts afresh, with nothing cached or compiled."""
        home, name = wrapper.__module__, getattr(wrapper, "__qualname__", "")
        if home not in self._own and getattr(sys.modules.get(home), name, None) is wrapper:
            return name
        if isinstance(wrapper, _CACHED):
            return _cached, (wrapper.__wrapped__, wrapper.cache_parameters())
        return _jitted, (type(wrapper), wrapper._reduce_states() | {"uuid": None})


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(function)


def _jitted(kind: Any, state: dict[str, Any]) -> Callable[..., Any]:
    return kind._rebuild(**state | {"uuid": uuid.uuid4().hex})


class _Survey(_Copier):
    """Notes the modules and texts that a function holds, and writes it alike in any process."""

    def __init__(self, sink: io.BytesIO, own_modules: Collection[str], found: Frozen) -> None:
        super().__init__(sink, own_modules)
        self._found = found

    def persistent_id(self, value: Any) -> Any:
        """Pickle asks this of every object, and writes any answer in its stead."""
        if isinstance(value, str | PurePath):
            self._found.texts.add(str(value))
        elif isinstance(value, ModuleType):
            self._found.modules.add(value.__name__)
        elif isinstance(value, (FunctionType, type, *self._wrappers)):
            self._found.modules.add(value.__module__ or "")
        elif type(value) in (set, frozenset):
            return type(value), sorted(value, key=repr)
        elif isinstance(value, CodeType):
            self._note_imports(value)
            names = (value.co_names, value.co_varnames, value.co_freevars)
            call = (value.co_argcount, value.co_kwonlyargcount, value.co_flags)
            return value.co_code, value.co_consts, value.co_exceptiontable, names, call
        return None

    def _note_imports(self, code: CodeType) -> None:
        module = ""
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                module = step.argval
                self._found.modules.add(module)
            elif step.opname == "IMPORT_FROM":
                self._found.modules.add(f"{module}.{step.argval}")
