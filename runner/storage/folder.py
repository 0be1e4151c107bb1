"""A results folder, local or remote, in which each file appears whole or not at all."""

import hashlib
import io
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

import pyarrow as pa
from pyarrow import fs

from runner.storage.secrets import without_secrets
from tasks.support.errors import InputError

# One empty file per content that we published, named by its hash.
_LEDGER = "runs/written"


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

    def write(self, name: str, content: bytes | IO[bytes]) -> None:
        target = self._path(name)
        parent, _, base = target.rpartition("/")
        # An object store shows an upload only once it is whole, and has no folders to make.
        scratch = f"{parent}/.{uuid.uuid4().hex}.{base}" if self.local else target
        try:
            if self.local:
                self._files.create_dir(parent)
            with self._files.open_output_stream(scratch, compression=None) as sink:
                shutil.copyfileobj(
                    io.BytesIO(content) if isinstance(content, bytes) else content, sink
                )
            if self.local:
                self._files.move(scratch, target)
        except OSError as error:
            cause = error.strerror if error.errno is None else str(error).rpartition("] ")[2]
            raise InputError(
                f"Cannot write {name} in {self.name}: {cause or error}. "
                "Finished work is kept: mend this and run again."
            ) from error
        finally:
            if self.local:
                with suppress(OSError):
                    Path(scratch).unlink()

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._files.delete_file(self._path(name))

    def publish(self, name: str, content: IO[bytes]) -> None:
        """Write a file that users see, replacing only what Geodesica wrote itself."""
        # Noted first, so that an existing file with this very content counts as ours.
        self.write(f"{_LEDGER}/{digest_of(content)}", b"")
        self.refuse_foreign([name])
        content.seek(0)
        self.write(name, content)

    def is_ours(self, name: str) -> bool:
        with self.open(name) as stream:
            return stream.size() == 0 or self.exists(f"{_LEDGER}/{digest_of(stream)}")

    def refuse_foreign(self, names: Iterable[str]) -> None:
        for name in names:
            if self.exists(name) and not self.is_ours(name):
                raise InputError(
                    f"{self.name}/{name} was not written by Geodesica, or was edited since, so it "
                    "will not be replaced. Move it away, or use another folder."
                )

    def _path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}"


def digest_of(stream: IO[bytes]) -> str:
    stream.seek(0)
    digest = hashlib.sha256()
    while block := stream.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()[:32]
