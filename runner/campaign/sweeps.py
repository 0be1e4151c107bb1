"""Expanding an experiment's listed cases, zip and grid into settings."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from runner.campaign.document import Document
from runner.campaign.schema import ExperimentKeys
from tasks.sources.graph_source import FileGraph
from tasks.support.options import Place


@dataclass(frozen=True)
class Setting:
    """One swept option's value in one case, and where it was written."""

    key: str
    value: Any
    place: Place


def count_cases(keys: ExperimentKeys) -> int:
    zipped = max(map(len, keys.zip.values()), default=1)
    return len(keys.cases) * zipped * math.prod(map(len, keys.sweep.values())) * keys.replicates


def expand(keys: ExperimentKeys, document: Document, place: Place) -> Iterator[list[Setting]]:
    """Every combination of a listed case, a row of the zip and a point of the grid."""
    _check(keys, document, place)
    listed = [
        [Setting(key, value, (*place, "cases", at, key)) for key, value in case.items()]
        for at, case in enumerate(keys.cases)
    ]
    zipped = list(zip(*_settings(keys.zip, (*place, "zip")), strict=True)) or [()]
    grid = itertools.product(*_settings(keys.sweep, (*place, "sweep")))
    for case, row, point in itertools.product(listed, zipped, grid):
        yield [*case, *row, *point]


def with_value(block: Any, path: list[str], value: Any) -> Any:
    """A copy of nested blocks with one value set."""
    if not path:
        return value
    if block is not None and not isinstance(block, dict):
        # The short form of a block: a graph or its path, or the name of a transform or a method.
        source = "path" if isinstance(block, str) else "graph"
        block = {source if path[0] in FileGraph.model_fields else "name": block}
    block = block or {}
    return block | {path[0]: with_value(block.get(path[0]), path[1:], value)}


def _settings(lists: dict[str, list[Any]], place: Place) -> list[list[Setting]]:
    return [
        [Setting(key, value, (*place, key, at)) for at, value in enumerate(values)]
        for key, values in lists.items()
    ]


def _check(keys: ExperimentKeys, document: Document, place: Place) -> None:
    if len({len(values) for values in keys.zip.values()}) > 1:
        lengths = ", ".join(f"{key} has {len(values)}" for key, values in keys.zip.items())
        raise document.mistake((*place, "zip"), f"the lists must be equally long, but {lengths}.")
    varied = {key: "cases" for case in keys.cases for key in case}
    for section, lists in (("zip", keys.zip), ("sweep", keys.sweep)):
        for key in lists:
            if varied.setdefault(key, section) != section:
                message = f"{key!r} is also varied under {varied[key]!r}. Keep one of them."
                raise document.mistake((*place, section, key), message)
