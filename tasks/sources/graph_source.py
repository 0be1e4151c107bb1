"""The `graph` option of a study: a bundled name, a file, a URL or a generator."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo

from tasks.graph.bundled import BUNDLED
from tasks.graph.graph import Graph
from tasks.graph.reading.options import ReadOptions
from tasks.graph.transform import Transform, TransformOption
from tasks.options import Options, choose
from tasks.protocol.input_file import InputFile
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.sources import generators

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


def graph_stage(source: GraphSource, case: StudyOptions) -> Stage:
    """The stage that gives the graph. A generated one differs from replicate to replicate."""
    plain = source.model_copy(update={"label": None, "transform": None})
    if isinstance(plain, Generator):
        identity = plain.model_dump_json(exclude_defaults=True)
        graph = stage(generate_graph, generator=plain, seed=case.seed_for("graph", identity))
    else:
        graph = stage(load_graph, file=plain)
    links = source.rough_links()
    graph = graph.costing(seconds=links * 1e-6, memory=links * 150)
    if source.transform is None:
        return graph
    return stage(
        transform_graph, graph=graph, transform=source.transform.seeded(case.seed_for("transform"))
    )


def load_graph(file: FileGraph) -> Graph:
    from tasks.graph.reading.read import read_graph

    given = file.model_fields_set & set(ReadOptions.model_fields)
    return read_graph(file.local(), **{name: getattr(file, name) for name in given})


def generate_graph(generator: Generator, seed: int) -> Graph:
    return generator.generate(seed)


def transform_graph(graph: Graph, transform: Transform) -> Graph:
    return transform.apply(graph)
