"""A results folder, local or remote, in which each file appears whole or not at all."""

import hashlib
import random
import re
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from pyarrow import fs

from runner.storage.remote import Answer, Remote
from tasks.support.errors import InputError

# One empty file per content that we published, named by its hash.
LEDGER = "runs/written"
_REQUESTS_AT_ONCE = 16
_ONE_REQUEST_BYTES, _HELD_BYTES = 4 << 20, 1 << 20
_CLAIMS, _CLAIM_SECONDS = "runs/writing", 60


class Folder:
    def __init__(self, location: str | Path) -> None:
        text = str(location)
        self._remote = Remote(text) if "://" in text else None
        if self._remote:
            self.name = self._remote.name
            self._files, self._root = self._remote.files, self._remote.root
        else:
            self.name = text
            self._files = fs.LocalFileSystem()
            self._root = Path(text).expanduser().absolute().as_posix()
        self.local = Path(self._root) if isinstance(self._files, fs.LocalFileSystem) else None
        if self.local and self.local.is_file():
            raise InputError(f"{self.name} is a file. Give a results folder, such as results/NAME.")

    def sizes(self, subfolder: str, *, recursive: bool = False) -> dict[str, int]:
        """The size of each file under `subfolder`, by its path from there."""
        return {name: info.size for name, info in self._list(subfolder, recursive).items()}

    def stats(self, subfolder: str) -> dict[str, tuple[int, int]]:
        """The size and time of each file in `subfolder`, by its path from this folder."""
        listed = self._list(subfolder, recursive=False).items()
        return {f"{subfolder}/{name}": (info.size, info.mtime_ns or 0) for name, info in listed}

    def stats_of(self, names: Iterable[str]) -> dict[str, tuple[int, int]]:
        """The size and time of those of these files that exist."""
        paths = {self._path(name): name for name in names}
        found = self._ask(lambda: self._files.get_file_info(list(paths)))
        listed = zip(paths.values(), found, strict=True)
        return {name: (info.size, info.mtime_ns or 0) for name, info in listed if info.is_file}

    def _list(self, subfolder: str, recursive: bool) -> dict[str, fs.FileInfo]:
        base = self._path(subfolder)
        selector = fs.FileSelector(base, allow_not_found=True, recursive=recursive)
        found = self._ask(lambda: self._files.get_file_info(selector))
        return {info.path[len(base) + 1 :]: info for info in found if info.is_file}

    def exists(self, name: str) -> bool:
        found = self._ask(lambda: self._files.get_file_info(self._path(name)))
        return found.type != fs.FileType.NotFound

    def open(self, name: str) -> pa.NativeFile:
        return self._ask(lambda: self._files.open_input_file(self._path(name)))

    def read(self, name: str, offset: int = 0, size: int | None = None) -> bytes:
        """A file, or as much of this part of it as exists."""

        def request() -> bytes:
            with self._files.open_input_file(self._path(name)) as stream:
                left = max(stream.size() - offset, 0)
                return stream.read_at(left if size is None else min(size, left), offset)

        return self._ask(request)

    def hold(self, name: str) -> pa.NativeFile | None:
        """A file as it is now, if it exists: a small one in memory, and a large one open."""
        try:
            stream = self.open(name)
        except FileNotFoundError:
            return None
        if stream.size() > _HELD_BYTES:
            return stream
        with stream:
            return pa.BufferReader(self._ask(stream.read))

    def write(self, name: str, *parts: Any) -> None:
        """Replace a file with these bytes or arrays, one after another."""
        target = self._path(name)
        parent = target.rpartition("/")[0]
        # pyarrow publishes an upload even if its writing was cut short. So a large one goes to
        # a scratch name, and a small one is one request.
        direct = not self.local and sum(map(len, parts)) < _ONE_REQUEST_BYTES
        scratch = f"{parent}/.{uuid.uuid4().hex}.part"
        try:
            if self.local:
                self._files.create_dir(parent)
            if direct:
                self._ask(lambda: self._upload(target, (b"".join(parts),)))
            else:
                self._ask(lambda: self._upload(scratch, parts))
                self._ask(lambda: self._files.move(scratch, target))
        except OSError as error:
            cause = error.strerror if error.errno is None else str(error).rpartition("] ")[2]
            raise InputError(
                f"Cannot write {name} in {self.name}: {cause or error}. "
                "Finished work is kept: mend this and run again."
            ) from error
        finally:
            with suppress(OSError):
                if not direct:
                    self._ask(lambda: self._files.delete_file(scratch))

    def _upload(self, path: str, parts: tuple[Any, ...]) -> None:
        with self._files.open_output_stream(path, compression=None) as sink:
            for part in parts:
                sink.write(part)

    @contextmanager
    def scratch(self) -> Iterator["Folder"]:
        """An empty local folder, whose files this one can `take`."""
        beside = self.local and self.local / "runs"
        try:
            with TemporaryDirectory(prefix=".scratch-", dir=beside) as name:
                yield Folder(name)
        except OSError as error:
            raise InputError(
                f"Cannot write the tables of {self.name}: {error}. "
                "Finished work is kept: mend this and run again."
            ) from error

    def take(self, scratch: "Folder", name: str) -> None:
        if self.local:
            (self.local / name).parent.mkdir(exist_ok=True)
            self._files.move(scratch._path(name), self._path(name))
        else:
            with pa.memory_map(scratch._path(name)) as content:
                self.write(name, content.read_buffer())

    def copy(self, name: str, to: str) -> None:
        if self.local:
            (self.local / to).parent.mkdir(parents=True, exist_ok=True)
        self._ask(lambda: self._files.copy_file(self._path(name), self._path(to)))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out for a moment.

        Object stores have no locks. So a run writes a claim, and goes ahead if it then sees no
        other. The claim of a run that was killed lapses.
        """
        while True:
            own = f"{_CLAIMS}/{time.time():.0f}-{uuid.uuid4().hex}"
            try:
                self.write(own, b"")
                claims = (name for name in self.sizes(_CLAIMS) if re.fullmatch(r"\d+-\w+", name))
                live = [x for x in claims if time.time() - int(x.split("-")[0]) < _CLAIM_SECONDS]
                if len(live) <= 1:
                    yield
                    return
            finally:
                self.delete(own)
            time.sleep(random.SystemRandom().uniform(0.02, 0.3))

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._ask(lambda: self._files.delete_file(self._path(name)))

    def publish(self, files: Mapping[str, Any]) -> None:
        """Write files that users see, by name, replacing only what Geodesica wrote itself."""

        def one(name: str) -> None:
            # Noted first, so that an existing file with this very content counts as ours.
            self.claim(digest_of(files[name]))
            self.refuse_foreign([name])
            self.write(name, files[name])

        self.for_each(one, files)

    def for_each(self, request: Callable[[str], Answer], names: Iterable[str]) -> list[Answer]:
        """Several at a time, since each request to an object store takes a while."""
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool, self.hurrying_if_interrupted():
            return list(pool.map(request, names))

    @contextmanager
    def hurrying_if_interrupted(self) -> Iterator[None]:
        """After Ctrl-C in the block, other threads no longer wait out an outage."""
        try:
            yield
        except KeyboardInterrupt:
            if self._remote:
                self._remote.hurry()
            raise

    def claim(self, digest: str) -> None:
        """Count a file with this content as ours."""
        self.write(f"{LEDGER}/{digest}", b"")

    def digest(self, name: str) -> str:
        with self.open(name) as stream:
            digest = hashlib.sha256()
            while block := self._ask(lambda: stream.read(1 << 20)):
                digest.update(block)
        return digest.hexdigest()[:32]

    def is_ours(self, name: str) -> bool:
        return (digest := self.digest(name)) == digest_of(b"") or self.exists(f"{LEDGER}/{digest}")

    def refuse_foreign(self, names: Iterable[str]) -> None:
        for name in names:
            if self.exists(name) and not self.is_ours(name):
                raise InputError(
                    f"{self.name}/{name} was not written by Geodesica, or was edited since, so it "
                    "will not be replaced. Move it away, or use another folder."
                )

    def _ask(self, request: Callable[[], Answer]) -> Answer:
        return self._remote.ask(request) if self._remote else request()

    def _path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}"


def digest_of(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
