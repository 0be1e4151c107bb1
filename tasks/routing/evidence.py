"""What the topology, the map and the baseline say about each hop: the learner's columns.

A hop is a place in `AsPaths.numbers`. "Here" is its AS, and "next" the one nearer the origin.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tasks.routing.as_paths import AsPaths
from tasks.routing.scoring import Scorer
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER, UNKNOWN, UNSEEN
from tasks.support.jit import kernel
from tasks.support.split_mix import GOLDEN

LIKENESS = (
    "shared", "shared_weight", "shared_below", "shared_above", "alike", "alike_mean", "walks",
    "angle_to_theirs", "angle_share", "number_share", "number_gap",
)  # fmt: skip
_NEAR_ANGLE = 0.1
# Registries hand out AS numbers in blocks of this size, so close numbers suggest one region.
_NEAR_NUMBER = 1024

# Columns that can only speak for a hop (-1) or against it (1). Trees that know it need less data.
DIRECTIONS = dict.fromkeys((
    "shared", "shared_weight", "shared_below", "shared_above", "alike", "alike_mean", "walks",
    "angle_share", "number_share", "carried", "used_link", "used_before", "used_transit",
), -1) | dict.fromkeys((
    "angle_to_theirs", "number_gap", "distance", "angle", "number_apart", "falls_before",
    "climbs_after", "length",
), 1)  # fmt: skip


class Clue(NamedTuple):
    """Columns that belong together, and what an alarm says if they weigh most."""

    columns: tuple[str, ...]
    words: str


_SIZE = ("links", "customers", "providers")
LINK_CLUES = (
    Clue(
        LIKENESS[:7], "their neighbourhoods have little in common (shared neighbours: {shared:.0f})"
    ),
    Clue(
        ("distance", "angle", "angle_to_theirs", "angle_share"),
        "their places on the map do not suit a link (distance {distance:.1f})",
    ),
    Clue(
        ("number_share", "number_gap", "number_apart"),
        "the number of AS{next} is unlike those around AS{here}, as if from another region",
    ),
    Clue(
        (*_SIZE, "carried", "previous_links", "relation_before"),
        "AS{here} is an unlikely carrier (customers: {customers:.0f})",
    ),
    Clue(
        (*(f"next_{name}" for name in _SIZE), "hops_after", "used_link"),
        "an AS like AS{next} (links: {next_links:.0f}) is seldom reached over an unknown link",
    ),
)
TRANSIT_CLUES = (
    Clue(
        ("relation_before", "relation_after", "falls_before", "climbs_after"),
        "that does not suit the relationships along the path",
    ),
    Clue(
        (*_SIZE, *(f"next_{name}" for name in _SIZE), "previous_links", "dip"),
        "its size (customers: {customers:.0f}) does not suit these neighbours",
    ),
    Clue(
        ("carried", "used_link", "used_before", "used_transit"),
        "the baseline seldom or never shows that (for other origins: {used_transit:.0f})",
    ),
    Clue(("length", "hops_after"), "the path is long for that ({length:.0f} ASes)"),
)


@dataclass(frozen=True, eq=False)
class Usage:
    """For how many origins the baseline uses each run of ASes."""

    counts: pd.Series
    with_origins: pd.Index

    @staticmethod
    def of(nodes: AsPaths) -> "Usage":
        hops, origins = nodes.links(), nodes.origins[nodes.owners]
        inner = np.intersect1d(hops, hops + 1)
        runs = [(hops, (0,)), (hops, (0, 1)), (inner, (-1, 0, 1))]
        keys = np.concatenate([_keys(*(nodes.numbers[at + by] for by in run)) for at, run in runs])
        pairs = pd.Index(_keys(keys, np.concatenate([origins[at] for at, _ in runs])))
        first = ~pairs.duplicated()
        return Usage(pd.Series(keys[first]).value_counts(sort=False), pairs[first])

    def others(self, origins: np.ndarray, *run: np.ndarray) -> np.ndarray:
        """Leaving out a route's own origin makes the baseline's routes look like new ones."""
        keys = _keys(*run)
        own = self.with_origins.get_indexer(_keys(keys, origins)) >= 0
        return self.counts.reindex(keys, fill_value=0).to_numpy() - own


@dataclass(frozen=True)
class Hops:
    """Chosen hops `at` of paths over node positions, which all have a next AS on the map."""

    nodes: AsPaths
    relations: np.ndarray
    at: np.ndarray
    origins: np.ndarray
    """Beside `at`: the origin whose routes in the baseline do not count."""

    @staticmethod
    def of(nodes: AsPaths, relations: np.ndarray, at: np.ndarray) -> "Hops":
        return Hops(nodes, relations, at, nodes.origins[nodes.owners[at]])

    def bystanders(self) -> "Hops":
        """The other ASes that pass these routes on."""
        origins = np.full(len(self.nodes), -1)
        origins[self.paths] = self.origins
        at = np.setdiff1d(transits(self.nodes), self.at)
        return replace(self, at=at, origins=origins[self.nodes.owners[at]])

    @property
    def paths(self) -> np.ndarray:
        return np.searchsorted(self.nodes.offsets, self.at, "right") - 1


@dataclass(frozen=True, eq=False)
class RouteEvidence:
    scorer: Scorer
    usage: Usage
    sizes: dict[str, np.ndarray]

    @staticmethod
    def of(scorer: Scorer, usage: Usage) -> "RouteEvidence":
        graph = scorer.topology.graph
        owners = np.repeat(np.arange(graph.node_count), graph.degrees)
        sizes = {"links": graph.degrees} | {
            name: np.bincount(owners[scorer.relations == relation], minlength=graph.node_count)
            for name, relation in (("customers", CUSTOMER), ("providers", PROVIDER))
        }
        return RouteEvidence(scorer, usage, sizes)

    def of_links(self, hops: Hops) -> pd.DataFrame:
        """Is the link to the next AS, which the topology lacks, real?"""
        here, after = hops.nodes.numbers[hops.at], hops.nodes.numbers[hops.at + 1]
        graph, placed = self.scorer.topology.graph, self.scorer.map
        numbers = self.scorer.node_numbers
        pairs, back = np.unique(here.astype(np.int64) << 32 | after, return_inverse=True)
        likeness = link_likeness(
            graph.indptr, graph.indices, self.scorer.relations, placed.theta, numbers,
            pairs >> 32, pairs & 0xFFFFFFFF,
        )  # fmt: skip
        columns = dict(zip(LIKENESS, likeness[back].T, strict=True))
        columns["distance"] = placed.distance(here, after)
        columns["angle"] = np.pi - abs(np.pi - abs(placed.theta[here] - placed.theta[after]))
        columns["number_apart"] = abs(numbers[here] - numbers[after])
        return pd.DataFrame(self._context(hops) | columns, dtype=float)

    def of_transits(self, hops: Hops) -> pd.DataFrame:
        """Would this AS pass a route from the next AS to the previous one?"""
        at, nodes, paths = hops.at, hops.nodes.numbers, hops.paths
        origins, columns = hops.origins, self._context(hops)
        starts, ends = hops.nodes.offsets[paths], hops.nodes.offsets[paths + 1]
        falls = np.append(0, np.cumsum(np.isin(hops.relations, (PEER, CUSTOMER))))
        climbs = np.append(0, np.cumsum(np.isin(hops.relations, (PROVIDER, PEER))))
        links = self.sizes["links"]
        columns |= {
            "relation_after": hops.relations[at],
            "falls_before": falls[at] - falls[starts],
            "climbs_after": climbs[ends] - climbs[at],
            "dip": np.minimum(links[nodes[at - 1]], links[nodes[at + 1]])
            / np.maximum(links[nodes[at]], 1),
            "length": ends - starts,
            "used_before": self.usage.others(origins, nodes[at - 1], nodes[at]),
            "used_transit": self.usage.others(origins, nodes[at - 1], nodes[at], nodes[at + 1]),
        }
        return pd.DataFrame(columns, dtype=float)

    def _context(self, hops: Hops) -> dict[str, np.ndarray]:
        at, nodes, paths = hops.at, hops.nodes.numbers, hops.paths
        here, after, origins = nodes[at], nodes[at + 1], hops.origins
        follows = (at > hops.nodes.offsets[paths]) & (nodes[at - 1] >= 0)
        return {
            **{name: size[here] for name, size in self.sizes.items()},
            **{f"next_{name}": size[after] for name, size in self.sizes.items()},
            "previous_links": np.where(follows, self.sizes["links"][nodes[at - 1]], 0),
            "relation_before": np.where(follows, hops.relations[at - 1], UNKNOWN),
            "hops_after": hops.nodes.offsets[paths + 1] - at - 1,
            "carried": self.usage.others(origins, here),
            "used_link": self.usage.others(origins, here, after),
        }


def unseen_links(nodes: AsPaths, relations: np.ndarray) -> np.ndarray:
    hops = _placed_links(nodes)
    return hops[relations[hops] == UNSEEN]


def transits(nodes: AsPaths) -> np.ndarray:
    hops = _placed_links(nodes)
    return hops[1:][np.diff(hops) == 1]


def _placed_links(nodes: AsPaths) -> np.ndarray:
    hops = nodes.links()
    return hops[(nodes.numbers[hops] >= 0) & (nodes.numbers[hops + 1] >= 0)]


def _keys(*parts: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        keys = (keys + part.astype(np.uint64) + np.uint64(1)) * GOLDEN
        keys ^= keys >> np.uint64(32)
    return keys


@kernel
def link_likeness(
    indptr: np.ndarray, indices: np.ndarray, relations: np.ndarray, theta: np.ndarray,
    numbers: np.ndarray, sources: np.ndarray, targets: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """The columns of `LIKENESS` for pairs that are sorted by source.

    Two ASes are `alike` by the cosine of their sets of neighbours; the source is compared with
    each of the target's neighbours. `walks` is the chance of three random steps to the target.
    """
    count = len(indptr) - 1
    found = np.zeros((len(sources), len(LIKENESS)))
    # What each AS is to the source, and the neighbours that it has in common with it.
    role, common, reach = np.full(count, UNSEEN), np.zeros(count), np.zeros(count)
    counted_for = np.full(count, -1)
    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        own = indices[indptr[source] : indptr[source + 1]]
        if pair == 0 or source != sources[pair - 1]:
            if pair:
                role[indices[indptr[sources[pair - 1]] : indptr[sources[pair - 1] + 1]]] = UNSEEN
            role[own] = relations[indptr[source] : indptr[source + 1]]
            for middle in own:
                step = 1 / (indptr[middle + 1] - indptr[middle])
                for node in indices[indptr[middle] : indptr[middle + 1]]:
                    if counted_for[node] != source:
                        counted_for[node], common[node], reach[node] = source, 0, 0
                    common[node] += 1
                    reach[node] += step
        shared = weight = below = above = alike = total = walks = 0.0
        to_theirs = np.pi
        for place in range(indptr[target], indptr[target + 1]):
            node = indices[place]
            degree = indptr[node + 1] - indptr[node]
            if role[node] != UNSEEN:
                shared += 1
                weight += 1 / degree
                below += role[node] == CUSTOMER and relations[place] == PROVIDER
                above += role[node] == PROVIDER and relations[place] == PROVIDER
            if counted_for[node] == source:
                cosine = common[node] / np.sqrt(degree * len(own))
                alike, total = max(alike, cosine), total + cosine
                walks += reach[node] / degree / len(own)
            angle = np.pi - abs(np.pi - abs(theta[node] - theta[source]))
            to_theirs = angle if angle < to_theirs else to_theirs
        near_angle, near_number, gap = 0, 0, 2.0**32
        for node in own:
            near_angle += np.pi - abs(np.pi - abs(theta[node] - theta[target])) < _NEAR_ANGLE
            near_number += abs(numbers[node] - numbers[target]) < _NEAR_NUMBER
            gap = min(gap, abs(numbers[node] - numbers[target]))
        size, theirs = max(len(own), 1), max(indptr[target + 1] - indptr[target], 1)
        found[pair] = (
            shared, weight, below, above, alike, total / theirs, walks,
            to_theirs, near_angle / size, near_number / size, gap * size,
        )  # fmt: skip
    return found
