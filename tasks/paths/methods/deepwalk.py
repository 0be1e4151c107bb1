"""Distance to the straight segment in a DeepWalk embedding (Perozzi, Al-Rfou and Skiena 2014)."""

from typing import ClassVar

from pydantic import PositiveInt

from tasks.embedding.skip_gram import WalkLength, skip_gram_stage
from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.nearness import near_line


class DeepWalk(Method):
    dimensions: PositiveInt = 128
    walks: PositiveInt = 80
    """Walks from each node."""
    length: WalkLength = 40
    """Nodes in each walk."""
    window: PositiveInt = 10
    """How many steps to either side count as a node's context."""

    follows_direction: ClassVar[bool] = False

    def plan(self, evidence: Evidence) -> Ranker:
        options = self.model_dump(exclude={"label"})
        points = skip_gram_stage(evidence, hierarchical=True, **options)
        return Ranker(points, near_line, seconds=evidence.links * self.dimensions * 1e-9)


CHOICE = DeepWalk
