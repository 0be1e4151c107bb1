"""Where Geodesica's own files are, and the folder that it works in."""

import os
from pathlib import Path

from tasks.support.errors import InputError

# The folder that holds `tasks`: the checkout, or the `geodesica` package of a wheel.
PROJECT_ROOT = Path(__file__).resolve().parents[2]
IN_WHEEL = __name__.startswith("geodesica.")
# What the import path of another process needs, to find this very code.
IMPORT_ROOT = PROJECT_ROOT.parent if IN_WHEEL else PROJECT_ROOT
_PACKAGES = ("geodesica",) if IN_WHEEL else ("geodesica", "runner", "tasks")
_last_folder = os.environ.get("PWD", "")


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
