"""Exact samples of the links that a map's model gives, in time near-linear in nodes and links."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.maps import DirectedMap, HyperbolicMap
from tasks.geometry.sampling_kernel import Bands, sample_bands
from tasks.geometry.sides import AnyMap, ends, has_link_law, with_model
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.randomness import derive_seed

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

    Unplaced nodes get no links. Many draws in one call cost far less than one call for each.
    """
    if not 1 <= draws <= MOST_DRAWS:
        raise ValueError(f"draws must be from 1 to {MOST_DRAWS}, not {draws}")
    if not has_link_law(network_map):
        raise InputError(
            "The map has no radius and temperature. Load it with its graph, to fit them."
        )
    if isinstance(network_map, DirectedMap):
        model, heads = network_map.outgoing, _bands(network_map.incoming)
    else:
        model, heads = network_map, None
    tails = _bands(model)
    pairs, words = sample_bands(
        tails,
        heads or tails,
        heads is not None,
        (float(np.exp(-model.radius)), _steepness(model.temperature), float(keep), int(draws)),
        np.uint64(derive_seed(seed, "links")),
    )
    return LinkDraws(pairs[:, 0].copy(), pairs[:, 1].copy(), words)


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

    That chance has q times the odds of p, so it is the same model with `2 T ln q` added to its
    radius. `seen` has the map's nodes in the map's order, and `missing` is q.
    """
    if missing == 0:
        return LinkDraws(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.uint64))

    model = ends(network_map)[0]
    radius = model.radius + 2 * model.temperature * np.log(missing)
    unseen = with_model(network_map, radius, model.temperature)
    links = sample_links(unseen, seed, draws=draws, keep=keep)
    new = ~has_links(seen, links.sources, links.targets)
    return LinkDraws(links.sources[new], links.targets[new], links.words[new])


def has_links(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Whether each pair of node positions is linked."""
    if len(sources) == 0:
        return np.zeros(0, bool)
    return graph.to_scipy()[sources, targets] > 0


def _steepness(temperature: float) -> float:
    return 0.5 / float(temperature) if temperature > 0 else np.inf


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
