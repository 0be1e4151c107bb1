"""Choosing a map's dimension by how well maps of each predict hidden links."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from tasks.geometry.held_out import HIDDEN_SHARE, OpenPairs, folds_of, wins
from tasks.geometry.sides import AnyMap
from tasks.geometry.spaces import link_scores
from tasks.graph.graph import Graph
from tasks.support.randomness import derive_seed, stream
from tasks.support.threads import thread_map

CANDIDATES = (2, 3, 4, 5, 7, 10, 14)
# A small network hides one share after another, until this many links were hidden.
WANTED_TESTS, MOST_FOLDS = 1000, 4
FEWEST_TESTS, MOST_TESTS, RIVALS = 30, 20_000, 50_000
# The search ends once this many dimensions in a row were no better than an earlier one.
PATIENCE = 3

Mapper = Callable[[Graph, int, int], AnyMap]


def choose_dimension(graph: Graph, embed: Mapper, one_mode: bool, seed: int) -> int:
    """The least dimension that scores within a standard error of the best.

    `embed(graph, dim, seed)` maps a graph that lacks the hidden links. Each of those scores minus
    the root of the share of unlinked pairs that rank above it. Unlike the AUC, this still tells
    maps apart when all of them rank the links in the top hundredth.
    """
    rivals = OpenPairs.of(graph, one_mode).sample(RIVALS, stream(seed, "rivals"))
    random = stream(seed, "dimension")
    folds = folds_of(graph, rivals, HIDDEN_SHARE, WANTED_TESTS, MOST_FOLDS, random)
    if sum(fold.hidden.link_count for fold in folds) < FEWEST_TESTS or not len(rivals[0]):
        return 2

    def of_fold(trial: tuple[int, int]) -> np.ndarray:
        dim, fold = trial
        trial_map = embed(folds[fold].seen, dim, derive_seed(seed, "dimension", fold))
        sources, targets = folds[fold].hidden.links()
        some = slice(None, None, 1 + len(sources) // MOST_TESTS)
        beaten = wins(partial(link_scores, trial_map), (sources[some], targets[some]), rivals)
        return -np.sqrt(1 - beaten)

    scores: list[np.ndarray] = []
    best = 0
    while dims := CANDIDATES[len(scores) : best + PATIENCE + 1]:
        trials = list(product(dims, range(len(folds))))
        found = iter(thread_map(of_fold, trials) if len(trials) > 1 else map(of_fold, trials))
        scores += [np.concatenate([next(found) for _ in folds]) for _ in dims]
        best = int(np.argmax(np.mean(scores, axis=1)))
    behind = scores[best] - np.array(scores)
    close = behind.mean(axis=1) <= behind.std(axis=1) / np.sqrt(behind.shape[1])
    return CANDIDATES[int(np.argmax(close))]
