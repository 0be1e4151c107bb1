"""Geodesica's public API. Each name is imported on first use, so `import geodesica` is quick."""

import importlib
from typing import Any

_HOMES = {
    "main": "runner.cli",
    "InputError": "tasks.errors",
    "IncompleteError": "runner.run",
    "run": "runner.run",
    "plan": "runner.run",
    "status": "runner.results.status",
    "report": "runner.results.report",
    "load_results": "runner.results.load",
    "campaigns": "runner.campaign.shipped",
    "Graph": "tasks.graph.graph",
    "read_graph": "tasks.graph.reading.read",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'geodesica' has no attribute {name!r}")
    # In a wheel this file is a package that holds `tasks` and `runner`.
    prefix = f"{__package__}." if __package__ else ""
    return getattr(importlib.import_module(prefix + _HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
