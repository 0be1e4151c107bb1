"""Listed links between numbered nodes: their direction, their repeats, and their merging."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph

_MERGES = {"min": np.minimum, "max": np.maximum, "sum": np.add}
# Fewer links than this share, listed both ways, are stray repeats in an undirected list.
_STRAY_SHARE = 0.001


@dataclass(frozen=True)
class Links:
    """`two_way` marks the links that their source calls undirected."""

    node_count: int
    sources: np.ndarray
    targets: np.ndarray
    two_way: np.ndarray
    weights: np.ndarray | None = None

    def keep(self, which: np.ndarray) -> "Links":
        if which.dtype == bool and which.all():
            return self
        weights = None if self.weights is None else self.weights[which]
        ends = self.sources[which], self.targets[which]
        return Links(self.node_count, *ends, self.two_way[which], weights)

    def arcs(self) -> "Links":
        """Each two-way link as two opposite one-way links."""
        if not self.two_way.any():
            return self
        both = self.keep(np.append(np.arange(len(self.sources)), np.flatnonzero(self.two_way)))
        turned = np.arange(len(both.sources)) >= len(self.sources)
        return replace(
            both,
            sources=np.where(turned, both.targets, both.sources),
            targets=np.where(turned, both.sources, both.targets),
            two_way=np.zeros(len(turned), bool),
        )

    def answered(self) -> np.ndarray:
        """Whether each link also runs the other way."""
        opposite = replace(self, sources=self.targets, targets=self.sources)
        return pd.Index(opposite._keys()).isin(self.arcs()._keys())

    def standing(self, removes: np.ndarray) -> np.ndarray:
        """Of rows that add and remove links in turn, the additions that nothing later removes."""
        flip = self.two_way & (self.sources > self.targets)
        ends = np.where(flip, [self.targets, self.sources], [self.sources, self.targets])
        keys = replace(self, sources=ends[0], targets=ends[1])._keys()
        return ~pd.Series(removes[::-1]).groupby(keys[::-1]).cummax().to_numpy(bool)[::-1]

    def to_graph(self, labels: pd.Index, directed: bool, repeats: str) -> Graph:
        links = self
        if self.weights is not None and repeats == "sum":
            # Floating-point sums depend on the order of their terms.
            links = self.keep(np.argsort(self.weights))
        return Graph.from_links(
            labels,
            links.sources,
            links.targets,
            weights=links.weights,
            directed=directed,
            merge=_MERGES[repeats],
        )

    def loses_weight_in(self, smallest: Graph) -> bool:
        """The same weight once in each direction is one link written twice: nothing is lost."""
        if self.weights is None or len(self.sources) == smallest.link_count:
            return False
        if self._distinct() < len(self.sources):
            return True
        largest = self.to_graph(smallest.labels, smallest.directed, "max")
        return bool(np.any(largest.weights != smallest.weights))

    def loses_direction_in(self, graph: Graph, *, stated: bool) -> bool:
        """Unless `stated`, direction shows in links listed now one way and now both ways."""
        unrepeated = len(self.sources) == graph.link_count
        if graph.directed or self.two_way.all() or (unrepeated and not stated):
            return False
        arcs = self.arcs()._distinct()
        both_ways = arcs - graph.link_count
        return both_ways < graph.link_count and (
            stated or both_ways > _STRAY_SHARE * graph.link_count
        )

    def _keys(self) -> np.ndarray:
        keys = self.sources.astype(np.int64)
        keys *= self.node_count
        keys += self.targets
        return keys

    def _distinct(self) -> int:
        keys = self._keys()
        keys.sort()
        return int((keys[1:] != keys[:-1]).sum()) + bool(len(keys))
