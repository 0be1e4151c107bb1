"""What Node2Vec and DeepWalk share: distance to the segment in an embedding of random walks."""

from typing import Annotated, ClassVar

from pydantic import Field, PositiveInt

from tasks.embedding.skip_gram import LONGEST_WALK, embed_walks
from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.nearness import near_line
from tasks.protocol.stages import stage

Walks = Annotated[PositiveInt, Field(description="Walks from each node.")]
WalkLength = Annotated[int, Field(ge=2, le=LONGEST_WALK, description="Nodes in each walk.")]


class WalkMethod(Method):
    dimensions: PositiveInt = 128
    walks: Walks = 10
    length: WalkLength = 80
    window: PositiveInt = 10
    """How many steps to either side count as a node's context."""

    follows_direction: ClassVar[bool] = False
    hierarchical: ClassVar[bool] = False
    """Whether training uses hierarchical softmax instead of negative sampling."""

    def plan(self, evidence: Evidence) -> Ranker:
        options = self.model_dump(exclude={"label"}) | {"hierarchical": self.hierarchical}
        nodes = evidence.links / 1.5
        points = stage(embed_walks, graph=evidence.graph, seed=evidence.seed, **options).costing(
            seconds=nodes * self.walks * self.length * self.window * 5e-7,
            memory=nodes * self.dimensions * 20,
        )
        return Ranker(points.hold(), near_line, seconds=evidence.links * self.dimensions * 1e-9)
