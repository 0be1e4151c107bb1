"""Transforms: named changes to a graph that any command or campaign can apply after reading."""

from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from tasks.graph.backbone import BackboneOptions
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.options import Options, choose
from tasks.support.randomness import stream


class Transform(Options):
    """Subclassed once for each name in `TRANSFORMS`."""

    def apply(self, graph: Graph) -> Graph:
        raise NotImplementedError

    def seeded(self, seed: int) -> Self:
        """With this seed, if it draws random numbers and was given none."""
        unseeded = "seed" in type(self).model_fields.keys() - self.model_fields_set
        return self.model_copy(update={"seed": seed}) if unseeded else self


class Rewire(Transform):
    """A null model: the same degrees, and links otherwise at random.

    Pairs of links trade ends, unless that makes a loop or a repeat. A weight follows one end.
    """

    rounds: Annotated[int, Field(ge=1, le=10_000)] = 30
    """How many trades each link attempts."""
    seed: int = 0
    """In a campaign, each replicate has its own unless one is given."""

    def apply(self, graph: Graph) -> Graph:
        # Not igraph's rewire, whose random generator is shared by the whole process.
        random, pairs = stream(self.seed, "rewire"), graph.link_count // 2
        links = np.array(graph.links(), np.int64)

        for _ in range(self.rounds):
            if not graph.directed:
                links = np.where(random.random(graph.link_count) < 0.5, links, links[::-1])
            traders = random.permutation(graph.link_count)[: 2 * pairs].reshape(2, pairs)
            offered = np.array([links[0, traders], links[1, traders[::-1]]])
            every = np.concatenate([graph.pair_keys(*offered).ravel(), graph.pair_keys(*links)])
            _, which, counts = np.unique(every, return_inverse=True, return_counts=True)
            fresh = (counts[which[: 2 * pairs]] == 1).reshape(2, pairs)
            agreed = (fresh & (offered[0] != offered[1])).all(axis=0)
            links[1, traders[:, agreed]] = offered[1][:, agreed]
        return graph.with_links(links[0], links[1], graph.link_weights())


class Similarity(Transform):
    """Links the nodes that share significantly many partners, and leaves out all others."""

    alpha: Annotated[float, Field(gt=0, le=1)] = 0.001
    """The significance level, after correction."""
    correction: Literal["fdr", "bonferroni", "none"] = "fdr"
    """For testing every pair of nodes: `fdr` (Benjamini-Hochberg), `bonferroni` or `none`."""

    def apply(self, graph: Graph) -> Graph:
        # Only now, since reading a graph should not wait for numba.
        from tasks.graph.shared_partners import similar_pairs

        pairs = similar_pairs(graph, self.alpha, self.correction)
        if pairs.empty:
            raise InputError(
                f"No two of the {graph.node_count:,} nodes share significantly many partners "
                f"(alpha {self.alpha:g}, correction {self.correction}). "
                "Raise alpha, or use the network as it is."
            )
        similar = graph.with_links(pairs["source"], pairs["target"])
        return similar.subgraph(np.flatnonzero(similar.degrees))


class Backbone(BackboneOptions, Transform):
    """A dense weighted network without its lightest links."""


TRANSFORMS: dict[str, type[Transform]] = {
    "backbone": Backbone,
    "rewire": Rewire,
    "similarity": Similarity,
}
choose_transform = partial(choose, TRANSFORMS, "name")
