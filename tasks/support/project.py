"""Where Geodesica's own files are."""

from pathlib import Path

# The folder that holds `tasks`: the checkout, or the `geodesica` package of a wheel.
PROJECT_ROOT = Path(__file__).resolve().parents[2]
_PACKAGES = (
    ("geodesica",) if __name__.startswith("geodesica.") else ("geodesica", "runner", "tasks")
)


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in _PACKAGES
