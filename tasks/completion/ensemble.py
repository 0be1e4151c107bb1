"""An ensemble of completed networks, and what it says about one pair."""

from dataclasses import dataclass

import numpy as np

from tasks.embedding.likelihood.mapping import posterior_maps
from tasks.embedding.likelihood.problem import Settings
from tasks.geometry.sampling import sample_unseen_links
from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph
from tasks.paths.nearness import near_geodesic
from tasks.paths.trials import Trials, thin
from tasks.randomness import derive_seed


@dataclass(frozen=True, eq=False)
class Ensemble:
    trials: list[Trials]
    map: AnyMap


def fit_ensemble(graph: Graph, missing: float, seed: int, given: AnyMap | None) -> Ensemble:
    maps = [given] * 16 if given else posterior_maps(graph, Settings(missing), seed, 2, 8)
    trials = []
    for number, each in enumerate(maps):
        own = derive_seed(seed, "completion", number)
        tails, heads = graph.links()
        if graph.link_count:
            unseen = sample_unseen_links(each, graph, missing, own)
            tails, heads = np.append(tails, unseen.sources), np.append(heads, unseen.targets)
        whole = Graph.from_links(graph.labels, tails, heads, directed=graph.directed)
        trials.append(thin(whole, trials=64, seed=own))
    return Ensemble(trials, maps[0])


def score(ensemble: Ensemble, source: int, target: int, seed: int) -> np.ndarray:
    shares = np.mean([np.sqrt(each.relevance(source, target)) for each in ensemble.trials], axis=0)
    return shares + 1e-4 * near_geodesic(ensemble.map, source, target)
