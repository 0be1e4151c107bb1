"""A results folder, local or remote, in which each file appears whole or not at all."""

import hashlib
import uuid
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import fs

from runner.secrets import without_secrets
from tasks.support.errors import InputError

# One empty file per content that we published, named by its hash.
LEDGER = "runs/written"
REQUESTS_AT_ONCE = 16
_ONE_REQUEST_BYTES = 4 << 20


class Folder:
    def __init__(self, location: str | Path) -> None:
        text = str(location)
        if "://" in text:
            self.name = without_secrets(text)
            try:
                self._files, self._root = fs.FileSystem.from_uri(text)
            except (pa.ArrowException, OSError) as error:
                # The library's message may quote any part of the address.
                cause = "percent-encode the credentials, or give them in the environment"
                raise InputError(
                    f"Cannot open {self.name}: {cause if '@' in text else error}."
                ) from None
        else:
            self.name = text
            self._files = fs.LocalFileSystem()
            self._root = Path(text).expanduser().absolute().as_posix()
        self.local = Path(self._root) if isinstance(self._files, fs.LocalFileSystem) else None
        if self.local and self.local.is_file():
            raise InputError(f"{self.name} is a file. Give a results folder, such as results/NAME.")

    def sizes(self, subfolder: str, *, recursive: bool = False) -> dict[str, int]:
        """The size of each file under `subfolder`, by its path from there."""
        base = self._path(subfolder)
        selector = fs.FileSelector(base, allow_not_found=True, recursive=recursive)
        return {
            info.path[len(base) + 1 :]: info.size
            for info in self._files.get_file_info(selector)
            if info.is_file
        }

    def exists(self, name: str) -> bool:
        return self._files.get_file_info(self._path(name)).type != fs.FileType.NotFound

    def open(self, name: str) -> pa.NativeFile:
        return self._files.open_input_file(self._path(name))

    def read(self, name: str) -> bytes:
        with self.open(name) as stream:
            return stream.read()

    def write(self, name: str, *parts: Any) -> None:
        """Replace a file with these bytes or arrays, one after another."""
        target = self._path(name)
        parent = target.rpartition("/")[0]
        # pyarrow publishes an upload even if its writing was cut short. So a large one goes to
        # a scratch name, and a small one is one request, from a thread that Ctrl-C does not reach.
        direct = not self.local and sum(map(len, parts)) < _ONE_REQUEST_BYTES
        scratch = f"{parent}/.{uuid.uuid4().hex}.part"
        try:
            if self.local:
                self._files.create_dir(parent)
            if direct:
                with ThreadPoolExecutor(1) as aside:
                    aside.submit(self._upload, target, (b"".join(parts),)).result()
            else:
                self._upload(scratch, parts)
                self._files.move(scratch, target)
        except OSError as error:
            cause = error.strerror if error.errno is None else str(error).rpartition("] ")[2]
            raise InputError(
                f"Cannot write {name} in {self.name}: {cause or error}. "
                "Finished work is kept: mend this and run again."
            ) from error
        finally:
            with suppress(OSError):
                if not direct:
                    self._files.delete_file(scratch)

    def _upload(self, path: str, parts: tuple[Any, ...]) -> None:
        with self._files.open_output_stream(path, compression=None) as sink:
            for part in parts:
                sink.write(part)

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._files.delete_file(self._path(name))

    def publish(self, files: Mapping[str, Any]) -> None:
        """Write files that users see, by name, replacing only what Geodesica wrote itself."""

        def one(name: str) -> None:
            # Noted first, so that an existing file with this very content counts as ours.
            self.claim(files[name])
            self.refuse_foreign([name])
            self.write(name, files[name])

        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            list(pool.map(one, files))

    def claim(self, content: Any) -> None:
        """Count a file with this content as ours."""
        self.write(f"{LEDGER}/{digest_of(content)}", b"")

    def is_ours(self, name: str) -> bool:
        with self.open(name) as stream:
            digest = hashlib.sha256()
            while block := stream.read(1 << 24):
                digest.update(block)
            return stream.size() == 0 or self.exists(f"{LEDGER}/{digest.hexdigest()[:32]}")

    def refuse_foreign(self, names: Iterable[str]) -> None:
        for name in names:
            if self.exists(name) and not self.is_ours(name):
                raise InputError(
                    f"{self.name}/{name} was not written by Geodesica, or was edited since, so it "
                    "will not be replaced. Move it away, or use another folder."
                )

    def _path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}"


def digest_of(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
