"""Arrays: read-only ones, which can be shared and compile a kernel once, and distinct values."""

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


def first_of_each(values: np.ndarray) -> np.ndarray:
    """Where each distinct value, or each distinct row, first appears, in rising order."""
    return np.sort(np.unique(values, axis=0 if values.ndim > 1 else None, return_index=True)[1])
