"""The first things to know about a network, and how its source was understood."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from tasks.graph.graph import Graph
from tasks.io.read import Reading, read_graph, read_with_account

_PATHS_PER_BLOCK = 2**22
_DROPPED = {
    "filtered_out": "filtered out",
    "self_loops": "self-loops dropped",
    "not_mutual": "one-way links dropped",
    "repeats": "repeats merged",
}


@dataclass(frozen=True, repr=False)
class GraphInfo:
    """Degrees, components and clustering ignore direction.

    `largest_component` and `isolated` count nodes, and `weights` are the least and the greatest.
    `reciprocity` is the share of directed links that also run the other way. `clustering` is the
    mean local coefficient of nodes with two or more neighbours, and `transitivity` the share of
    two-step paths that close. `reading` counts the source's rows, and those that were filtered
    out, self-loops, not mutual or repeats; `notes` and `remarks` say how it was understood.
    """

    nodes: int
    links: int
    directed: bool
    components: int
    largest_component: int
    isolated: int
    mean_degree: float
    median_degree: float
    max_degree: int
    clustering: float
    transitivity: float
    reciprocity: float | None
    weights: tuple[float, float] | None
    attributes: tuple[str, ...]
    format: str = "Graph"
    notes: tuple[str, ...] = ()
    reading: dict[str, int] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n".join(f"{name:<12}{value}" for name, value in _in_words(self))


def graph_info(source: Any, **options: Any) -> GraphInfo:
    """Describe a `Graph`, or anything that `read_graph` reads with these options.

    The result has the fields `nodes, links, directed, components, largest_component, isolated,
    mean_degree, median_degree, max_degree, clustering, transitivity, reciprocity, weights,
    attributes`, and `format, notes, reading, remarks` on how the source was understood.
    """
    if isinstance(source, Graph):
        return _measure(read_graph(source, **options))
    reading = source if isinstance(source, Reading) else read_with_account(source, **options)
    return replace(
        _measure(reading.graph),
        format=reading.format,
        notes=reading.notes,
        reading=reading.counts,
        remarks=reading.remarks,
    )


def _in_words(facts: GraphInfo) -> list[tuple[str, str]]:
    changes = [
        f"{words}: {facts.reading[key]:,}"
        for key, words in _DROPPED.items()
        if facts.reading.get(key)
    ]
    kind = "undirected"
    if facts.reciprocity is not None:
        kind = f"directed ({facts.reciprocity:.1%} reciprocated)"
    weights = "no weights"
    if facts.weights is not None:
        weights = "weights from {:g} to {:g}".format(*facts.weights)
    typical = f"mean {facts.mean_degree:.2f}, median {facts.median_degree:g}"
    lines = [
        ("format", "; ".join([facts.format, *facts.notes])),
        ("rows", "; ".join([f"{facts.reading['rows']:,}", *changes]) if facts.reading else ""),
        ("nodes", f"{facts.nodes:,} ({facts.isolated:,} isolated)"),
        ("links", f"{facts.links:,} {kind}, {weights}"),
        ("components", f"{facts.components:,}; the largest has {facts.largest_component:,} nodes"),
        ("degree", f"{typical}, largest {facts.max_degree:,}"),
        ("clustering", f"mean local {facts.clustering:.4f}, transitivity {facts.transitivity:.4f}"),
        ("attributes", ", ".join(facts.attributes)),
    ]
    return [line for line in lines if line[1]]


def _measure(graph: Graph) -> GraphInfo:
    plain = graph.undirected()
    degrees = plain.degrees
    sizes = np.bincount(plain.components())
    wedges = degrees * (degrees - 1) / 2
    closed = triangles(plain)
    weights = graph.weights if graph.link_count else None
    mutual = 2 * (graph.link_count - plain.link_count)
    return GraphInfo(
        nodes=graph.node_count,
        links=graph.link_count,
        directed=graph.directed,
        components=len(sizes),
        largest_component=int(sizes.max()),
        isolated=int((degrees == 0).sum()),
        mean_degree=float(degrees.mean()),
        median_degree=float(np.median(degrees)),
        max_degree=int(degrees.max()),
        clustering=float((closed[wedges > 0] / wedges[wedges > 0]).mean()) if wedges.any() else 0.0,
        transitivity=float(closed.sum() / max(wedges.sum(), 1)),
        reciprocity=mutual / max(graph.link_count, 1) if graph.directed else None,
        weights=None if weights is None else (float(weights.min()), float(weights.max())),
        attributes=tuple(graph.attributes),
    )


def triangles(graph: Graph) -> np.ndarray:
    """The number of triangles at each node of an undirected graph."""
    # With each link pointing to its end of higher degree, no hub multiplies the work.
    degrees, count = graph.degrees, graph.node_count
    first, second = graph.links()
    flip = degrees[first] > degrees[second]
    low, high = np.where(flip, second, first), np.where(flip, first, second)
    upward = sparse.csr_array((np.ones(len(low), np.int32), (low, high)), shape=(count, count))
    found = np.zeros(count)
    work = np.diff(upward.indptr)
    blocks = np.cumsum(work[low] + work[high]) // _PATHS_PER_BLOCK
    for links in np.split(np.arange(len(low)), np.flatnonzero(np.diff(blocks)) + 1):
        apexes = upward[low[links]].multiply(upward[high[links]])
        per_link = np.diff(apexes.indptr)
        for nodes, times in ((low[links], per_link), (high[links], per_link), (apexes.indices, 1)):
            np.add.at(found, nodes, np.asarray(times, float))
    return found
