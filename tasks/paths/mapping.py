"""The hyperbolic map of an observed graph, as a stage that every method shares."""

from tasks.geometry.sides import AnyMap
from tasks.paths.method import Evidence
from tasks.protocol.stages import Stage
from tasks.studies.embedding_stage import embedding_stage
from tasks.support.randomness import derive_seed


def map_stage(evidence: Evidence, number: int = 0) -> Stage | AnyMap:
    """The map that came with the evidence, or else one of its independent embeddings."""
    if evidence.map is not None:
        return evidence.map
    seed = derive_seed(evidence.seed, "map", number)
    return embedding_stage(evidence.graph, evidence.links, missing=evidence.missing, seed=seed)
