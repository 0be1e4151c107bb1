"""The stages that the routing studies share: reading routes, and a topology with its map."""

from typing import Annotated, cast

import pandas as pd
from pydantic import BeforeValidator, Field

from tasks.embedding.embedder import Embedder, EmbedderOption, Hyperbolic
from tasks.embedding.hyperbolic import AS_IN_PAPERS
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.damage import hide_coordinates, thin_links
from tasks.graph.graph import Graph
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.routing.records import Tally, log_remarks
from tasks.routing.sources import route_batches
from tasks.routing.topology import Topology, read_topology
from tasks.sources.graph_source import FileGraph, GraphSource
from tasks.studies.embedding_stage import costed_as_embedding
from tasks.studies.graph_stages import for_case, graph_stage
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
        whole = stage(bare_topology, graph=graph_stage(source, case))
    seen = stage(thin_topology, topology=whole, missing=missing, seed=case.seed_for("damage"))
    mapped = stage(
        map_topology,
        embedder=case.embedder,
        topology=seen,
        missing=missing,
        seed=case.seed_for("map"),
    )
    return whole, seen, costed_as_embedding(mapped, links)


def routes_stage(files: tuple[InputFile, ...], *, prefixes: bool) -> Stage:
    size = sum(file.local().stat().st_size for file in files)
    return stage(load_routes, files=list(files), prefixes=prefixes).costing(seconds=size * 1e-6)


def load_topology(file: FileGraph) -> Topology:
    reading = file.reading_options()
    topology, remarks = read_topology(file.local(), transform=file.transform, **reading)
    log_remarks(remarks)
    return topology


def bare_topology(graph: Graph) -> Topology:
    topology, remarks = read_topology(graph)
    log_remarks(remarks)
    return topology


def thin_topology(topology: Topology, missing: float, seed: int) -> Topology:
    """Relationships count only on links that are left, so none of a removed link is seen."""
    return Topology(thin_links(topology.graph, missing, seed=seed), topology.relationships)


def map_topology(
    embedder: Embedder | None, topology: Topology, missing: float, seed: int
) -> HyperbolicMap:
    graph = hide_coordinates(topology.graph)
    made = (embedder or Hyperbolic()).embed(graph, missing, seed, **AS_IN_PAPERS)
    return cast(HyperbolicMap, made)


def load_routes(files: list[InputFile], prefixes: bool) -> pd.DataFrame:
    """The distinct paths or, with `prefixes`, the distinct routes."""
    columns = ["path", "prefix"] if prefixes else ["path"]
    tally = Tally()
    batches = route_batches([file.local() for file in files], tally)
    distinct = pd.concat(batch[columns].drop_duplicates() for batch in batches).drop_duplicates()
    log_remarks(tally.losses())
    return distinct.sort_values(columns, ignore_index=True)
