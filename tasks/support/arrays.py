"""Read-only arrays, so that values can be shared and each kernel compiles once."""

from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def read_only(values: ArrayLike, dtype: DTypeLike | None = None) -> np.ndarray:
    """A contiguous read-only view; the caller's own array stays writable."""
    view = np.ascontiguousarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def freeze_fields(instance: Any) -> None:
    """Make every array field of a frozen dataclass read-only. Call it in `__post_init__`."""
    for field in fields(instance):
        if isinstance(value := getattr(instance, field.name), np.ndarray):
            object.__setattr__(instance, field.name, read_only(value))
