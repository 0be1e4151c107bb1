"""What a graph says about a pair of its nodes: their degrees, the walks between them, a map."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from tasks.geometry.sampling import has_links
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import Graph
from tasks.graph.search import distances_from
from tasks.links.walks_kernel import SHORT_SUMS, best_walks, long_walks, short_walks

# Long walks have this many steps for each hop between two typical nodes, within these bounds.
STEPS_A_HOP, FEWEST_STEPS, MOST_STEPS = 1.5, 8, 32
# The limit on nodes times links times steps.
WALK_BUDGET = 1.2e10
_SOURCES_AT_ONCE, _PROBES = 64, 8
# The usual scores that need no learning, and their columns.
SIMPLE_SCORES = {
    "common neighbours": "common",
    "Jaccard index": "jaccard",
    "resource allocation": "allocation",
    "three-step walks": "three_by_roots",
    "degree product": "degree_product",
}
Columns = dict[str, np.ndarray]


def _in_groups(
    kernel: Callable[..., np.ndarray], sources: np.ndarray, targets: np.ndarray, by: np.ndarray
) -> np.ndarray:
    """The kernel's row for each pair. It is given the pairs sorted `by`, so they share work."""
    order = np.argsort(by, kind="stable")
    rows = kernel(sources[order].astype(np.int64), targets[order].astype(np.int64))
    restored = np.empty_like(rows)
    restored[order] = rows
    return restored


def walk_sums(
    graph: Graph, sources: np.ndarray, targets: np.ndarray, steps: tuple[Graph, ...] | None = None
) -> Columns:
    """`SHORT_SUMS` in an undirected graph, or along the three `steps` of `short_walks`."""
    rows = [(each.indptr, each.indices) for each in steps or (graph,) * 3]
    sums = _in_groups(partial(short_walks, *rows, graph.degrees), sources, targets, by=sources)
    return dict(zip(SHORT_SUMS, sums.T, strict=True))


def supporting_nodes(
    plain: Graph, sources: np.ndarray, targets: np.ndarray, most: int
) -> np.ndarray:
    """`best_walks` in an undirected graph, for pairs in any order."""
    walks = partial(best_walks, plain.indptr, plain.indices, most=most)
    return _in_groups(walks, sources, targets, by=sources)


def affordable_steps(graph: Graph) -> int:
    """How long the long walks should be. Each step is a pass over all links for each source."""
    plain = replace(graph.undirected(), weights=None)
    most = min(WALK_BUDGET // (plain.node_count * plain.link_count), MOST_STEPS)
    if most < FEWEST_STEPS:
        return 0
    core = plain.largest_component()
    probes = core[:: 1 + len(core) // _PROBES].copy()
    hops = distances_from(plain, np.zeros(plain.node_count, bool), probes)[:, core].mean()
    return int(np.clip(STEPS_A_HOP * hops, FEWEST_STEPS, most))


@dataclass(frozen=True, eq=False)
class Evidence:
    graph: Graph
    network_map: AnyMap | None
    side: np.ndarray | None
    steps: int
    """Of the long walks, or 0 for none."""

    @cached_property
    def plain(self) -> Graph:
        return self.graph.undirected()

    def of(self, sources: np.ndarray, targets: np.ndarray) -> Columns:
        """Named columns with a row for each pair. Without direction, its order plays no part."""
        if not self.graph.directed:
            swap = self._rank[sources] < self._rank[targets]
            sources, targets = np.where(swap, targets, sources), np.where(swap, sources, targets)
        columns = self._near(sources, targets)
        for name, values in self._nodes.items():
            columns |= {f"source_{name}": values[sources], f"target_{name}": values[targets]}
        columns["joined"] = self._component[sources] == self._component[targets]
        if self.steps:
            columns |= self._far(sources, targets)
        if self.graph.directed:
            columns |= self._directed(sources, targets)
        if self.network_map is not None:
            columns["map"] = self.network_map.link_probability(sources, targets)
            distance = (
                self.network_map.distance(sources, targets) - ends(self.network_map)[0].radius
            )
            columns["map_distance"] = np.where(columns["joined"], distance, np.nan)
        return columns

    def _near(self, sources: np.ndarray, targets: np.ndarray) -> Columns:
        columns, back = (
            walk_sums(self.plain, sources, targets),
            walk_sums(self.plain, targets, sources),
        )
        here, there = (np.maximum(self.plain.degrees[end], 1) for end in (sources, targets))
        common = columns["common"]
        return columns | {
            "degree_product": here * there,
            "jaccard": common / (here + there - common),
            "overlap": common / np.minimum(here, there),
            "three_share": columns["three"] / (here * there),
            "mean_likeness": columns["likeness"] / there,
            "likeness_back": back["likeness"],
            "mean_likeness_back": back["likeness"] / here,
            "best_likeness_back": back["best_likeness"],
        }

    def _far(self, sources: np.ndarray, targets: np.ndarray) -> Columns:
        # A leaf's walk is its neighbour's, one step later, so all leaves of a hub share one walk.
        plain, starts = self.plain, sources.copy()
        is_leaf = plain.degrees[sources] == 1
        starts[is_leaf] = plain.indices[plain.indptr[sources[is_leaf]]]
        walks = partial(long_walks, plain.indptr, plain.indices, self.steps, width=_SOURCES_AT_ONCE)
        chances = _in_groups(walks, starts, targets, by=self._place[starts])
        chances[is_leaf, 1:] = chances[is_leaf, :-1]
        chances[is_leaf, 0] = (starts == targets)[is_leaf] / plain.degrees[starts[is_leaf]]
        # Scaled so that a walk which has mixed fully gives 1 everywhere.
        chances *= len(plain.indices)
        arrived = chances > 0
        return {
            **{f"walk_{steps}": chances[:, steps - 1] for steps in (2, 3, 4, 5)},
            "walk_6_7": chances[:, 5:7].sum(axis=1),
            "walk_halfway": chances[:, self.steps // 2 - 1 : self.steps // 2 + 1].sum(axis=1),
            "walk_longest": chances[:, -2:].sum(axis=1),
            "walk_any": chances.sum(axis=1),
            "walk_flow": chances.sum(axis=1) * plain.degrees[sources] * plain.degrees[targets],
            "walk_odd": (chances[:, 4] + 1e-9) / (chances[:, 3] + 1e-9),
            "hops": np.where(arrived.any(axis=1), arrived.argmax(axis=1), self.steps),
        }

    def _directed(self, sources: np.ndarray, targets: np.ndarray) -> Columns:
        out, into = self.graph, self.graph.reversed()
        columns = {"returned": has_links(out, targets, sources)}
        for name, steps in {
            "onward": (out, out, into),
            "same_targets": (out, into, into),
            "same_sources": (into, out, into),
            "backward": (into, into, out),
        }.items():
            sums = walk_sums(self.plain, sources, targets, steps)
            kept = ("allocation", "three_by_roots", "best_likeness")
            columns |= {f"{name}_{each}": sums[each] for each in kept}
        return columns

    @cached_property
    def _nodes(self) -> Columns:
        plain, network = self.plain, self.plain.to_igraph()
        around = plain.to_scipy(weighted=False)
        degrees = np.maximum(plain.degrees, 1)
        columns = {
            "degree": plain.degrees,
            "clustering": np.array(network.transitivity_local_undirected()),
            "core": np.array(network.coreness()),
            "neighbour_degree": around @ plain.degrees / degrees,
            "neighbour_share": around @ (1 / degrees) / degrees,
            # Capped, so that the largest component's size does not tell one rehearsal from another.
            "component": np.minimum(np.bincount(self._component)[self._component], 30),
        }
        if self.graph.directed:
            out, into = self.graph.degrees, self.graph.reversed().degrees
            columns |= {"out": out, "in": into, "returns": (out + into) / degrees}
        return columns

    @cached_property
    def _place(self) -> np.ndarray:
        """Each node's place in an order that keeps neighbours close, so their walks overlap."""
        return np.argsort(reverse_cuthill_mckee(self.plain.to_scipy(), symmetric_mode=True))

    @cached_property
    def _component(self) -> np.ndarray:
        return self.plain.components()

    @cached_property
    def _rank(self) -> np.ndarray:
        """Which end of an undirected pair is taken as its source: the higher one."""
        keys = [self._nodes["neighbour_degree"], self.plain.degrees]
        return np.argsort(np.lexsort(keys if self.side is None else [*keys, self.side]))
