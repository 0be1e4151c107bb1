"""The hyperbolic map of an observed graph, as a stage that every method shares."""

from tasks.embedding.any_graph import embed_graph
from tasks.geometry.sides import AnyMap
from tasks.paths.method import Evidence
from tasks.protocol.stages import Stage, stage
from tasks.randomness import derive_seed


def map_stage(evidence: Evidence, number: int = 0) -> Stage | AnyMap:
    """The map that came with the evidence, or else one of its independent embeddings."""
    if evidence.map is not None:
        return evidence.map
    seed = derive_seed(evidence.seed, "map", number)
    embedded = stage(embed_graph, graph=evidence.graph, missing=evidence.missing, seed=seed)
    return embedded.hold().costing(seconds=0.1 + evidence.links * 2e-5, memory=evidence.links * 900)
