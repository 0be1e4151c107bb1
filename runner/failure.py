"""Why a piece of work failed, as it is shown and stored."""

import sysconfig
import traceback
from dataclasses import dataclass
from pathlib import Path

from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.project import PROJECT_ROOT

OUT_OF_MEMORY = "it ran out of memory. Use a machine with more, fewer workers or a smaller graph."
_LIBRARY_FOLDERS = [
    *(PROJECT_ROOT / package for package in ("tasks", "runner")),
    *(Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")),
]


@dataclass(frozen=True)
class Failure:
    cause: str
    details: str = ""


def failure_from(error: BaseException, prefix: str = "") -> Failure:
    if isinstance(error, InputError):
        return Failure(f"{prefix}{error}")
    if isinstance(error, MemoryError):
        return Failure(f"{prefix}{OUT_OF_MEMORY} {error}".strip())
    details = "".join(traceback.format_exception(error))
    cause = f"{prefix}{type(error).__name__}: {error}{_users_line(error)}"
    if isinstance(error, AttributeError) and isinstance(error.obj, Graph):
        cause += ". This is Geodesica's Graph: to_networkx() and to_igraph() convert it."
    return Failure(cause, details)


def _users_line(error: BaseException) -> str:
    """Where the error left the user's own code, if it passed through any."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_absolute() and not any(each in file.parents for each in _LIBRARY_FOLDERS):
            # Jupyter names a cell's file by a number that the user never sees.
            place = frame.name if file.stem.isdigit() else file.name
            return f" ({place}, line {frame.lineno})"
    return ""
