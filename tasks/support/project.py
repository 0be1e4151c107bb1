"""Where Geodesica's own files are."""

from pathlib import Path

# The folder that holds `tasks`: the checkout, or the `geodesica` package of a wheel.
PROJECT_ROOT = Path(__file__).resolve().parents[2]
