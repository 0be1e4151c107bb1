"""The stages that the studies of maps share."""

from typing import Any

import pandas as pd

from tasks.embedding.embedder import EmbedderOption
from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph
from tasks.map_analysis.node_data import rows_for
from tasks.map_analysis.node_files import NodeFile, read_node_file
from tasks.map_analysis.tables import Questions, analysis_tables
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.sources.source import GraphSource
from tasks.studies.embedding_stage import embedding_stage
from tasks.studies.graph_stages import graph_stage
from tasks.support.options import Rate


class MappedOptions(StudyOptions):
    missing: Rate = 0.0
    """The share of the network's links that the graph lacks."""
    embedder: EmbedderOption | None = None


class AnalysisOptions(Questions, MappedOptions):
    node_data: tuple[NodeFile, ...] = ()
    """Files of what is known about the nodes. The graph's own attributes need none."""


def case_map(source: GraphSource, case: MappedOptions, purpose: str = "map", **more: Any) -> Stage:
    """The graph's map; the same one in every study with the same seed and options."""
    graph, links = graph_stage(source, case), source.rough_links()
    chosen: dict[str, Any] = {"missing": case.missing, "embedder": case.embedder, **more}
    return embedding_stage(graph, links, seed=case.seed_for(purpose), **chosen)


def analysis_stage(
    source: GraphSource, embedded: Stage, files: list[NodeFile], case: AnalysisOptions
) -> Stage:
    return stage(
        _analyse,
        network_map=embedded,
        graph=graph_stage(source, case),
        tables=[stage(read_node_file, file=file) for file in files],
        asked=Questions(**{name: getattr(case, name) for name in Questions.model_fields}),
        seed=case.seed_for("analysis"),
    ).costing(seconds=0.5)


def _analyse(
    network_map: AnyMap, graph: Graph, tables: list[pd.DataFrame], asked: Questions, seed: int
) -> dict[str, pd.DataFrame]:
    matched = [rows_for(graph.labels, table) for table in tables]
    columns = {name: column.array for table in matched for name, column in table.items()}
    return analysis_tables(network_map, pd.DataFrame(columns, graph.labels), graph, asked, seed)
