"""Transforms: named changes to a graph that any command or campaign can apply after reading."""

from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, model_validator

from tasks.graph.graph import Graph
from tasks.support.errors import InputError, option
from tasks.support.options import Options, choose, key_error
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
        similar = Graph.from_links(
            graph.labels, pairs["source"], pairs["target"], attributes=graph.attributes
        )
        return similar.subgraph(np.flatnonzero(similar.degrees))


def backbone_curve(graph: Graph) -> pd.DataFrame:
    """For each weight as `threshold`, the `link_share` and `node_share` at or above it.

    `chosen` marks the point furthest above the diagonal. Links of weight 0 count as absent.
    """
    weights = _weights(graph)
    heaviest = np.zeros(graph.node_count)
    for end in graph.links():
        np.maximum.at(heaviest, end, weights)
    thresholds = np.unique(weights[weights > 0])

    def share_left(values: np.ndarray) -> np.ndarray:
        ordered = np.sort(values[values > 0])
        return 1 - np.searchsorted(ordered, thresholds) / len(ordered)

    links, nodes = share_left(weights), share_left(heaviest)
    chosen = np.arange(len(thresholds)) == np.argmax(nodes - links)
    return pd.DataFrame(
        {"threshold": thresholds, "link_share": links, "node_share": nodes, "chosen": chosen}
    )


class Backbone(Transform):
    """A dense weighted network without its lightest links."""

    threshold: PositiveFloat | None = None
    """The least weight kept. By default, the one that keeps most nodes with fewest links."""
    share: Annotated[float, Field(gt=0, le=1)] | None = None
    """Instead, the share of links kept."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.threshold is not None and self.share is not None:
            raise key_error("share", "give 'threshold' or 'share', not both.")
        return self

    def threshold_on(self, curve: pd.DataFrame) -> float:
        if self.threshold is not None:
            if self.threshold > (heaviest := curve.threshold.max()):
                raise InputError(
                    f"The threshold {self.threshold:g} keeps no link: the heaviest weighs "
                    f"{heaviest:g}. Lower it."
                )
            return self.threshold
        allowed = curve.chosen if self.share is None else curve.link_share >= self.share - 1e-12
        return float(curve.threshold[allowed].max())

    def apply(self, graph: Graph) -> Graph:
        return graph.keep_links(_weights(graph) >= self.threshold_on(backbone_curve(graph)))


def _weights(graph: Graph) -> np.ndarray:
    weights = graph.link_weights()
    if weights is None:
        raise InputError(
            "A backbone needs weights, and the graph was read without. Name their column: "
            f"{option('weight', 'NAME')}."
        )
    if (weights < 0).any():
        raise InputError(f"A backbone needs weights of 0 or more, not {weights.min():g}.")
    if not (weights > 0).any():
        raise InputError("No link has a weight above 0, so there is no backbone.")
    return weights


TRANSFORMS: dict[str, type[Transform]] = {
    "backbone": Backbone,
    "rewire": Rewire,
    "similarity": Similarity,
}
choose_transform = partial(choose, TRANSFORMS, "name")
