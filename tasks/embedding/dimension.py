"""Choosing a map's dimension by how well maps of each predict hidden links."""

from collections.abc import Callable
from itertools import product

import numpy as np

from tasks.geometry.sampling import has_links
from tasks.geometry.sides import AnyMap, placed_anywhere
from tasks.graph.damage import hidden_folds
from tasks.graph.graph import Graph
from tasks.support.randomness import derive_seed, stream
from tasks.support.threads import thread_map

CANDIDATES = (2, 3, 4, 5, 7, 10, 14)
HIDDEN_SHARE = 0.1
# A small network hides one share after another, until this many links were hidden.
WANTED_TESTS, MOST_FOLDS = 1000, 4
FEWEST_TESTS, MOST_TESTS, RIVALS = 30, 20_000, 50_000
# The search ends once this many dimensions in a row were no better than an earlier one.
PATIENCE = 3

Mapper = Callable[[Graph, int, int], AnyMap]


def choose_dimension(graph: Graph, embed: Mapper, seed: int) -> int:
    """The least dimension that scores within a standard error of the best.

    `embed(graph, dim, seed)` maps the largest component of a graph that lacks the hidden links.
    """
    folds = hidden_folds(graph, HIDDEN_SHARE, WANTED_TESTS, MOST_FOLDS, stream(seed, "dimension"))
    if np.sum(folds) < FEWEST_TESTS:
        return 2
    seen = [graph.keep_links(~hidden) for hidden in folds]
    links = np.array(graph.links())

    def of_fold(trial: tuple[int, int]) -> np.ndarray:
        dim, fold = trial
        own = derive_seed(seed, "dimension", fold)
        return _scores(embed(seen[fold], dim, own), graph, links[:, folds[fold]], own)

    scores: list[np.ndarray] = []
    best = 0
    while dims := CANDIDATES[len(scores) : best + PATIENCE + 1]:
        trials = list(product(dims, range(len(folds))))
        found = iter(thread_map(of_fold, trials) if len(trials) > 1 else map(of_fold, trials))
        scores += [np.concatenate([next(found) for _ in folds]) for _ in dims]
        if len(scores[0]) < FEWEST_TESTS:
            return 2
        best = int(np.argmax(np.mean(scores, axis=1)))
    behind = scores[best] - np.array(scores)
    close = behind.mean(axis=1) <= behind.std(axis=1) / np.sqrt(behind.shape[1])
    return CANDIDATES[int(np.argmax(close))]


def _scores(network_map: AnyMap, graph: Graph, hidden: np.ndarray, seed: int) -> np.ndarray:
    """For hidden links on the map: minus the root of the share of unlinked pairs that rank higher.

    Unlike the AUC, this still tells maps apart when all rank the links in the top hundredth.
    """
    placed, random = placed_anywhere(network_map), stream(seed, "rivals")
    hidden = hidden[:, placed[hidden].all(axis=0)]
    hidden = hidden[:, :: 1 + hidden.shape[1] // MOST_TESTS]
    sources, targets = random.choice(np.flatnonzero(placed), (2, RIVALS))
    usable = (sources != targets) & ~has_links(graph, sources, targets)
    if network_map.side is not None:
        usable &= network_map.side[sources] != network_map.side[targets]
    rivals = np.sort(network_map.link_probability(sources[usable], targets[usable]))
    ahead = len(rivals) - np.searchsorted(rivals, network_map.link_probability(*hidden))
    return -np.sqrt(ahead / max(len(rivals), 1))
