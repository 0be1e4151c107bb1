"""Files: their endings and digests, and replacing one so that no reader sees a part of it."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from tasks.support.errors import InputError

# A table is written as text under any other ending, such as `.txt` or `.edges`.
_OTHER_FORMATS = {
    ".xlsx", ".xls", ".ods", ".json", ".zip", ".html", ".feather", ".h5", ".npy", ".npz", ".pkl",
    ".mat", ".geojson", ".gpkg", ".shp", ".png", ".pdf", ".svg", ".graphml", ".gml", ".gexf",
    ".net", ".mtx", ".sif", ".graph", ".gr", ".tntp",
}  # fmt: skip


def check_figure_name(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"Cannot tell the format of {path}. End it in .png, .pdf or .svg.")


def check_page_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write a page as {path}. End the name in .html.")


def check_table_name(path: Path) -> None:
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"Cannot write {path} in that format. End the name in .csv or .parquet.")


def check_graph_name(path: Path) -> None:
    if path.suffix.lower() in _OTHER_FORMATS - {".graphml"}:
        raise InputError(f"Cannot write {path} in that format. Use .csv, .parquet or .graphml.")


def check_graphml_name(path: Path) -> None:
    if path.suffix.lower() != ".graphml":
        raise InputError(f"Cannot write {path} in that format. End its name with .graphml.")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the same ending, which becomes `path` if the block succeeds."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a regular file. Name a file to write.")
    scratch = target.with_name(f".{uuid.uuid4().hex[:8]}.{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():
            # A private file stays private.
            scratch.touch(target.stat().st_mode & 0o777 | 0o200)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if scratch.exists():
            scratch.unlink()


def content_digest(path: Path) -> str:
    """The SHA-256 of a file, which is read again only if it has been touched."""
    facts = path.stat()
    return _digest(path.absolute(), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)


@lru_cache(100_000)
def _digest(path: Path, *stamp: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def parameters_beside(path: Path) -> Path | None:
    """The `X_parameters.txt` that belongs to a map called `X_coordinates.txt`, if there is one."""
    stem, word, _ = path.name.rpartition("coordinates")
    beside = path.with_name(f"{stem}parameters.txt")
    return beside if word and beside.is_file() else None
