"""A null model: the same degrees, and links otherwise at random."""

from typing import Annotated

import numpy as np
from pydantic import Field

from tasks.graph.graph import Graph
from tasks.graph.transform import Transform
from tasks.support.randomness import stream


class Rewire(Transform):
    """Pairs of links trade ends, unless that makes a loop or a repeat. A weight follows one end."""

    rounds: Annotated[int, Field(ge=1, le=10_000)] = 30
    """How many trades each link attempts."""
    seed: int = 0
    """In a campaign, each replicate has its own unless one is given."""

    def apply(self, graph: Graph) -> Graph:
        # Not igraph's rewire, whose random generator is shared by the whole process.
        random, pairs = stream(self.seed, "rewire"), graph.link_count // 2
        links = np.array(graph.links(), np.int64)

        def keys(ends: np.ndarray) -> np.ndarray:
            first, second = ends if graph.directed else (ends.min(axis=0), ends.max(axis=0))
            return first * graph.node_count + second

        for _ in range(self.rounds):
            if not graph.directed:
                links = np.where(random.random(graph.link_count) < 0.5, links, links[::-1])
            traders = random.permutation(graph.link_count)[: 2 * pairs].reshape(2, pairs)
            offered = np.array([links[0, traders], links[1, traders[::-1]]])
            every = np.concatenate([keys(offered).ravel(), keys(links)])
            _, which, counts = np.unique(every, return_inverse=True, return_counts=True)
            fresh = (counts[which[: 2 * pairs]] == 1).reshape(2, pairs)
            agreed = (fresh & (offered[0] != offered[1])).all(axis=0)
            links[1, traders[:, agreed]] = offered[1][:, agreed]
        return Graph.from_links(
            graph.labels,
            links[0],
            links[1],
            weights=graph.link_weights(),
            directed=graph.directed,
            attributes=graph.attributes,
        )


CHOICE = Rewire
