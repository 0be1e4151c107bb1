"""A rehearsal: the user's graph plays the complete network, and a poorer copy plays the file."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.sampling import has_links
from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph, centroids, find_labels
from tasks.graph.two_way import index_links
from tasks.paths.trials import draw_trials
from tasks.paths.truth import connected_core, path_nodes
from tasks.support.errors import InputError, option
from tasks.support.randomness import derive_seed, stream


@dataclass(frozen=True, eq=False)
class Rehearsal:
    graph: Graph
    """What a method may see."""
    missing: float
    """The share of the fuller graph's links that it lacks."""
    pairs: np.ndarray
    """Rows of two positions, from its largest component."""
    true_nodes: list[np.ndarray]
    """Each pair's path nodes in the fuller graph; perhaps none."""


def rehearse(graph: Graph, poorer: Graph | float, pairs: int, seed: int) -> Rehearsal:
    """`poorer` is an older version of the graph, or a share of its links to hide at random."""
    if isinstance(poorer, Graph):
        graph, seen = _on_the_same_nodes(graph, poorer)
        missing = 1 - float(has_links(index_links(seen).forward, *graph.links()).mean())
        if not 0 < missing < 1:
            raise InputError(
                f"The {option('older')} graph has {'all' if missing == 0 else 'none'} of the newer "
                "one's links. It must be the earlier of the two, with the same labels."
            )
    else:
        seen, missing = thin_links(graph, poorer, seed=derive_seed(seed, "hidden links")), poorer
    core, rng = connected_core(seen), stream(seed, "rehearsed pairs")
    core = core[graph.degrees[core] > 0]
    count = pairs if len(core) > 1 else 0
    ends = np.array([rng.choice(core, 2, replace=False) for _ in range(count)], int).reshape(-1, 2)
    trials = draw_trials(graph, seed=derive_seed(seed, "rehearsed trials"))
    true_nodes = [path_nodes(trials, source, target, shortest=True) for source, target in ends]
    return Rehearsal(seen, missing, ends, true_nodes)


def _on_the_same_nodes(newer: Graph, older: Graph) -> tuple[Graph, Graph]:
    """Both graphs on the nodes of either, since a network also loses some."""
    if newer.directed != older.directed or (newer.weights is None) != (older.weights is None):
        raise InputError(f"Read the graph and the {option('older')} one with the same options.")
    position = find_labels(older.labels, newer.labels)
    labels = newer.labels.append(older.labels[position < 0])
    position[position < 0] = np.arange(newer.node_count, len(labels))
    attributes = {"centroid": np.pad(centroids(newer), (0, len(labels) - newer.node_count))}

    def relinked(graph: Graph, ends: np.ndarray) -> Graph:
        lengths, directed = graph.link_weights(), graph.directed
        return Graph.from_links(
            labels, *ends, weights=lengths, directed=directed, attributes=attributes
        )

    return relinked(newer, np.array(newer.links())), relinked(
        older, position[np.array(older.links())]
    )
