"""A rehearsal: the user's graph plays the complete network, and a poorer copy plays the file.

It shows which method works on this network, with no need of ground truth.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tasks.geometry.sampling import has_links
from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph, centroids, find_labels
from tasks.graph.search import index_links
from tasks.io.lengths import as_lengths, meaning_of
from tasks.io.read import GraphLike, read_graph
from tasks.paths.method import check_methods_for
from tasks.paths.options import FEWEST_PAIRS, CheckOptions
from tasks.paths.ranking import Methods, fit_method
from tasks.paths.trials import connected_core, draw_trials, path_nodes
from tasks.support.errors import InputError, option
from tasks.support.feature import feature
from tasks.support.options import Options
from tasks.support.randomness import derive_seed, stream
from tasks.support.ranking import precision_at
from tasks.support.statistics import mean_interval

_USUAL_HIDE = 0.5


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
    newer = replace(newer, labels=labels, attributes=attributes).with_links(
        *newer.links(), newer.link_weights()
    )
    sources, targets = position[np.array(older.links())]
    return newer, newer.with_links(sources, targets, older.link_weights())


class _Chosen(Options):
    methods: Methods


@feature
def check_methods(
    graph: GraphLike, *, older: GraphLike | None = None, options: CheckOptions
) -> pd.DataFrame:
    """Hide the share `hide` (0.5) of the links, and see how well each method finds the path nodes.

    With `older`, an earlier version of the network, the methods see that instead, and so meet
    the links that were really missing. Weights are read as for `path_relevance`.

    The graph as given supplies the truth, for a number of random `pairs`. Each of `methods` is
    written as for `fit_paths`. There is a row for each `method`, best first: its mean
    `precision` (0 to 1) with the 95% interval `low` to `high`, how far it is `behind` the best
    one, the 95% `margin` of that gap, the number of distinct `pairs` that had a true path node, and
    the share of links that was `missing`.
    """
    chosen, pairs, hide = _Chosen(methods=options.methods).methods, options.pairs, options.hide
    seed = derive_seed(options.seed, "self-check")
    if older is not None and hide is not None:
        raise InputError(f"Give only one of {option('hide')} and {option('older')}.")
    graph = read_graph(graph)
    meaning = meaning_of(graph, options.stated)
    graph, hide = as_lengths(graph, meaning), _USUAL_HIDE if hide is None else hide
    poorer = hide if older is None else as_lengths(read_graph(older), meaning)
    check_methods_for(chosen, graph.directed)
    if poorer and any(method.has_ready_map for method in chosen):
        raise InputError(
            "A map in a file has seen the links that this check hides. Leave out 'map', or call "
            "the tool that made it through 'embedder'."
        )
    rehearsal = rehearse(graph, poorer, pairs, seed)
    missing = rehearsal.missing
    drawn = zip(rehearsal.pairs, rehearsal.true_nodes, strict=True)
    cases = list({frozenset(pair): (pair, true) for pair, true in drawn if len(true)}.values())
    if len(cases) < FEWEST_PAIRS:
        raise InputError(
            f"With {missing:.0%} of the links hidden, only {len(cases)} of {pairs:,} random pairs "
            "are distinct and have a path node: the network is too small or too sparse to check. "
            "Hide fewer links, or use a later version."
        )
    precisions = {}
    for method in chosen:
        scores_of = fit_method(
            method.seeking_shortest(), rehearsal.graph, missing=missing, seed=seed
        )
        precisions[str(method)] = np.array(
            [_precision(scores_of(*pair), true_nodes) for pair, true_nodes in cases]
        )
    order = sorted(precisions, key=lambda name: -precisions[name].mean())
    rows = []
    for name in order:
        own = mean_interval(precisions[name])
        gap = mean_interval(precisions[order[0]] - precisions[name])
        rows.append((name, own.mean, own.low, own.high, gap.mean, gap.high - gap.mean, own.n))
    columns = ["method", "precision", "low", "high", "behind", "margin", "pairs"]
    return pd.DataFrame(rows, columns=columns).assign(missing=missing)


def _precision(scores: np.ndarray, true_nodes: np.ndarray) -> float:
    return precision_at(len(true_nodes), scores[true_nodes], np.delete(scores, true_nodes))
