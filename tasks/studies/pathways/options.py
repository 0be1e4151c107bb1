"""What the pathway studies share: their options, and the stages that prepare the network."""

from collections.abc import Iterable

from pydantic import PositiveInt

from tasks.embedding.embedder import EmbedderOption
from tasks.graph.transform import Similarity
from tasks.pathways.interactome import interactome_of, network_to_map, similar_links
from tasks.pathways.ranking import Ranking, uses_similarity
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.sources.graph_source import GraphOption
from tasks.studies.graph_stages import embedding_stage, graph_stage
from tasks.support.input_file import InputFile


class PathwayOptions(Ranking, StudyOptions):
    graph: GraphOption
    """The interactions. With `transform: similarity`, the maps show their similarity network."""
    gene_table: InputFile | None = None
    """A table of each gene's names, if the genes and the graph use different kinds of id."""
    maps: PositiveInt = 4
    """How many independent maps."""
    embedder: EmbedderOption | None = None


def network_stages(case: PathwayOptions, methods: Iterable[str]) -> tuple[Stage, Stage]:
    """The interactions, and their `Interactome`."""
    source, similarity = case.graph, None
    # The similarity network is for the maps alone: the walk needs the interactions.
    if isinstance(source.transform, Similarity):
        source, similarity = source.model_copy(update={"transform": None}), source.transform
    graph, links = graph_stage(source, case), source.rough_links()
    mapped = stage(network_to_map, graph=graph, similarity=similarity)
    maps = [
        embedding_stage(mapped, links, seed=case.seed_for("map", number), embedder=case.embedder)
        for number in range(case.maps)
    ]
    similar = stage(similar_links, graph=graph) if uses_similarity(methods) else None
    return graph, stage(interactome_of, graph=graph, similar=similar, mapped=mapped, maps=maps)
