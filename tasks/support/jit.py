"""The one place for numba's settings."""

import hashlib
import inspect
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock

from tasks.support.project import PROJECT_ROOT

# Lets loops vectorise, yet keeps infinities and NaN, which blanket fastmath would assume away.
VECTORISE = {"reassoc", "contract", "nsz", "arcp"}
_OWN_IMPORT = re.compile(r"^from (?:geodesica\.)?(tasks[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Callable[..., Any] | None = None, /, **settings: Any) -> Any:
    """Compile a function with numba and cache it. Use as `@kernel` or `@kernel(inline=...)`."""
    if function is None:
        return partial(kernel, **settings)
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **settings)(function)
    if compiled is not function:
        # numba watches only a kernel's own file, and would serve stale code from the ones it calls.
        # Numbers imported from other files are compiled in as well.
        numbers = [each for each in function.__globals__.values() if type(each) in (int, float)]
        stamp = (_stamp(Path(inspect.getfile(function))), repr(numbers))
        compiled._cache._cache_file._source_stamp = stamp
        lock = Path(compiled._cache.cache_path, f"{function.__module__}.{function.__name__}.lock")
        compiled.compile = partial(_compile_once, compiled.compile, lock)
    return compiled


def _compile_once(compile_signature: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    """Of the workers on a machine, one compiles while the rest wait to load its cache."""
    with global_compiler_lock, FileLock(lock, is_singleton=True):
        return compile_signature(signature)


@cache
def _stamp(file: Path) -> str:
    """A digest of a file of kernels and of those that it imports.

    It reads the text as it is: parsing, as stage keys do, would slow the start of every command.
    """
    found = {file: file.read_bytes()}
    waiting = [file]
    while waiting:
        for module, names in _OWN_IMPORT.findall(found[waiting.pop()].decode()):
            stem = PROJECT_ROOT.joinpath(*module.split("."))
            inner = (stem / f"{name}.py" for name in re.findall(r"\w+", names))
            for each in (stem.with_suffix(".py"), *inner):
                if each not in found and each.is_file() and b".jit import" in each.read_bytes():
                    found[each] = each.read_bytes()
                    waiting.append(each)
    return hashlib.sha256(b"".join(sorted(found.values()))).hexdigest()
