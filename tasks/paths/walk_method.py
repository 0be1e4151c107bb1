"""What Node2Vec and DeepWalk share: distance to the segment in an embedding of random walks."""

from typing import Annotated, Any, ClassVar

from pydantic import Field, PositiveInt

from tasks.embedding.skip_gram import LONGEST_WALK, embed_walks
from tasks.paths.method import Cost, Evidence, Method
from tasks.paths.nearness import near_line

Walks = Annotated[PositiveInt, Field(description="Walks from each node.")]
WalkLength = Annotated[int, Field(ge=2, le=LONGEST_WALK, description="Nodes in each walk.")]


class WalkMethod(Method):
    dimensions: PositiveInt = 128
    walks: Walks = 10
    length: WalkLength = 80
    window: PositiveInt = 10
    """How many steps to either side count as a node's context."""

    follows_direction: ClassVar[bool] = False
    worth_keeping: ClassVar[bool] = True
    hierarchical: ClassVar[bool] = False
    """Whether training uses hierarchical softmax instead of negative sampling."""

    def fit(self, evidence: Evidence) -> Any:
        options = self.model_dump(exclude={"label"}) | {"hierarchical": self.hierarchical}
        return embed_walks(evidence.graph, seed=evidence.seed, **options)

    def score(self, evidence: Evidence, fitted: Any, source: int, target: int, seed: int) -> Any:
        return near_line(fitted, source, target)

    def cost(self, links: float, missing: float) -> Cost:
        nodes = links / 1.5
        training = nodes * self.walks * self.length * self.window * 5e-7
        return Cost(training, links * self.dimensions * 1e-9, nodes * self.dimensions * 20)
