"""The one place for numba's settings."""

import getpass
import hashlib
import logging
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import caching, event
from numba.core.compiler_lock import global_compiler_lock

from tasks.support.clock import discount
from tasks.support.files import PROJECT_ROOT

# Lets loops vectorise, yet keeps infinities and NaN, which blanket fastmath would assume away.
VECTORISE = {"reassoc", "contract", "nsz", "arcp"}
_OWN_IMPORT = re.compile(r"^from (?:geodesica\.)?(tasks[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Callable[..., Any] | None = None, /, **settings: Any) -> Any:
    """Compile a function with numba and cache it. Use as `@kernel` or `@kernel(inline=...)`."""
    if function is None:
        return partial(kernel, **settings)
    usual_settings: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    settings = usual_settings | {"no_cfunc_wrapper": True} | settings
    cached = _cache_folder(function.__code__.co_filename) is not None
    usual = numba.config.CACHE_LOCATOR_CLASSES  # type: ignore[attr-defined]
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"  # type: ignore[attr-defined]
    try:
        compiled: Any = numba.njit(cache=cached, **settings)(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual  # type: ignore[attr-defined]
    if compiled is not function:
        compiled.compile = partial(_compile_once, compiled.compile, function)
    return compiled


@dataclass(eq=False)
class _Announcer(event.Listener):
    """Hears of real compiling only, not of a kernel that is loaded from the cache."""

    cached: bool

    def on_start(self, _: event.Event) -> None:
        _say_compiling(self.cached)

    def on_end(self, _: event.Event) -> None:
        pass


@cache
def _say_compiling(cached: bool) -> None:
    again = "Later runs start at once." if cached else "Set NUMBA_CACHE_DIR to keep the result."
    logging.getLogger("geodesica").info(
        "Compiling for this machine on first use, which can take half a minute. %s", again
    )


class Locator(caching.InTreeCacheLocator):
    """Where a kernel's machine code is kept, and what makes it out of date."""

    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        self._function, self._file = function, file

    def get_cache_path(self) -> str:
        return str(_cache_folder(self._file))

    def get_disambiguator(self) -> str:
        # Other code gets other files: numba unpickles an index before it asks if that is current,
        # and fails if the index names a class that has since been renamed.
        return f"{super().get_disambiguator()}-{_stamp(Path(self._file))[:12]}"

    def get_source_stamp(self) -> tuple[str, str]:
        # numba watches only a kernel's own file, and would serve stale code from the ones it calls.
        # Numbers imported from other files are compiled in as well.
        numbers = [
            each for each in self._function.__globals__.values() if type(each) in (int, float)
        ]
        return _stamp(Path(self._file)), repr(numbers)


@cache
def _cache_folder(file: str) -> Path | None:
    """The first place that can be written: a hardened container may have none."""
    inner = caching.InTreeCacheLocator.get_suitable_cache_subpath(file)
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    places: list[Callable[[], Path]] = [
        lambda: Path(chosen, inner) if chosen else Path(file).with_name("__pycache__"),
        lambda: Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "numba", inner),
        lambda: _private_scratch() / inner,
    ]
    for place in places:
        with suppress(OSError, RuntimeError):
            (folder := place()).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _private_scratch() -> Path:
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir(), f"geodesica-kernels-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    facts = folder.lstat()
    # The cache holds code that we run, so nobody else may be able to write it.
    if isinstance(user, int) and (facts.st_uid != user or facts.st_mode & 0o077):
        raise PermissionError(folder)
    return folder


def _compile_once(compile_signature: Callable[[Any], Any], function: Any, signature: Any) -> Any:
    """Of the workers on a machine, one compiles while the rest wait to load its cache.

    The lock must be taken after the kernel is known and before its cache is read. numba has no
    public hook there: its events either name no kernel, or come after the cache was missed.
    """
    with global_compiler_lock, discount(), ExitStack() as held:
        if folder := _cache_folder(function.__code__.co_filename):
            lock = folder / f"{function.__module__}.{function.__name__}.lock"
            # On a file system without locks, each compiles for itself.
            with suppress(OSError, NotImplementedError):
                held.enter_context(FileLock(lock, is_singleton=True))
        with event.install_listener("numba:compile", _Announcer(folder is not None)):
            return compile_signature(signature)


@cache
def _stamp(file: Path) -> str:
    """A digest of a file of kernels and of those that it imports.

    It reads the text as it is: parsing would slow the start of every command.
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
