"""The `graph` option of a study: a bundled name, a file, a URL or a generator."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo

from tasks.graph.graph import Graph
from tasks.graph.transform import TransformOption
from tasks.io.bundled import BUNDLED
from tasks.io.options import ReadOptions
from tasks.sources import generators
from tasks.support.input_file import InputFile
from tasks.support.options import Options, choose

# For estimates only: about what a link takes in a compressed edge list.
_FILE_BYTES_PER_LINK = 4


class GraphSource(Options):
    label: str | None = None
    """What tables and figures call the graph."""
    transform: TransformOption | None = None
    """A change made after reading: a name, or a block with `name` and its options."""

    def rough_links(self) -> float:
        """The order of the number of links, for estimates made before the graph exists."""
        raise NotImplementedError


class FileGraph(InputFile, ReadOptions, GraphSource):
    def __str__(self) -> str:
        return self.label or super().__str__()

    def rough_links(self) -> float:
        return self.local().stat().st_size / _FILE_BYTES_PER_LINK


class Generator(GraphSource):
    """Subclassed once per file of `tasks.sources.generators`.

    True coordinates go into the graph's `attributes`.
    """

    def generate(self, seed: int) -> Graph:
        raise NotImplementedError

    def __str__(self) -> str:
        kind = type(self).__module__.rpartition(".")[2].replace("_", "-")
        chosen = " ".join(f"{key}={value}" for key, value in self if key in self.model_fields_set)
        return self.label or f"{kind} {chosen}".strip()


def _pick_source(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, GraphSource):
        return given
    if isinstance(given, Mapping) and "generator" in given:
        return choose(generators, "generator", given, info)
    block = dict(given) if isinstance(given, Mapping) else {"path": given}
    if isinstance(name := block.get("path"), str) and name in BUNDLED:
        block = {"label": name, **block, "path": str(BUNDLED[name])}
    return FileGraph.model_validate(block, context=info.context)


GraphOption = Annotated[
    SerializeAsAny[GraphSource],
    BeforeValidator(_pick_source),
    Field(description="A file, as-22july06, or a block with `path`, `url` or `generator`."),
]
