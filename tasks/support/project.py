"""Where Geodesica's own files are."""

from pathlib import Path

# The folder that holds `tasks`: the checkout, or the `geodesica` package of a wheel.
PROJECT_ROOT = Path(__file__).resolve().parents[2]
IN_WHEEL = __name__.startswith("geodesica.")
# What the import path of another process needs, to find this very code.
IMPORT_ROOT = PROJECT_ROOT.parent if IN_WHEEL else PROJECT_ROOT
_PACKAGES = ("geodesica",) if IN_WHEEL else ("geodesica", "runner", "tasks")


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in _PACKAGES
