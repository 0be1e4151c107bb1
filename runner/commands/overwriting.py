"""Keeping a command from writing over a file that it reads."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from tasks.errors import InputError

_OUTPUTS = {"out", "plot", "graphml", "shifts", "curve", "unanswered", "genes_out", "terms_out"}
# These commands take a map and give its successor, which may well take its place.
_UPDATES = {("align", "map_file"), ("place", "map_file"), ("embed", "start")}


def keeps_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Refuse, before any work, an output that is one of the command's own input files."""

    @wraps(command)
    def checked(**given: Any) -> None:
        files = [(name, file) for name, value in given.items() for file in _files(name, value)]
        for option, output in (each for each in files if each[0] in _OUTPUTS):
            for name, file in files:
                updated = option == "out" and (command.__name__, name) in _UPDATES
                if name not in _OUTPUTS and not updated and file.samefile(output):
                    raise InputError(
                        f"--{option.replace('_', '-')} {output} would replace the input {file}. "
                        "Name another file."
                    )
        command(**given)

    return checked


def _files(name: str, value: Any) -> list[Path]:
    values = value if isinstance(value, list) else [value]
    named = [
        Path(each) for each in values if each and (isinstance(each, Path) or name == "aliases")
    ]
    return [file for file in named if file.is_file()]
