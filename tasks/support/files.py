"""Files: where our own are, their endings and digests, and replacing one in a single step."""

import hashlib
import os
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

# The folder that holds `tasks`: the checkout, or the `geodesica` package of a wheel.
PROJECT_ROOT = Path(__file__).resolve().parents[2]
IN_WHEEL = __name__.startswith("geodesica.")
# What the import path of another process needs, to find this very code.
IMPORT_ROOT = PROJECT_ROOT.parent if IN_WHEEL else PROJECT_ROOT
_PACKAGES = ("geodesica",) if IN_WHEEL else ("geodesica", "runner", "tasks")
_last_folder = os.environ.get("PWD", "")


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


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in _PACKAGES


def current_folder() -> Path:
    """If it has been replaced, as Ray may do to a job's, this enters the new one of its name."""
    global _last_folder
    try:
        _last_folder = str(Path.cwd())
    except FileNotFoundError:
        if not (_last_folder and Path(_last_folder).is_dir()):
            raise InputError(
                f"The working directory {_last_folder} has been deleted. Start again from one "
                "that exists, or submit the job again."
            ) from None
        os.chdir(_last_folder)
    return Path(_last_folder)
