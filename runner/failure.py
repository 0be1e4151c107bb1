"""Why a piece of work failed, as it is shown and stored."""

import sysconfig
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from runner.secrets import without_secrets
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
    kind: Literal["error", "timeout", "crash"] = "error"


def failure_from(error: BaseException, prefix: str = "", *, traced: bool = True) -> Failure:
    """An exception in words, with its traceback if `traced`, and without credentials."""
    details = ""
    if isinstance(error, InputError):
        cause = str(error)
    elif isinstance(error, MemoryError):
        cause = f"{OUT_OF_MEMORY} {error}".strip()
    else:
        cause = f"{type(error).__name__}: {error}{_users_line(error)}"
        details = "".join(traceback.format_exception(error)) if traced else ""
    return Failure(without_secrets(prefix + cause), without_secrets(details))


def _users_line(error: BaseException) -> str:
    """Where the error left the user's own code, if it passed through any."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_absolute() and not any(each in file.parents for each in _LIBRARY_FOLDERS):
            # Jupyter names a cell's file by a number that the user never sees.
            place = frame.name if file.stem.isdigit() else file.name
            return f" ({place}, line {frame.lineno})"
    return ""
