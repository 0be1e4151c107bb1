"""Why a piece of work failed, as it is shown and stored."""

import re
import sysconfig
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tasks.support.errors import InputError, without_secrets
from tasks.support.files import PROJECT_ROOT

OUT_OF_MEMORY = "it ran out of memory. Use a machine with more, fewer workers or a smaller graph."
PROCESS_DIED = (
    "its process died without a word, even when it ran alone: it was killed, most often for lack "
    "of memory, or it ended itself."
)
_FRAME = re.compile(r'File "(.*)", line (\d+),? in (.*)')
_LIBRARY_FOLDERS = [
    *(PROJECT_ROOT / package for package in ("tasks", "runner")),
    *(Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")),
]


@dataclass(frozen=True)
class Failure:
    cause: str
    details: str = ""
    kind: Literal["error", "timeout", "crash"] = "error"

    def __post_init__(self) -> None:
        for name in ("cause", "details"):
            object.__setattr__(self, name, without_secrets(getattr(self, name)))


def failure_from(error: BaseException, prefix: str = "", *, traced: bool = True) -> Failure:
    """An exception in words, with its traceback if `traced`."""
    details = ""
    if isinstance(error, InputError):
        cause = str(error)
    elif isinstance(error, MemoryError):
        cause = f"{OUT_OF_MEMORY} {error}".strip()
    else:
        steps = reversed(list(traceback.walk_tb(error.__traceback__)))
        frames = ((x.f_code.co_filename, line, x.f_code.co_name) for x, line in steps)
        cause = f"{type(error).__name__}: {error}{_users_line(frames)}"
        details = "".join(traceback.format_exception(error)) if traced else ""
    return Failure(prefix + cause, details)


def out_of_time(limit: float, account: str) -> Failure:
    cause = f"it was ended after its timeout of {limit:g} s{_users_line(_frames_in(account))}"
    return Failure(cause, account, "timeout")


def crashed(account: str) -> Failure:
    """From what `faulthandler` wrote."""
    signal = account.partition("\n")[0].removeprefix("Fatal Python error: ")
    cause = f"its process crashed: {signal}{_users_line(_frames_in(account))}"
    return Failure(cause, account, "crash")


def is_users_file(name: str) -> bool:
    file = Path(name)
    return file.is_absolute() and not any(map(file.is_relative_to, _LIBRARY_FOLDERS))


def _frames_in(account: str) -> list[tuple[str, int, str]]:
    """The innermost first, which is the order of `faulthandler` and the reverse of a traceback."""
    frames = [(file, int(line), name) for file, line, name in _FRAME.findall(account)]
    return frames[::-1] if account.startswith("Traceback") else frames


def _users_line(frames: Iterable[tuple[str, int, str]]) -> str:
    """The innermost place in the user's own code, if there is one."""
    for name, line, function in frames:
        if is_users_file(name):
            # Jupyter names a cell's file by a number that the user never sees.
            return f" ({function if Path(name).stem.isdigit() else Path(name).name}, line {line})"
    return ""
