"""Values as they travel between tasks: pickled, with their arrays apart so that none is copied."""

import io
import marshal
import pickle
from collections.abc import Sequence
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any, TypeAlias

import cloudpickle
import numpy as np

from tasks.protocol.fingerprint import is_importable

# Plain bytes and arrays, which the driver and the actors can pass on without importing anything.
Parcel: TypeAlias = tuple[bytes, list[np.ndarray]]


def pack(value: Any, live: Sequence[Any] = ()) -> Parcel:
    """Objects in `live` go by their place in it, since the other side has its own list of them."""
    buffers: list[pickle.PickleBuffer] = []
    sink = io.BytesIO()
    _Packer(sink, buffers, live).dump(value)
    return sink.getvalue(), [np.frombuffer(each.raw(), np.uint8) for each in buffers]


def unpack(parcel: Parcel, live: Sequence[Any] = ()) -> Any:
    """The value, whose arrays are read-only views of the parcel's."""
    outline, arrays = parcel
    views = [memoryview(each).toreadonly() for each in arrays]  # type: ignore[arg-type]
    return _Unpacker(io.BytesIO(outline), views, live).load()


def size_of(parcel: Parcel) -> int:
    return len(parcel[0]) + sum(each.nbytes for each in parcel[1])


def _live_object(place: int) -> Any:
    """Stands for the list of the `_Unpacker` that meets it."""
    raise pickle.UnpicklingError("A parcel must be opened by `unpack`.")


class _Unpacker(pickle.Unpickler):
    def __init__(self, source: io.BytesIO, buffers: list[memoryview], live: Sequence[Any]) -> None:
        super().__init__(source, buffers=buffers)
        self._live = live

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._live.__getitem__ if found is _live_object else found


class _Packer(cloudpickle.Pickler):
    """Copies a notebook's definitions whole, so that nothing they have cached goes with them."""

    def __init__(self, sink: io.BytesIO, buffers: list[Any], live: Sequence[Any]) -> None:
        super().__init__(sink, protocol=5, buffer_callback=buffers.append)
        self._places = {id(each): place for place, each in enumerate(live)}

    def reducer_override(self, value: Any) -> Any:
        if id(value) in self._places:
            return _live_object, (self._places[id(value)],)
        if isinstance(value, CodeType):
            # Cloudpickle drops the file's name, which a failure is reported with.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, ModuleType) and not is_importable(value):
            hidden = ("__builtins__", "__loader__", "__spec__")
            members = {name: each for name, each in vars(value).items() if name not in hidden}
            return ModuleType, (value.__name__,), members
        if callable(value) and not isinstance(value, type) and hasattr(value, "__wrapped__"):
            if hasattr(value, "cache_parameters") and not is_importable(value):
                return _cached, (value.__wrapped__, value.cache_parameters())
            if hasattr(value, "py_func") and hasattr(value, "targetoptions"):
                jitted = _jitted, (value.py_func, value.targetoptions)
                return value.__qualname__ if is_importable(value) else jitted
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            # By this random number, loading would find the user's class and overwrite its methods.
            make, (*parts, _tracking_number, extra), *rest = reduced
            return make, (*parts, None, extra), *rest
        return reduced


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _jitted(function: Any, options: dict[str, Any]) -> Any:
    import numba

    return numba.jit(**options)(function)
