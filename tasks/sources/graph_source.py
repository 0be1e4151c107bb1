"""The `graph` option of a study: a bundled name, a file, a URL or a generator."""

import bz2
import gzip
import logging
import lzma
import os
import zlib
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from numbers import Number
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo

from tasks.graph.graph import Graph
from tasks.io.options import BUNDLED, ReadOptions
from tasks.io.read import read_graph
from tasks.protocol.user_call import UserCall
from tasks.sources.generate import GENERATORS, Generator
from tasks.sources.source import GraphSource
from tasks.support.errors import InputError
from tasks.support.files import content_digest
from tasks.support.input_file import InputFile
from tasks.support.options import choose

# For estimates only.
_SAMPLE_BYTES, _MOST_BYTES_A_LINK = 1 << 20, 100
_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_counted: dict[tuple[str, str, str], float] = {}
_UNKNOWN_LINKS = 10_000


class FileGraph(InputFile, ReadOptions, GraphSource):
    def __str__(self) -> str:
        return self.label or super().__str__()

    def rough_links(self) -> float:
        path, reading = self.local(), self.reading_options()
        if not os.access(path, os.R_OK):
            return 1
        if (known := (content_digest(path), path.name, repr(reading))) not in _counted:
            _counted[known] = _count_links(path, reading) or _count_lines(path)
        return _counted[known]

    def is_directed(self) -> bool:
        return self.directed

    def reading_options(self) -> dict[str, Any]:
        given = (name for name in ReadOptions.model_fields if name in self.model_fields_set)
        return {name: getattr(self, name) for name in given}


def _count_links(path: Path, reading: dict[str, Any]) -> int:
    """Of a small file. Its remarks and errors are left for the stage that reads it."""
    logger = logging.getLogger("geodesica")
    before, logger.disabled = logger.disabled, True
    try:
        small = path.stat().st_size < _SAMPLE_BYTES
        return read_graph(path, **reading).link_count if small else 0
    except InputError:
        return 0
    finally:
        logger.disabled = before


def _count_lines(path: Path) -> float:
    """As many as if the whole file were like its beginning."""
    size, opener = path.stat().st_size, _UNPACKERS.get(path.suffix.lower(), nullcontext)
    with (
        suppress(OSError, EOFError, lzma.LZMAError, zlib.error),
        path.open("rb") as raw,
        opener(raw) as text,
    ):
        lines = text.read(8 * _SAMPLE_BYTES).count(b"\n")
        return max(lines * size / max(raw.tell(), 1), size / _MOST_BYTES_A_LINK, 1)
    return size


class UserGenerator(UserCall, Generator):
    """`function()` returns a graph, in any form that `read_graph` takes."""

    def generate(self, seed: int) -> Graph:
        return read_graph(self.call(seed))

    def rough_links(self) -> float:
        return _UNKNOWN_LINKS


class GivenGraph(GraphSource):
    """A graph in memory, which a campaign written in Python may hold."""

    graph: Any

    def rough_links(self) -> float:
        return self.graph.link_count

    def is_directed(self) -> bool:
        return self.graph.directed

    def __str__(self) -> str:
        return str(self.label)


def _given_graph(block: dict[str, Any], info: ValidationInfo) -> GivenGraph:
    """Each object is read once, however many cases use it."""
    source = block.pop("graph")
    reading = {key: block.pop(key) for key in block.keys() & ReadOptions.model_fields.keys()}
    known = (info.context or {}).setdefault("graphs", {})
    if (key := (id(source), repr(reading))) not in known:
        known[key] = {"graph": read_graph(source, **reading), "label": f"graph {len(known) + 1}"}
    return GivenGraph.from_block(known[key] | block, info)


def _pick_source(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, GraphSource):
        return given
    if isinstance(given, Mapping) and "generator" in given:
        own = UserGenerator.from_written(given, info, "generator")
        return own or choose(GENERATORS, "generator", given, info)
    written = isinstance(given, str | Number | os.PathLike | None)
    block = dict(given) if isinstance(given, dict) else {"path" if written else "graph": given}
    if isinstance(block.get("graph"), list):
        raise InputError("give one graph. To try each, write 'sweep: {graph: [...]}'.")
    if "graph" in block:
        return _given_graph(block, info)
    if isinstance(name := block.get("path"), str) and name in BUNDLED:
        block = {"label": name, **block, "path": str(BUNDLED[name])}
    return FileGraph.model_validate(block, context=info.context)


GraphOption = Annotated[
    SerializeAsAny[GraphSource],
    BeforeValidator(_pick_source),
    Field(description="A file, as-22july06, or a block with `path`, `url` or `generator`."),
]
