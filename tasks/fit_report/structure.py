"""A network's degrees, clustering and betweenness beside those of its map's samples."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.geometry.sampling import has_links, sample_links
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import Graph
from tasks.support.randomness import derive_seed, stream

# Betweenness counts paths from as many sources as visit about this many links.
_BETWEENNESS_WORK = 3_000_000
_FEWEST_SOURCES = 8
_GRID_POINTS = 40
_WALKS_A_NODE, _WALKED_NODES = 32, 20_000


def compare_structure(
    graph: Graph, network_map: AnyMap, samples: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Per measure, the means and the largest gap of the distributions; and the distributions.

    These give the share of nodes at or above each `value`: `observed`, and the `model`'s mean
    with the `low` and `high` of its samples.
    """
    keep = 1 - ends(network_map)[0].missing
    count = max(_BETWEENNESS_WORK // max(graph.link_count, 1), _FEWEST_SOURCES)
    sources = stream(seed, "betweenness").permutation(graph.node_count)[:count]
    real = node_measures(graph, sources)
    drawn = []
    for sample in range(samples):
        twin = sample_links(network_map, derive_seed(seed, sample), keep=keep).graph(network_map)
        drawn.append(node_measures(replace(twin, attributes=graph.attributes), sources))
    means, curves = [], []
    for name, values in real.items():
        modelled = [each[name] for each in drawn]
        pooled = np.concatenate(modelled)
        steps = np.unique(np.concatenate([values, pooled]))
        gap = np.abs(_share_from(steps, values) - _share_from(steps, pooled)).max(initial=0)
        means.append((name, pd.Series(values).mean(), pd.Series(pooled).mean(), gap))
        grid = _grid(name, steps)
        shares = np.array([_share_from(grid, each) for each in modelled])
        columns = {"measure": name, "value": grid, "observed": _share_from(grid, values)}
        band = {"model": shares.mean(axis=0), "low": shares.min(axis=0), "high": shares.max(axis=0)}
        curves.append(pd.DataFrame(columns | band))
    summary = pd.DataFrame(means, columns=["measure", "observed", "model", "largest_gap"])
    return summary, pd.concat(curves, ignore_index=True)


def node_measures(graph: Graph, sources: np.ndarray) -> dict[str, np.ndarray]:
    """Degrees; clustering without direction, where defined; betweenness as a share of pairs.

    A two-mode graph, which has the attribute `side`, has no triangles: squares stand in for them.
    """
    network = graph.to_igraph()
    between = np.array(network.betweenness(sources=sources.tolist()))
    pairs = len(sources) * max(graph.node_count - 1, 1) / (1 if graph.directed else 2)
    if graph.directed:
        degrees = {"out-degree": graph.degrees, "in-degree": np.array(network.indegree())}
        network.to_undirected()
    else:
        degrees = {"degree": graph.degrees}
    if "side" in graph.attributes:
        closure = {"square clustering": square_clustering(graph)}
    else:
        clustering = np.array(network.transitivity_local_undirected())
        closure = {"clustering": clustering[~np.isnan(clustering)]}
    return degrees | closure | {"betweenness": between / pairs}


def square_clustering(graph: Graph) -> np.ndarray:
    """For nodes with two links or more: the share of three-step walks that end at a neighbour.

    The walks are random, and never turn back.
    """
    random, degrees = stream(0, "squares"), graph.degrees
    nodes = random.permutation(np.flatnonzero(degrees > 1))[:_WALKED_NODES]
    start = np.repeat(nodes, _WALKS_A_NODE)
    before, at, alive = start, start, np.ones(len(start), bool)
    for step in range(3):
        choices = degrees[at] - (step > 0)
        alive &= choices > 0
        onward = graph.indices[graph.indptr[at] + (random.random(len(at)) * choices).astype(int)]
        # The way back trades places with the last neighbour, which was not among the choices.
        before, at = at, np.where(onward == before, graph.indices[graph.indptr[at + 1] - 1], onward)
    walks = alive.reshape(-1, _WALKS_A_NODE).sum(axis=1)
    closed = (alive & has_links(graph, start, at)).reshape(-1, _WALKS_A_NODE).sum(axis=1)
    return closed[walks > 0] / walks[walks > 0]


def _share_from(levels: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (len(values) - np.searchsorted(np.sort(values), levels)) / max(len(values), 1)


def _grid(measure: str, steps: np.ndarray) -> np.ndarray:
    positive = steps[steps > 0]
    if measure.endswith("clustering") or len(positive) == 0:
        return np.linspace(0, 1, _GRID_POINTS + 1)
    grid = np.geomspace(max(positive[0], positive[-1] * 1e-5), positive[-1], _GRID_POINTS)
    return np.unique(grid if measure == "betweenness" else np.rint(grid))
