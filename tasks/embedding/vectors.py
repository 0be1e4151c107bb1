"""Node2Vec and DeepWalk: their options, and the vectors that they give a network's nodes."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from tasks.support.options import Options, Rate, known_name

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from tasks.graph.graph import Graph
    from tasks.io.read import GraphLike

# As in word2vec.
LAST_RATE = 0.0001
_SMALL_GRAPH = 2000

WalkLength = Annotated[int, Field(ge=2, le=10_000)]


class Training(Options):
    dimensions: PositiveInt = 128
    walks: PositiveInt | None = None
    """From each node. By default 10 for Node2Vec and 20 for DeepWalk; double under 2,000 nodes."""
    length: WalkLength = 80
    """Nodes in each walk: by default 80 for Node2Vec and 40 for DeepWalk."""
    window: PositiveInt = 10
    """How many steps to either side count as a node's context."""
    epochs: PositiveInt = 1
    """Passes over the walks."""
    learning_rate: Annotated[float, Field(gt=LAST_RATE, le=0.2)] = 0.1
    """At the start; it falls steadily to 0.0001. word2vec's 0.025 needs far longer training."""
    subsampling: Rate = 0
    """word2vec's threshold for skipping visits to hubs, which there is 0.001. 0 skips none."""
    negatives: PositiveInt = 5
    """Noise nodes for each node of a context."""

    hierarchical: ClassVar[bool] = False
    usual_walks: ClassVar[int] = 10

    def walks_among(self, nodes: float) -> int:
        """Walks from each node. A small graph needs more, since it gets fewer steps in all."""
        return self.walks or self.usual_walks * (2 if nodes < _SMALL_GRAPH else 1)

    def bias(self) -> dict[str, float]:
        return {}

    def embed(self, graph: "Graph", seed: int) -> "np.ndarray":
        """A row of coordinates for each node, NaN for one without links."""
        from tasks.embedding.skip_gram import learn_vectors

        return learn_vectors(graph, self, seed)


class Node2VecTraining(Training):
    """Grover and Leskovec 2016."""

    p: PositiveFloat = 1
    """A step straight back has weight 1 / p."""
    q: PositiveFloat = 1
    """A step away from the previous node's neighbourhood has weight 1 / q."""

    def bias(self) -> dict[str, float]:
        return {"p": self.p, "q": self.q}


class DeepWalkTraining(Training):
    """Perozzi, Al-Rfou and Skiena 2014."""

    length: WalkLength = 40
    """Nodes in each walk."""
    negatives: NonNegativeInt = 5
    """Noise nodes for each node of a context, beside the hierarchical softmax."""

    hierarchical: ClassVar[bool] = True
    usual_walks: ClassVar[int] = 20


TRAININGS: dict[str, type[Training]] = {"node2vec": Node2VecTraining, "deepwalk": DeepWalkTraining}


def embed_walks(
    graph: "Graph", method: str = "node2vec", *, seed: int = 0, **options: Any
) -> "np.ndarray":
    """A row of coordinates for each node, NaN for one without links.

    Walks follow direction, and take links in proportion to any weights. Training uses up to two
    threads, and the result does not depend on how many.
    """
    return TRAININGS[known_name(method, TRAININGS, "method")](**options).embed(graph, seed)


def node_vectors(
    graph: "GraphLike", method: str = "node2vec", *, seed: int = 0, **options: Any
) -> "pd.DataFrame":
    """A table `node, x1 ... xD` from "node2vec" or "deepwalk", with NaN for a node without links.

    Walks follow direction, and take links in proportion to any weights. The options are
    `dimensions, walks, length, window, epochs, learning_rate, negatives, subsampling`, and
    Node2Vec's `p, q`.

    >>> node_vectors("links.csv", "node2vec", dimensions=64, q=0.5)
    """
    import pandas as pd

    from tasks.io.read import read_graph

    network = read_graph(graph)
    points = embed_walks(network, method, seed=seed, **options).astype("float32")
    table = pd.DataFrame(points, columns=[f"x{axis + 1}" for axis in range(points.shape[1])])
    table.insert(0, "node", network.labels)
    return table
