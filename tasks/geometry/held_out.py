"""The one held-out test: hide links, and see whether they outscore pairs that are not linked.

The fit report, the choice of a dimension and the study `embedding-quality` all draw their unlinked
pairs from `OpenPairs`, and score a map with `link_scores`. There, the pairs of an unplaced node
rank last.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tasks.geometry.sampling import has_links
from tasks.graph.damage import hidden_folds, hide_coordinates
from tasks.graph.graph import Graph
from tasks.graph.two_mode import two_sides
from tasks.support.errors import InputError
from tasks.support.randomness import stream
from tasks.support.ranking import auc, average_precision, shares_beaten

# The share of links that is hidden at a time, where the user has no say.
HIDDEN_SHARE = 0.1

Ends = tuple[np.ndarray, np.ndarray]
Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class OpenPairs:
    """The unlinked pairs of a graph, apart from those within one side of a two-mode one."""

    graph: Graph
    side: np.ndarray | None
    group: np.ndarray
    """Sides can be compared only within a group: a component, unless the graph states them."""

    @staticmethod
    def of(graph: Graph, one_mode: bool = False) -> "OpenPairs":
        side = None if one_mode else two_sides(graph)
        given = graph.attributes.get("side", ())
        stated = side is None or len(set(zip(side, given, strict=False))) == 2
        return OpenPairs(graph, side, np.zeros(graph.node_count) if stated else graph.components())

    def holds(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        possible = (sources != targets) & ~has_links(self.graph, sources, targets)
        if self.side is None:
            return possible
        across = self.side[sources] != self.side[targets]
        return possible & (across | (self.group[sources] != self.group[targets]))

    def among(self, sources: np.ndarray, targets: np.ndarray) -> Ends:
        kept = self.holds(sources, targets)
        return sources[kept], targets[kept]

    def sample(self, count: int, random: np.random.Generator) -> Ends:
        """`count` different ones, uniformly; or all, if there are no more."""
        nodes, found, draws = self.graph.node_count, np.zeros(0, np.int64), 4 * count + 100
        while len(found) < count and draws < nodes**2:
            found = np.unique(
                self.graph.pair_keys(*self.among(*random.integers(nodes, size=(2, draws))))
            )
            draws *= 4
        if len(found) < count:
            found = self.graph.pair_keys(*self.all())
        return np.divmod(random.permutation(found)[:count], nodes)

    def all(self) -> Ends:
        nodes = self.graph.node_count
        ends = (
            np.divmod(np.arange(nodes**2), nodes)
            if self.graph.directed
            else np.triu_indices(nodes, 1)
        )
        return self.among(ends[0], ends[1])


@dataclass(frozen=True, eq=False)
class Split:
    seen: Graph
    hidden: Graph
    unlinked: Ends

    @property
    def missing(self) -> float:
        return self.hidden.link_count / max(self.hidden.link_count + self.seen.link_count, 1)


def split_between(full: Graph, seen: Graph, ratio: float, seed: int) -> Split:
    """The links that `seen` lacks, and `ratio` times as many random pairs that neither has."""
    hidden = full.keep_links(~has_links(seen, *full.links()))
    either = full.with_links(*np.concatenate([full.links(), seen.links()], axis=1))
    count = int(np.ceil(ratio * hidden.link_count))
    return Split(seen, hidden, OpenPairs.of(either).sample(count, stream(seed, "unlinked")))


def given_split(
    graph: Graph, hidden: Ends, unlinked: Ends | None, ratio: float, seed: int
) -> Split:
    """The graph may hold the hidden links or lack them."""
    full = graph.with_links(*np.concatenate([graph.links(), hidden], axis=1))
    withheld = graph.with_links(*hidden)
    seen = hide_coordinates(graph.keep_links(~has_links(withheld, *graph.links())))
    if unlinked is None:
        return split_between(full, seen, ratio, seed)
    if (linked := has_links(full, *unlinked)).any():
        ends = " and ".join(repr(graph.labels[end[linked.argmax()]]) for end in unlinked)
        raise InputError(f"{ends} are given as unlinked, but they are linked. Check the split.")
    return Split(seen, withheld, unlinked)


def folds_of(
    graph: Graph, unlinked: Ends, share: float, wanted: int, most: int, random: np.random.Generator
) -> list[Split]:
    """Splits that each hide another `share` of the links: enough to hide `wanted`, up to `most`."""
    masks = hidden_folds(graph, share, wanted, most, random)
    return [Split(graph.keep_links(~mask), graph.keep_links(mask), unlinked) for mask in masks]


def wins(score: Scorer, links: Ends, unlinked: Ends) -> np.ndarray:
    """For each link, the share of the unlinked pairs that it outscores. Their mean is the AUC."""
    return shares_beaten(*_scored(score, links, unlinked))


def held_out_measures(score: Scorer, split: Split) -> dict[str, float]:
    both = _scored(score, split.hidden.links(), split.unlinked)
    return {"auc": auc(*both), "average_precision": average_precision(*both)}


def degree_score(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """`(out-degree + 1/2) (in-degree + 1/2)`: the halves tell apart the pairs of a lone node."""
    return (graph.degrees[sources] + 0.5) * (graph.reversed().degrees[targets] + 0.5)


def _scored(score: Scorer, links: Ends, unlinked: Ends) -> list[np.ndarray]:
    return np.split(score(*np.concatenate([links, unlinked], axis=1)), [len(links[0])])
