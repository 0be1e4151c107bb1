"""The similarity network: nodes linked when they share significantly many partners."""

from typing import Annotated

import numpy as np
from pydantic import Field

from tasks.graph.graph import Graph
from tasks.graph.shared_partners import Correction, similar_pairs
from tasks.graph.transform import Transform
from tasks.support.errors import InputError


class Similarity(Transform):
    """Nodes that are similar to no other are left out."""

    alpha: Annotated[float, Field(gt=0, le=1)] = 0.001
    """The significance level, after correction."""
    correction: Correction = "fdr"
    """For testing every pair of nodes: `fdr` (Benjamini-Hochberg), `bonferroni` or `none`."""

    def apply(self, graph: Graph) -> Graph:
        pairs = similar_pairs(graph, self.alpha, self.correction)
        if pairs.empty:
            raise InputError(
                f"No two of the {graph.node_count:,} nodes share significantly many partners "
                f"(alpha {self.alpha:g}, correction {self.correction}). "
                "Raise alpha, or use the network as it is."
            )
        similar = Graph.from_links(
            graph.labels, pairs["source"], pairs["target"], attributes=graph.attributes
        )
        return similar.subgraph(np.flatnonzero(similar.degrees))


CHOICE = Similarity
