"""The studies that are made from features."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from pydantic import PositiveInt

from tasks.api.backbone import backbone
from tasks.api.fit_report import fit_report
from tasks.api.links import missing_links
from tasks.api.map_analysis import analyse_map, angle_recovery
from tasks.api.pathway import find_pathway
from tasks.api.travel_time import embeddability
from tasks.embedding.embedder import EmbedderOption
from tasks.graph.graph import Graph
from tasks.graph.transform import Similarity
from tasks.map_analysis.node_data import NodeFile, read_node_file, rows_for
from tasks.pathways.ranking import map_seeds, network_to_map
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.sources.graph_source import GraphOption
from tasks.sources.source import GraphSource
from tasks.studies.feature_study import FeatureCase, study_of
from tasks.studies.graph_stages import embedding_stage, graph_stage
from tasks.studies.travel_time.maps import MetricStudy
from tasks.support.options import Rate


class WithMaps(StudyOptions):
    missing: Rate = 0.0
    """The share of the network's links that the graph lacks."""
    embedder: EmbedderOption | None = None

    def map_stage(self, source: GraphSource, purpose: str = "map", **more: Any) -> Stage:
        """The graph's map; the same one in every study with the same seed and options."""
        graph, links, seed = graph_stage(source, self), source.rough_links(), self.seed_for(purpose)
        return embedding_stage(
            graph, links, seed=seed, missing=self.missing, embedder=self.embedder, **more
        )


class MappedCase(FeatureCase, WithMaps):
    def inputs(self) -> dict[str, Any]:
        return super().inputs() | {"network_map": self.map_stage(self.graph)}


class WithNodeData(StudyOptions):
    node_data: tuple[NodeFile, ...] = ()
    """Files of what is known about the nodes. The graph's own attributes need none."""


class AnalysedCase(MappedCase, WithNodeData):
    def inputs(self) -> dict[str, Any]:
        inputs = super().inputs()
        return inputs | {"node_data": node_data_stage(inputs["graph"], list(self.node_data))}


def node_data_stage(graph: Stage, files: list[NodeFile]) -> Stage:
    return stage(_joined, graph=graph, tables=[stage(read_node_file, file=each) for each in files])


def _joined(graph: Graph, tables: list[pd.DataFrame]) -> pd.DataFrame:
    matched = [rows_for(graph.labels, table) for table in tables]
    columns = {name: column.array for table in matched for name, column in table.items()}
    return pd.DataFrame(columns, graph.labels).rename_axis("node")


class ProteinCase(FeatureCase):
    graph: GraphOption
    """The interactions. With `transform: similarity`, the maps show their similarity network."""
    maps: PositiveInt = 4
    """How many independent maps."""
    embedder: EmbedderOption | None = None

    @property
    def _similarity(self) -> Similarity | None:
        return self.graph.transform if isinstance(self.graph.transform, Similarity) else None

    def network_stages(self, seeds: Iterable[int]) -> tuple[Stage, Stage, list[Stage]]:
        """The interactions, which the walk needs; the network that is mapped; and its maps."""
        source = self.graph.model_copy(update={"transform": None} if self._similarity else {})
        graph, links = graph_stage(source, self), source.rough_links()
        mapped = stage(network_to_map, graph=graph, similarity=self._similarity)
        maps = [embedding_stage(mapped, links, seed=seed, embedder=self.embedder) for seed in seeds]
        return graph, mapped, maps

    def inputs(self) -> dict[str, Any]:
        """The maps are stages, so that many gene lists can share them."""
        graph, _, maps = self.network_stages(map_seeds(self.feature_seed, self.maps))
        return {"graph": graph, "network_map": maps, "transform": self._similarity}


ANGLE_RECOVERY = study_of(angle_recovery, "Does the embedder recover true angles?", MappedCase)
BACKBONE = study_of(backbone, "Which links form a weighted network's backbone?")
EMBEDDABILITY = study_of(embeddability, "Can a map show travel times exactly?", MetricStudy)
FIT_REPORT = study_of(fit_report, "Is the network geometric, and does its map explain it?")
MAP_ANALYSIS = study_of(analyse_map, "What does the map say about the nodes?", AnalysedCase)
PATHWAY = study_of(find_pathway, "Which genes may belong to a pathway?", ProteinCase)
PREDICT = study_of(missing_links, "Which links does the network lack?")
