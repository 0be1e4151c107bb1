"""Exact samples of the links that a map's model gives, in time near-linear in nodes and links."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.maps import DirectedMap, HyperbolicMap, require_disk
from tasks.geometry.sampling_kernel import Bands, cell_trees_of, sample_bands, sample_cells
from tasks.geometry.sides import AnyMap, ends, has_link_law, with_model
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.randomness import derive_seed, stream

MOST_DRAWS = 64
_BAND_WIDTH = 1.0


@dataclass(frozen=True)
class LinkDraws:
    """Links by node position, each once. Bit k of a word says whether draw k holds the link."""

    sources: np.ndarray
    targets: np.ndarray
    words: np.ndarray

    def graph(self, network_map: AnyMap) -> Graph:
        """The links of all draws, among the nodes of the map that they were drawn from."""
        directed = isinstance(network_map, DirectedMap)
        return Graph.from_links(network_map.labels, self.sources, self.targets, directed=directed)


def sample_links(network_map: AnyMap, seed: int, *, draws: int = 1, keep: float = 1.0) -> LinkDraws:
    """Link each pair with `keep` times the map's probability, in up to 64 independent draws.

    The points count as exact, with no blur. Unplaced nodes get no links. Many draws in one call,
    which needs the disk, cost far less than one call for each.
    """
    if not 1 <= draws <= MOST_DRAWS:
        raise ValueError(f"draws must be from 1 to {MOST_DRAWS}, not {draws}")
    if not has_link_law(network_map):
        raise InputError(
            "The map has no radius and temperature. Load it with its graph, to fit them."
        )
    model, heads = ends(network_map)
    directed, key = isinstance(network_map, DirectedMap), np.uint64(derive_seed(seed, "links"))
    law = float(np.exp(-model.radius)), _steepness(model), float(keep), int(draws)
    if model.dim == 2:
        bands = _bands(model)
        pairs, words = sample_bands(bands, _bands(heads) if directed else bands, directed, law, key)
    else:
        if draws > 1:
            require_disk(network_map, "Drawing many networks at once")
        trees = cell_trees_of(model)
        found = sample_cells(trees, cell_trees_of(heads) if directed else trees, directed, law, key)
        pairs, words = found.reshape(-1, 2), np.ones(len(found) // 2, np.uint64)
    sources, targets = pairs.T
    possible = np.ones(len(words), bool)
    if model.side is not None:
        possible &= model.side[sources] != model.side[targets]
    if model.component is not None:
        # A link between two components exists only if it went unseen.
        apart = np.flatnonzero(model.component[sources] != model.component[targets])
        possible[apart] &= stream(seed, "unseen").random(len(apart)) < model.missing
    return LinkDraws(sources[possible], targets[possible], words[possible])


def sample_unseen_links(
    network_map: AnyMap,
    seen: Graph,
    missing: float,
    seed: int,
    *,
    draws: int = 1,
    keep: float = 1.0,
) -> LinkDraws:
    """Links absent from `seen`, each with `keep` times the chance `p q / (1 - p (1 - q))`.

    That chance has q times the odds of p, so it is the same model with `2 T ln q / (dim - 1)`
    added to its radius. `seen` has the map's nodes in the map's order, and `missing` is q.
    """
    if missing == 0:
        return LinkDraws(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.uint64))

    model = ends(network_map)[0]
    radius = model.radius + 2 * model.temperature * np.log(missing) / (model.dim - 1)
    unseen = with_model(network_map, radius, model.temperature)
    links = sample_links(unseen, seed, draws=draws, keep=keep)
    new = ~has_links(seen, links.sources, links.targets)
    return LinkDraws(links.sources[new], links.targets[new], links.words[new])


def has_links(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Whether each pair of node positions is linked."""
    if len(sources) == 0:
        return np.zeros(0, bool)
    return graph.to_scipy(weighted=False)[sources, targets] > 0


def _steepness(model: HyperbolicMap) -> float:
    return 0.5 * (model.dim - 1) / float(model.temperature) if model.temperature > 0 else np.inf


def _bands(side: HyperbolicMap) -> Bands:
    nodes = np.flatnonzero(np.isfinite(side.r) & np.isfinite(side.theta))
    # A negative radius is the point opposite.
    r, theta = np.abs(side.r[nodes]), (side.theta[nodes] + np.pi * (side.r[nodes] < 0))
    theta = theta % (2 * np.pi)
    band = ((r.max(initial=0) - r) / _BAND_WIDTH).astype(np.int16)
    order = np.argsort(theta)
    order = order[np.argsort(band[order], kind="stable")]
    r, theta = r[order].astype(np.float64), theta[order].astype(np.float64)
    starts = np.flatnonzero(np.diff(band[order], prepend=-1))
    return Bands(
        nodes[order].astype(np.int32),
        np.column_stack([theta, np.sin(theta / 2), np.cos(theta / 2), np.exp(r), np.sinh(r)]),
        np.append(starts, len(nodes)),
        np.minimum.reduceat(r, starts),
        np.maximum.reduceat(r, starts),
    )
