"""A task's surroundings in a worker process: the user's modules, objects and files."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np

from runner.execution.backend import packed_objects
from runner.execution.watchdog import Logbook
from runner.execution.work import Compute, Order, perform
from tasks.protocol.parcel import Parcel, pack, unpack
from tasks.protocol.user_code import Source, UserCode

MOST_BYTES_SENT = 256 << 20

_log = logging.getLogger("geodesica")


@dataclass(frozen=True)
class Setup:
    """What every task of a run shares."""

    token: str
    folder: Path
    cwd: Path
    search: list[str]
    sources: dict[str, Source]
    live: Parcel | None
    """None if the campaign has nothing of the user's."""
    files: Parcel | None
    """What `files_to_send` gave, if there may be other nodes."""


def setup_for(code: UserCode, *, other_nodes: bool = False) -> Setup:
    live = packed_objects(code) if code.live else None
    has_code = bool(code.sources) or any(map(callable, code.live))
    files = pack(files_to_send(code)) if has_code and other_nodes else None
    return Setup(code.token, code.folder, code.cwd, code.search, code.sources, live, files)


def files_to_send(code: UserCode) -> dict[str, np.ndarray]:
    """What the code is known to read beside the campaign, the smallest first up to the limit.

    Code that needs other files runs on the driver's node.
    """
    inside = [x for x in code.files if x.is_relative_to(code.folder) and x.is_file()]
    files, room = {}, MOST_BYTES_SENT
    for size, file in sorted((file.stat().st_size, file) for file in inside):
        if (room := room - size) >= 0:
            with suppress(OSError):
                files[file.relative_to(code.folder).as_posix()] = np.fromfile(file, np.uint8)
    if files:
        _log.warning("Sending to the cluster, for your code: %s", shorten(", ".join(files), 300))
    return files


_current: dict[str, tuple[UserCode, list[Any], Logbook]] = {}


def serve(
    task: int,
    order: Parcel,
    shared: Parcel,
    values: Sequence[dict[str, Parcel]],
    scratch: Path,
    *,
    away: bool = False,
) -> tuple[Parcel, dict[str, Parcel]]:
    """`scratch` is the run's folder on this machine, which is `away` from the driver or not."""
    setup: Setup = unpack(shared)
    if setup.token not in _current:
        _current.clear()
        logbook = Logbook(scratch)
        mirror = _mirror(setup, setup.files, scratch) if away and setup.files else ""
        _current[setup.token] = *_settle(setup, mirror), logbook
    code, live, logbook = _current[setup.token]
    logbook.task, logbook.first_error = task, None
    held = {key: parcel for each in values for key, parcel in each.items()}
    with _remarks() as remarks, nullcontext() if setup.live is None else _surroundings(code):
        opened: Order = unpack(order, live)
        receipt, made = perform(opened, held, code, live, logbook)
    receipt.remarks = remarks
    own = any(isinstance(job, Compute) and job.call.own for job in opened.jobs)
    receipt.from_copy = bool(code.watch.mirror) and own
    if code.watch.mirror and not own:
        receipt.read = {}
    return pack(receipt), made


def _settle(setup: Setup, mirror: str) -> tuple[UserCode, list[Any]]:
    def here(path: Path | str) -> Path:
        return Path(f"{mirror}{path}")

    sources = {name: replace(x, file=str(here(x.file))) for name, x in setup.sources.items()}
    code = UserCode(here(setup.folder), here(setup.cwd), setup.search, sources)
    code.watch.mirror = mirror
    if setup.live is None:
        return code, []
    with _surroundings(code), code.watch.watching():
        return code, unpack(setup.live)


def _mirror(setup: Setup, files: Parcel, scratch: Path) -> str:
    """A private folder under which this worker has the driver's paths, until the run ends."""
    root = str(Path(tempfile.mkdtemp(dir=scratch)).resolve())
    for folder in (setup.cwd, setup.folder):
        Path(f"{root}{folder}").mkdir(parents=True, exist_ok=True)
    for name, content in unpack(files).items():
        file = Path(f"{root}{setup.folder}", name)
        file.parent.mkdir(parents=True, exist_ok=True)
        content.tofile(file)
    return root


@contextmanager
def _surroundings(code: UserCode) -> Iterator[None]:
    with chdir(code.cwd), code.active():
        yield


@contextmanager
def _remarks() -> Iterator[list[str]]:
    """Collects what is logged, for the driver to say."""
    remarks: list[str] = []

    def divert(record: logging.LogRecord) -> bool:
        remarks.append(record.getMessage())
        return False

    _log.addFilter(divert)
    try:
        yield remarks
    finally:
        _log.removeFilter(divert)
