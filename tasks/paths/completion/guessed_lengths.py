"""Lengths for guessed links, borrowed from observed links whose ends lie about as far apart.

On roads a link between distant nodes must be long, or it is a wormhole. Where lengths have
nothing to do with place, any observed length will do. Borrowing gives each without being told.
"""

from dataclasses import dataclass

import numpy as np

from tasks.graph.graph import Graph
from tasks.graph.search import distances_from

_LANDMARKS, _LENDING_SHARE, _MOST_LENDERS = 12, 0.1, 20_000
_NEIGHBOURHOOD, _USUAL = 0.05, 0.9


@dataclass(frozen=True, eq=False)
class Lenders:
    distances: np.ndarray
    """From each landmark, in the graph without the lending links."""
    spans: np.ndarray
    """Rising, with NaN for the lenders whose ends no landmark reaches."""
    lengths: np.ndarray

    def lend(self, tails: np.ndarray, heads: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        spans, known = _spans(self.distances, tails, heads), np.isfinite(self.spans).sum()
        width = max(_NEIGHBOURHOOD * known, 1)
        place = np.searchsorted(self.spans[:known], spans).clip(width, max(known - width, width))
        near = (place + rng.uniform(-width, width, len(spans))).astype(int)
        anywhere = rng.integers(known * (known < len(self.spans)), len(self.spans), len(spans))
        chosen = np.where(np.isnan(spans), anywhere, near.clip(0, max(known - 1, 0)))
        # Where the ends lie further apart than those of nearly all lenders, the rest is added.
        usual = self.spans[int(_USUAL * known)]
        return self.lengths[chosen] + np.fmax(spans - usual, 0)


def choose_lenders(graph: Graph, rng: np.random.Generator) -> Lenders:
    """Set some links aside, so that their ends are measured as those of an unseen link are."""
    graph = graph.undirected()
    count = int(np.clip(_LENDING_SHARE * graph.link_count, 1, _MOST_LENDERS))
    lending = rng.permutation(graph.link_count) < count
    rest = graph.keep_links(~lending)
    landmarks = rng.choice(rest.largest_component(), _LANDMARKS)
    distances = distances_from(rest, np.zeros(rest.node_count, bool), landmarks)
    distances[np.isinf(distances)] = np.nan
    spans = _spans(distances, *(ends[lending] for ends in graph.links()))
    order = np.argsort(spans)
    return Lenders(distances, spans[order], np.asarray(graph.link_weights())[lending][order])


def _spans(distances: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """How far apart the ends are at least, by the triangle inequality."""
    spans = np.zeros(len(tails))
    for row in distances:
        spans = np.maximum(spans, np.abs(row[tails] - row[heads]))
    return spans
