"""Tasks in processes of this machine, which begin at once where Ray would take seconds.

Each core has a pool of one process, so that a crash breaks nothing else. Values pass between
tasks as files, which every reader maps into memory, so that a graph is there only once.
"""

import mmap
import multiprocessing
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from multiprocessing import spawn
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from runner.execution.backend import Backend, Cause, Loss, Task
from runner.execution.process_server import process_context
from runner.execution.watchdog import Entry, read_logbooks
from runner.execution.work import Receipt
from runner.execution.worker import serve, setup_for
from runner.failure import PROCESS_DIED, Failure
from tasks.protocol.parcel import Parcel, pack, unpack
from tasks.protocol.user_code import UserCode
from tasks.support.errors import InputError

_LOOK_SECONDS = 1.0
_ALIGNMENT = 64
_starting = threading.Lock()


class LocalBackend(Backend):
    def __init__(self, code: UserCode, cores: int) -> None:
        self._live, self._cores = list(code.live), cores
        self._context = process_context()
        self._setup = pack(setup_for(code))
        self._scratch = Path(tempfile.mkdtemp(prefix="geodesica-"))
        # A thread for each core hands it the next task, even while the driver is busy.
        self._attendants = ThreadPoolExecutor(cores)
        self._mine = threading.local()
        self._processes: dict[ProcessPoolExecutor, int] = {}
        self._closing = False
        self._free_cores, self._reserving = threading.Semaphore(cores), threading.Lock()
        self._running = 0
        self._ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._looked, self._entries = time.monotonic(), list[Entry]()

    def cores(self) -> int:
        return self._cores

    def room_for_values(self) -> float:
        return 2.0**30

    def has_room(self) -> bool:
        return self._running < 2 * self._cores

    def submit(self, task: Task) -> None:
        self._running += 1
        attending = self._attendants.submit(self._attend, task, pack(task.order, self._live))
        attending.add_done_callback(self._ended.put)

    def finished(self) -> list[tuple[int, Receipt | Loss]]:
        ended: list[tuple[int, Receipt | Loss]] = []
        with suppress(queue.Empty):
            while True:
                ended.append(self._ended.get(block=not ended, timeout=_LOOK_SECONDS).result())
        self._running -= len(ended)
        return ended

    def lingering(self) -> Sequence[Entry]:
        if time.monotonic() - self._looked >= _LOOK_SECONDS:
            self._looked, self._entries = time.monotonic(), read_logbooks(self._scratch)
        return self._entries

    def release(self, number: int) -> None:
        # Windows keeps a file while a worker has it mapped.
        with suppress(OSError):
            (self._scratch / str(number)).unlink()

    def close(self) -> None:
        """A worker that is still running a task is killed."""
        with _starting:
            self._closing = True
        self._attendants.shutdown(wait=False, cancel_futures=True)
        for process in list(self._processes.values()) if self._running else ():
            _kill(process)
        self._attendants.shutdown()
        for pool in self._processes:
            pool.shutdown()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _attend(self, task: Task, order: Parcel) -> tuple[int, Receipt | Loss]:
        with self._reserved(task.reserved_cores):
            try:
                request = (task.number, order, task.sources, self._scratch)
                return task.number, unpack(self._pool().submit(_perform, *request).result())
            except BrokenProcessPool:
                if pool := vars(self._mine).pop("pool", None):
                    _kill(self._processes.pop(pool))
        entries = read_logbooks(self._scratch, dead=[task.number])
        entry = next((each for each in entries if each.task == task.number), None)
        return task.number, Loss(Cause.PROCESS, Failure(PROCESS_DIED, kind="crash"), entry)

    @contextmanager
    def _reserved(self, cores: int) -> Iterator[None]:
        with self._reserving:
            for _ in range(cores):
                self._free_cores.acquire()
        try:
            yield
        finally:
            self._free_cores.release(cores)

    def _pool(self) -> ProcessPoolExecutor:
        """The process of this thread."""
        if not hasattr(self._mine, "pool"):
            settings = (self._setup, dict(os.environ), self._scratch)
            with _starting, _without_main_module():
                if self._closing:
                    raise BrokenProcessPool
                pool = ProcessPoolExecutor(1, self._context, _begin, settings)
                self._processes[pool] = pool.submit(os.getpid).result()
            self._mine.pool = pool
        return self._mine.pool


def _kill(worker: int) -> None:
    """With any programs that its trials have started."""
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(worker, signal.SIGKILL)
        else:
            os.kill(worker, signal.SIGTERM)


@contextmanager
def _without_main_module() -> Iterator[None]:
    """A new process would run the user's script again, and with it the whole campaign."""
    usual = spawn.get_preparation_data

    def preparation(name: str) -> dict[str, Any]:
        return {key: each for key, each in usual(name).items() if not key.startswith("init_main")}

    with mock.patch.object(spawn, "get_preparation_data", preparation):
        yield


# The rest runs in a worker.

_setup: Parcel


def _begin(setup: Parcel, environment: dict[str, str], scratch: Path) -> None:
    global _setup
    _setup = setup
    os.environ.clear()
    os.environ.update({"OMP_NUM_THREADS": "1"} | environment)
    # Ctrl-C is for the driver alone, which decides what follows.
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    else:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a trial prints before it crashes must not be lost in a buffer.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    threading.Thread(target=_end_with_driver, args=(scratch,), daemon=True).start()


def _end_with_driver(scratch: Path) -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    shutil.rmtree(scratch, ignore_errors=True)
    _kill(os.getpid())


def _perform(number: int, order: Parcel, sources: list[int], scratch: Path) -> Parcel:
    values = [_mapped(scratch / str(source)) for source in sources]
    receipt, made = serve(number, order, _setup, values, scratch)
    if made:
        try:
            _save(made, scratch / str(number))
        except OSError as error:
            raise InputError(
                f"Cannot write in the temporary folder {scratch.parent}: {error.strerror}. Free "
                "some space, point TMPDIR at another disk, or use --serial."
            ) from None
    return receipt


def _save(values: dict[str, Parcel], file: Path) -> None:
    """The arrays, then an outline with their places, then the outline's place."""
    outline, arrays = pack(values)
    places = []
    with file.open("wb") as sink:
        for array in arrays:
            places.append((sink.tell(), sink.tell() + array.nbytes))
            sink.write(array.data)
            sink.write(bytes(-sink.tell() % _ALIGNMENT))
        start = sink.tell()
        pickle.dump((outline, places), sink)
        sink.write(start.to_bytes(8))


def _mapped(file: Path) -> dict[str, Parcel]:
    with file.open("rb") as source:
        content = np.frombuffer(mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
    outline, places = pickle.loads(content[int.from_bytes(content[-8:].data) :].data)
    return unpack((outline, [content[start:stop] for start, stop in places]))
