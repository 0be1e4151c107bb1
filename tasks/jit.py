"""The one place for numba's settings."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba

from tasks.fingerprint import PROJECT_ROOT, digest_of, reachable

# Lets loops vectorise, yet keeps infinities and NaN, which blanket fastmath would assume away.
VECTORISE = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Callable[..., Any] | None = None, /, **settings: Any) -> Any:
    """Compile a function with numba and cache it. Use as `@kernel` or `@kernel(inline=...)`."""
    if function is None:
        return partial(kernel, **settings)
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **settings)(function)
    if compiled is not function:
        # numba watches only a kernel's own file, and would serve stale code from the ones it calls.
        compiled._cache._cache_file._source_stamp = _stamp(inspect.getfile(function))
    return compiled


@cache
def _stamp(file: str) -> str:
    kernel_files = reachable(
        Path(file),
        PROJECT_ROOT,
        follow=lambda source: bool({"tasks.jit", "numba"} & source.imports),
    )
    return digest_of(kernel_files)
