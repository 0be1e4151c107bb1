"""Stage results as bytes. Nothing is pickled, so opening someone's results runs no code."""

import dataclasses
import importlib
import io
import json
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tasks.protocol.fingerprint import is_importable
from tasks.support.arrays import read_only
from tasks.support.files import is_ours


def encode_table(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks())
    return sink.getvalue().to_pybytes()


def decode_table(payload: Any) -> pa.Table:
    return pa.ipc.open_stream(payload).read_all()


def encode_value(value: Any, modules: Collection[str] = ()) -> np.ndarray:
    """An `.npz` file of its arrays and of a JSON outline of how they nest, or a `TypeError`."""
    arrays: list[np.ndarray] = []
    outline = json.dumps(_outline(value, arrays, modules))
    sink = io.BytesIO()
    np.savez(sink, *arrays, outline=np.frombuffer(outline.encode(), np.uint8), allow_pickle=False)
    return np.frombuffer(sink.getbuffer(), np.uint8)


def decode_value(payload: Any, modules: Collection[str] = ()) -> Any:
    """Dataclasses come from Geodesica, or from the `modules` that the campaign itself imports."""
    with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
        return _rebuild(json.loads(arrays["outline"].tobytes()), arrays, modules)


def _outline(value: Any, arrays: list[np.ndarray], modules: Collection[str]) -> Any:
    def keep(array: np.ndarray) -> str:
        arrays.append(array)
        return f"arr_{len(arrays) - 1}"

    def keep_frame(frame: pd.DataFrame) -> str:
        return keep(np.frombuffer(encode_table(pa.Table.from_pandas(frame)), np.uint8))

    def parts(values: Any) -> list[Any]:
        return [_outline(each, arrays, modules) for each in values]

    if isinstance(value, np.generic):
        return ["scalar", keep(np.array(value))]
    if value is None or type(value) in (str, int, float, bool):
        return value
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return ["array", keep(value)]
    if type(value) is np.ndarray and value.ndim == 1:
        return ["objects", parts(value)]
    if type(value) is pd.DataFrame and object not in list(value.dtypes):
        return ["frame", keep_frame(value)]
    if isinstance(value, pd.Index) and value.nlevels == 1:
        return [
            "index",
            _outline(
                value.to_numpy()
                if value.dtype == object
                else pd.DataFrame({"values": value.array}),
                arrays,
                modules,
            ),
            value.name,
        ]
    if type(value) is dict:
        return ["dict", parts(value.keys()), parts(value.values())]
    if type(value) in (list, tuple):
        return ["list" if isinstance(value, list) else "tuple", parts(value)]
    kind = type(value)
    if dataclasses.is_dataclass(kind) and is_importable(kind):
        fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(kind)}
        extra = getattr(value, "__dict__", {}).keys() - fields.keys()
        cached = all(isinstance(getattr(kind, name, None), cached_property) for name in extra)
        if cached and (is_ours(kind.__module__) or kind.__module__ in modules):
            return ["dataclass", kind.__module__, kind.__name__, _outline(fields, arrays, modules)]
    raise TypeError(f"A {kind.__name__} would not come back as it is.")


def _rebuild(outline: Any, arrays: Mapping[str, np.ndarray], modules: Collection[str]) -> Any:
    def parts(outlines: list[Any]) -> list[Any]:
        return [_rebuild(each, arrays, modules) for each in outlines]

    def frame(name: str) -> pd.DataFrame:
        return decode_table(arrays[name].tobytes()).to_pandas()

    match outline:
        case ["array", name]:
            array = arrays[name]
            return read_only(array).reshape(array.shape)
        case ["objects", values]:
            return read_only(np.fromiter(parts(values), object, len(values)))
        case ["frame", name]:
            return frame(name)
        case ["scalar", name]:
            return arrays[name][()]
        case ["index", values, name]:
            found = _rebuild(values, arrays, modules)
            if isinstance(found, pd.DataFrame):
                return pd.Index(found["values"].array, name=name)
            return pd.Index(found, object, name=name, tupleize_cols=False)
        case ["dict", keys, values]:
            return dict(zip(parts(keys), parts(values), strict=True))
        case ["list", values]:
            return parts(values)
        case ["tuple", values]:
            return tuple(parts(values))
        case ["dataclass", home, name, fields]:
            return _instance(home, name, _rebuild(fields, arrays, modules), modules)
    return outline


def _instance(home: str, name: str, fields: dict[str, Any], modules: Collection[str]) -> Any:
    known = home in modules or is_ours(home)
    kind = getattr(importlib.import_module(home), name, None) if known else None
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        raise TypeError(f"A stored stage names {home}.{name}, which is not a dataclass.")
    # As it was when stored: its own initialisation has run once already.
    instance = object.__new__(kind)
    for field, value in fields.items():
        object.__setattr__(instance, field, value)
    return instance
