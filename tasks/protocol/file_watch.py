"""The files that a user's code really opens, lists and imports, as Python's audit events tell.

A compiled reader, such as pyarrow's, raises no event; the editions allow for that.
"""

import math
import os
import stat
import sys
import sysconfig
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from tasks.protocol.reach import meaning_of
from tasks.support.files import PROJECT_ROOT, content_digest, current_folder

MOST_FILES = 20_000
# A larger file counts by its size and time, since reading it all might cost more than the study.
_MOST_BYTES_HASHED = 256 << 20

# A file's digest, or a folder's names; None if there is no such thing.
State: TypeAlias = str | list[str] | None

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/", "/System/", "/Library/")
_OURS = tuple(f"{PROJECT_ROOT / name}{os.sep}" for name in ("runner", "tasks"))
_WRITING = os.O_WRONLY | os.O_RDWR
_LAUNCHES = {"os.system", "subprocess.Popen"}
_EVENTS = {"open", "os.listdir", "os.rename", "os.scandir", "os.stat", "tempfile.mkdtemp"}
_EVENTS |= _LAUNCHES
# These read source text for a traceback or a compiler, or look for modules and fonts.
_BOOKKEEPERS = {"importlib", "linecache", "matplotlib", "numba", "tokenize", "zipimport"}

_stat = os.stat
_watches: list["FileWatch"] = []
# The threads that are inside the hook, whose own reading raises events too.
_noting: set[int] = set()


class RunsProgram:
    """Options of a stage of ours that runs a program of the user's, which cannot be watched."""

    def folders(self) -> list[Path]:
        """Where the program may find its other files, apart from the campaign's folder."""
        raise NotImplementedError


@dataclass
class FileWatch:
    """What was read and written, under names that hold wherever the campaign's folder is.

    A name is `KIND:PATH`, where PATH is relative if it is inside `folder`. The kinds are `file`,
    `code`, `folder` for a listing and `path` for a test of existence. What an option names is a
    `named file`, or a `named folder` with a `named part` for each file in it.
    """

    folder: Path
    mirror: str = ""
    """Where a worker keeps its copy of the driver's files, if it has one."""
    read: dict[str, State] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    """The code's own output, or what may be that of a program or a library that it called."""
    _scratch: set[Path] = field(default_factory=set)
    _since: float = 0.0
    _launched: float = math.inf
    """When the code last started another program."""

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        self._since, self._launched = _file_time(), math.inf
        _watches.append(self)
        if self.mirror:
            # A test of existence raises no event, and a copy lacks most of the driver's files.
            os.stat = self._noting_stat
        try:
            yield
        finally:
            os.stat = _stat
            _watches.pop()

    def _noting_stat(self, path: Any, **options: Any) -> os.stat_result:
        try:
            return _stat(path, **options)
        except FileNotFoundError:
            if os.path.abspath(os.fsdecode(path)).startswith(self.mirror):  # noqa: PTH100
                _hear("os.stat", (path,))
            raise

    def state(self, name: str) -> State:
        """What a name stands for now."""
        kind, _, place = name.partition(":")
        path = self.folder / place
        try:
            if kind == "cwd":
                return self.place(current_folder())
            if kind == "path":
                return "present" if path.exists() and not _is_clutter(path) else None
            if kind.endswith("folder"):
                return sorted(each.name for each in path.iterdir() if not _is_clutter(each))
            if not stat.S_ISREG((facts := path.stat()).st_mode):
                return None
            if facts.st_size > _MOST_BYTES_HASHED:
                return f"{facts.st_size} {facts.st_mtime_ns}"
            return meaning_of(path.read_bytes()) if kind == "code" else content_digest(path)
        except (OSError, ValueError):
            return None

    def place(self, path: Any) -> str:
        whole = Path(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100 - also drops ".."
        if whole.is_relative_to(self.folder):
            return whole.relative_to(self.folder).as_posix()
        return str(whole).removeprefix(self.mirror) or os.sep

    def named_by(self, texts: Iterable[str]) -> dict[str, State]:
        """The files and folders that these options' values name."""
        names = []
        bases = {self.folder, current_folder()}
        # Unlike `pathlib`, `os.path` takes any text.
        for path in {base / os.path.expanduser(text) for text in texts for base in bases}:  # noqa: PTH111
            if os.path.isfile(path):  # noqa: PTH113
                names.append(f"named file:{self.place(path)}")
            elif os.path.isdir(path) and not any(_within(base, path) for base in bases):  # noqa: PTH112
                files = list(islice(files_under(path), MOST_FILES))
                names += [f"named part:{self.place(file)}" for file in files]
                folders = {path, *(file.parent for file in files)}
                names += [f"named folder:{self.place(folder)}" for folder in folders]
        return {name: self.state(name) for name in names}

    def notice(self, event: str, details: tuple[Any, ...], caller: str) -> None:
        path, importing = details[0], caller == "importlib"
        if event in _LAUNCHES:
            self._launched = _file_time()
        elif event == "tempfile.mkdtemp":
            self._scratch.add(Path(path))
        elif event == "os.rename":
            self._note("written", details[1])
        elif isinstance(path, int) or (
            caller in _BOOKKEEPERS and not (importing and event == "open")
        ):
            return
        elif event == "os.stat":
            self._note("path", path)
        elif event in ("os.listdir", "os.scandir"):
            self._note("folder", path or ".")
        elif event == "open" and details[2] & _WRITING:
            self._note("written", path)
        elif not importing:
            self._note("file", path)
        elif str(path).endswith((".py", ".pyc")):
            self._note("code", source_from_cache(path) if str(path).endswith("c") else path)

    def _note(self, kind: str, path: Any) -> None:
        place = self.place(path)
        whole = f"{self.folder / place}{os.sep}"
        foreign = Path(place).is_absolute() and whole.startswith(_SYSTEM)
        if foreign or whole.startswith(_OURS) or is_installed(whole) or "__pycache__" in whole:
            return
        absolute = Path(os.fsdecode(path)).absolute()
        if not self._scratch.isdisjoint([absolute, *absolute.parents]):
            return
        if kind == "written":
            self.written.add(place)
        elif (name := f"{kind}:{place}") not in self.read and place not in self.written:
            changed = absolute.stat().st_mtime if kind == "file" and absolute.is_file() else 0
            if changed > self._since:
                self.written.add(place)
            # What another program has just written is its answer, and no input.
            if changed < self._launched:
                self.read[name] = self.state(f"{kind}:{absolute}")


def _file_time() -> float:
    """A file's time is that of the last tick of a coarser clock."""
    return time.time() - 0.01


@cache
def is_installed(file: str) -> bool:
    path = Path(file)
    in_packages = bool({"site-packages", "dist-packages"} & {*path.parts})
    return in_packages or path.is_relative_to(_STANDARD_LIBRARY)


def files_under(folder: Path) -> Iterator[Path]:
    """A user's own files: not hidden ones, environments or results."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(each for each in folders if not _is_clutter(Path(parent, each)))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, files)


def _is_clutter(path: Path) -> bool:
    if path.name.startswith(".") or path.name == "__pycache__":
        return True
    return any(os.path.exists(path / sign) for sign in ("pyvenv.cfg", "runs/plans", "runs/written"))  # noqa: PTH110


def _within(inner: Path, folder: Path) -> bool:
    return inner.resolve().is_relative_to(folder.resolve())


@cache
def _listen() -> None:
    # A hook cannot be removed, so there is one, which does nothing while nobody watches.
    sys.addaudithook(_hear)


def _caller(frame: Any) -> str:
    """The package that asked, past the wrappers of `pathlib`; our own importer is a bookkeeper."""
    wrappers = ("pathlib", "genericpath", __name__)
    while (name := frame.f_globals.get("__name__", "")).startswith(wrappers) and frame.f_back:
        frame = frame.f_back
    return "linecache" if name.endswith("tasks.protocol.user_code") else name.partition(".")[0]


def _hear(event: str, details: tuple[Any, ...]) -> None:
    if event in _EVENTS and _watches and (thread := threading.get_ident()) not in _noting:
        _noting.add(thread)
        try:
            caller = _caller(sys._getframe(1))
            with suppress(TypeError, ValueError, OSError):
                _watches[-1].notice(event, details, caller)
        finally:
            _noting.remove(thread)
