"""Keeping a trial apart from those before it: its own random numbers and its own arguments."""

import importlib
import io
import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache, partial
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

# Copying this much takes about a fifth of a millisecond.
_CHEAP_BYTES = 1 << 14
_PLAIN = (int, float, str, bool, type(None))
_kept: ContextVar[bool] = ContextVar("global_generators_kept", default=False)


def seed_global_generators(seed: int) -> None:
    """Make code repeat even if it draws from `random` or `numpy.random`, compiled or not."""
    # numba's public way is a compiled call, whose loading would add half a second to every run.
    compiled = importlib.import_module("numba._helperlib")
    short = seed % 2**32
    random.seed(short)
    np.random.seed(short)  # noqa: NPY002
    # With NumPy's own seed, compiled code would draw the very numbers that plain code does.
    compiled.rnd_seed(compiled.rnd_get_np_state_ptr(), short ^ 0x55555555)
    compiled.rnd_seed(compiled.rnd_get_py_state_ptr(), short ^ 0xFFFFFFFF)


@contextmanager
def keeping_global_generators() -> Iterator[None]:
    """Give the caller its states back afterwards. Only the outermost block pays for that."""
    if _kept.get():
        yield
        return
    states, token = (random.getstate(), np.random.get_state()), _kept.set(True)  # noqa: NPY002
    try:
        yield
    finally:
        _kept.reset(token)
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


class Copies:
    """An argument for one trial after another, as it was before any of them.

    Whatever cannot change, such as a read-only array, is never copied. If the rest is large, the
    trials share one copy, and `is_spoilt` tells whether they must be run again apart.
    """

    def __init__(self, value: Any, *, may_share: bool) -> None:
        self._unchanging: list[Any] = []
        self._places: dict[int, int] = {}
        self._value, self._outline, self._is_shared = value, b"", False
        if type(value) not in _PLAIN:
            self._outline = self._pickled(value, _Pickler)
            if may_share and len(self._outline) > _CHEAP_BYTES:
                self._value, self._is_shared = self.next(), True
        self._noted = self._state(_CacheBlindPickler)
        self._pickler: type[_Pickler] = _CacheBlindPickler

    def next(self) -> Any:
        if self._is_shared or not self._outline:
            return self._value
        return _Unpickler(self._outline, self._unchanging).load()

    def is_spoilt(self) -> bool:
        """Ask after the first trial, which may fill caches and do no more, and after the last."""
        if self._noted is None or self._state(self._pickler) != self._noted:
            return True
        if self._pickler is not _Pickler:
            self._pickler, self._noted = _Pickler, self._state(_Pickler)
        return False

    def _state(self, pickler: "type[_Pickler]") -> bytes | None:
        try:
            return self._pickled(self._value, pickler) if self._is_shared else b""
        except (pickle.PicklingError, TypeError):
            return None

    def _pickled(self, value: Any, pickler: "type[_Pickler]") -> bytes:
        sink = io.BytesIO()
        pickler(sink, self._unchanging, self._places).dump(value)
        return sink.getvalue()


class _Pickler(pickle.Pickler):
    def __init__(self, sink: io.BytesIO, unchanging: list[Any], places: dict[int, int]) -> None:
        super().__init__(sink, protocol=4)
        self._unchanging, self._places = unchanging, places

    def reducer_override(self, value: Any) -> Any:
        if value is _stand_in or not _cannot_change(value):
            return NotImplemented
        if id(value) not in self._places:
            self._places[id(value)] = len(self._unchanging)
            self._unchanging.append(value)
        return _stand_in, (self._places[id(value)],)


class _CacheBlindPickler(_Pickler):
    """Leaves out each `cached_property`, such as the views of a NetworkX graph."""

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        kind: type = type(value)
        if reduced is NotImplemented and (cached := _cached_names(kind)):
            make, arguments, state, *items = (*value.__reduce_ex__(4), None)[:5]
            if type(state) is dict:
                return make, arguments, {x: state[x] for x in state if x not in cached}, *items
        return reduced


@lru_cache(256)
def _cached_names(kind: type) -> set[str]:
    members = (each for base in kind.__mro__ for each in vars(base).items())
    return {name for name, member in members if isinstance(member, cached_property)}


class _Unpickler(pickle.Unpickler):
    def __init__(self, outline: bytes, unchanging: list[Any]) -> None:
        super().__init__(io.BytesIO(outline))
        self._unchanging = unchanging

    def find_class(self, module: str, name: str) -> Any:
        """Every class and function is among the unchanging, so only `_stand_in` has a name."""
        return self._unchanging.__getitem__


def _stand_in(place: int) -> Any:
    raise pickle.UnpicklingError("Only `Copies` can open this.")


def _cannot_change(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return not (value.flags.writeable or value.dtype.hasobject)
    return isinstance(value, pd.Index | ModuleType) or (
        callable(value) and not isinstance(value, partial)
    )
