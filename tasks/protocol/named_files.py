"""The data files that a user's function may open, known by the texts that name them."""

import hashlib
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path


def content_digest(path: Path) -> str:
    facts = path.stat()
    return _digest(path.absolute(), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)


@lru_cache(256)
def _digest(path: Path, *stamp: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def named_file_digests(texts: Iterable[str], folders: Iterable[Path]) -> set[str]:
    """For each text that is a file's path from one of `folders`, that text and its content."""
    places = {folder.absolute() for folder in folders}
    return {
        f"{text} {content_digest(folder / text)}"
        for text in texts
        for folder in places
        # Code is keyed by its meaning. Unlike `Path.is_file`, `isfile` takes any text.
        if not text.endswith(".py") and os.path.isfile(folder / text)  # noqa: PTH113
    }
