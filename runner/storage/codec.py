"""Stage results as bytes. Nothing is pickled, so opening someone's results runs no code."""

import dataclasses
import importlib
import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tasks.support.arrays import read_only
from tasks.support.options import Options

# "tasks.", or "geodesica.tasks." in a wheel.
_SCIENCE = Options.__module__.removesuffix("support.options")


def encode_table(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks())
    return sink.getvalue().to_pybytes()


def decode_table(payload: bytes) -> pa.Table:
    return pa.ipc.open_stream(payload).read_all()


def encode_value(value: Any) -> bytes:
    """An `.npz` file of the value's arrays, and of a JSON outline of how they nest."""
    arrays: list[np.ndarray] = []
    outline = json.dumps(_outline(value, arrays))
    sink = io.BytesIO()
    np.savez(sink, *arrays, outline=np.frombuffer(outline.encode(), np.uint8), allow_pickle=False)
    return sink.getvalue()


def decode_value(payload: bytes) -> Any:
    with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
        return _rebuild(json.loads(arrays["outline"].tobytes()), arrays)


def _outline(value: Any, arrays: list[np.ndarray]) -> Any:
    def keep(array: np.ndarray) -> str:
        arrays.append(array)
        return f"arr_{len(arrays) - 1}"

    def keep_frame(frame: pd.DataFrame) -> str:
        return keep(np.frombuffer(encode_table(pa.Table.from_pandas(frame)), np.uint8))

    def parts(values: Any) -> list[Any]:
        return [_outline(each, arrays) for each in values]

    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return ["objects", parts(value)] if value.dtype == object else ["array", keep(value)]
    if isinstance(value, pd.DataFrame):
        return ["frame", keep_frame(value)]
    if isinstance(value, pd.Index):
        return ["index", keep_frame(pd.DataFrame({"values": value.array}))]
    if isinstance(value, pd.Series):
        return ["series", keep_frame(value.to_frame("values"))]
    if isinstance(value, Mapping):
        return ["dict", parts(value.keys()), parts(value.values())]
    if isinstance(value, list | tuple):
        return ["list" if isinstance(value, list) else "tuple", parts(value)]
    kind = type(value)
    if dataclasses.is_dataclass(kind) and kind.__module__.startswith(_SCIENCE):
        fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(kind)}
        home = kind.__module__.removeprefix(_SCIENCE)
        return ["dataclass", home, kind.__name__, _outline(fields, arrays)]
    raise TypeError(
        f"A stage returned a {kind.__name__}. It may return only arrays, scalars, DataFrames, "
        "and Geodesica's dataclasses, tuples, lists and dicts of those."
    )


def _rebuild(outline: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    def parts(outlines: list[Any]) -> list[Any]:
        return [_rebuild(each, arrays) for each in outlines]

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
        case ["index", name]:
            return pd.Index(frame(name)["values"].array)
        case ["series", name]:
            return frame(name)["values"]
        case ["dict", keys, values]:
            return dict(zip(parts(keys), parts(values), strict=True))
        case ["list", values]:
            return parts(values)
        case ["tuple", values]:
            return tuple(parts(values))
        case ["dataclass", home, name, fields]:
            kind = getattr(importlib.import_module(_SCIENCE + home), name)
            if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
                raise TypeError(f"A stored stage names {home}.{name}, which is not a dataclass.")
            return kind(**_rebuild(fields, arrays))
    return outline
