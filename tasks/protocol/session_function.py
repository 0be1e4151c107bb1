"""A function from a notebook cell or the running script, which no worker could import."""

import dis
import io
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle


class _NotingPickler(cloudpickle.Pickler):
    def __init__(self, sink: io.BytesIO) -> None:
        super().__init__(sink)
        self.modules: set[str] = set()

    def persistent_id(self, value: Any) -> None:
        """Pickle asks this of every object, so it sees each module that the function leans on."""
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, FunctionType | type):
            self.modules.add(value.__module__ or "")
        elif isinstance(value, CodeType):
            module = ""
            for step in dis.get_instructions(value):
                if step.opname == "IMPORT_NAME":
                    module = step.argval
                    self.modules.add(module)
                elif step.opname == "IMPORT_FROM":
                    self.modules.add(f"{module}.{step.argval}")


def freeze(function: Any) -> tuple[bytes, set[str]]:
    """The function with the values of the globals that it reads, and the modules that it needs."""
    pickler = _NotingPickler(sink := io.BytesIO())
    pickler.dump(function)
    return sink.getvalue(), pickler.modules


@cache
def thaw(frozen: bytes, digest: str) -> Any:
    """Once in a process for each `digest`, which tells the versions of its modules apart."""
    return cloudpickle.loads(frozen)
