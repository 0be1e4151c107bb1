"""Distance to the straight segment in a Node2Vec embedding (Grover and Leskovec 2016)."""

from typing import ClassVar

from pydantic import PositiveFloat, PositiveInt

from tasks.embedding.skip_gram import WalkLength, skip_gram_stage
from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.nearness import near_line


class Node2Vec(Method):
    dimensions: PositiveInt = 128
    walks: PositiveInt = 10
    """Walks from each node."""
    length: WalkLength = 80
    """Nodes in each walk."""
    window: PositiveInt = 10
    """How many steps to either side count as a node's context."""
    p: PositiveFloat = 1
    """A step straight back has weight 1 / p."""
    q: PositiveFloat = 1
    """A step away from the previous node's neighbourhood has weight 1 / q."""

    follows_direction: ClassVar[bool] = False

    def plan(self, evidence: Evidence) -> Ranker:
        options = self.model_dump(exclude={"label"})
        points = skip_gram_stage(evidence, hierarchical=False, **options)
        return Ranker(points, near_line, seconds=evidence.links * self.dimensions * 1e-9)


CHOICE = Node2Vec
