"""The stages that the routing studies share: reading routes, and a topology with its map."""

from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field

from tasks.embedding.embedder import EmbedderOption
from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph
from tasks.io.read import GraphLike
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.routing.records import Tally, log_remarks
from tasks.routing.sources import route_batches
from tasks.routing.topology import Topology, read_topology
from tasks.sources.graph_source import FileGraph
from tasks.sources.source import GraphSource
from tasks.studies.graph_stages import embedding_stage, for_case, graph_stage
from tasks.support.input_file import InputFile

RouteFiles = Annotated[
    tuple[InputFile, ...],
    Field(min_length=1),
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
]


class TopologyOptions(StudyOptions):
    embedder: EmbedderOption | None = None


def topology_stages(
    source: GraphSource, missing: float, case: TopologyOptions
) -> tuple[Stage, ...]:
    """The whole topology, the one that lacks a share of its links, and the latter's map."""
    links = source.rough_links()
    if isinstance(source, FileGraph):
        whole = stage(load_topology, file=for_case(source, case))
    else:
        whole = stage(topology_of, graph=graph_stage(source, case))
    seen = stage(thin_topology, topology=whole, missing=missing, seed=case.seed_for("damage"))
    graph, seed = stage(graph_of, topology=seen), case.seed_for("map")
    mapped = embedding_stage(graph, links, missing=missing, embedder=case.embedder, seed=seed)
    return whole, seen, mapped


def routes_stage(files: tuple[InputFile, ...], *, prefixes: bool) -> Stage:
    size = sum(file.local().stat().st_size for file in files)
    return stage(load_routes, files=list(files), prefixes=prefixes).costing(seconds=size * 1e-6)


def load_topology(file: FileGraph) -> Topology:
    return topology_of(file.local(), transform=file.transform, **file.reading_options())


def topology_of(graph: GraphLike, **reading: Any) -> Topology:
    topology, remarks = read_topology(graph, **reading)
    log_remarks(remarks)
    return topology


def thin_topology(topology: Topology, missing: float, seed: int) -> Topology:
    """Relationships count only on links that are left, so none of a removed link is seen."""
    return Topology(thin_links(topology.graph, missing, seed=seed), topology.relationships)


def graph_of(topology: Topology) -> Graph:
    return topology.graph


def load_routes(files: list[InputFile], prefixes: bool) -> pd.DataFrame:
    """The distinct paths or, with `prefixes`, the distinct routes in the order of the files."""
    columns = ["path", "prefix"] if prefixes else ["path"]
    tally = Tally()
    batches = route_batches([file.local() for file in files], tally)
    distinct = pd.concat(batch[columns].drop_duplicates() for batch in batches).drop_duplicates()
    log_remarks(tally.losses())
    return distinct.reset_index(drop=True) if prefixes else distinct.sort_values("path")
