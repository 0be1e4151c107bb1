"""The data files that a user's function may open, known by the texts that name them."""

import glob
import hashlib
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

# With an ending, so that a row of stars or a regular expression is not taken for one.
_PATTERN = re.compile(r"\*[^/]*\.\w+$")


def content_digest(path: Path) -> str:
    facts = path.stat()
    return _digest(path.absolute(), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)


@lru_cache(256)
def _digest(path: Path, *stamp: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def named_file_digests(texts: Collection[str], folders: Iterable[Path]) -> set[str]:
    """The path and content of each file that a text names or matches, also after a folder."""
    places = {folder.absolute() for folder in folders}
    inner = {path for path, _ in _existing(texts, places, os.path.isdir)} - {"", ".", "/"}
    paths = [*texts, *(f"{folder}/{text}" for folder in inner for text in texts)]
    for pattern, place in itertools.product(list(filter(_PATTERN.search, paths)), places):
        paths += glob.glob(pattern, root_dir=place, recursive=True)  # noqa: PTH207
    return {
        f"{path} {content_digest(Path(file))}"
        for path, file in _existing(paths, places, os.path.isfile)
        # Code is keyed by its meaning.
        if not path.endswith(".py")
    }


def _existing(
    paths: Iterable[str], places: set[Path], exists: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    # Unlike `pathlib`, `os.path` takes any text, and is quick enough for a global of many labels.
    for path, place in itertools.product(paths, places):
        home = os.path.expanduser(path) if path.startswith("~/") else path  # noqa: PTH111
        if exists(found := os.path.join(place, home)):  # noqa: PTH118
            yield path, found
