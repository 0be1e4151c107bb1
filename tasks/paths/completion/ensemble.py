"""An ensemble of completed networks, and what it says about one pair."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tasks.embedding.hyperbolic import AS_IN_PAPERS, sample_maps
from tasks.geometry.sides import AnyMap, disk_of
from tasks.graph.graph import Graph
from tasks.graph.two_way import index_links
from tasks.paths.coins import LANES
from tasks.paths.completion.detours import Atlas
from tasks.paths.completion.guesses import guesser
from tasks.paths.trials import Trials, draw_trials
from tasks.support.arrays import read_only
from tasks.support.randomness import derive_seed
from tasks.support.threads import thread_map

THRESHOLD, NETWORKS = 0.05, 20
_FEWEST_MAPS, _MOST_MAPS, _LINKS_EMBEDDED, _MAPS_AVERAGED = 4, 10, 150_000, 4
# A network's vote for a node: a soft "its relevance is above the threshold".
_VOTES = read_only(1 - np.exp(-np.arange(LANES + 1) / LANES / THRESHOLD))
_LEAST_SUPPORT, _DETOUR_OFF_MAP = 0.002, 6.0
_LEAST_DETOUR_WEIGHT, _MOST_DETOUR_WEIGHT = 0.005, 0.08


@dataclass(frozen=True, eq=False)
class Ensemble:
    networks: list[Trials]
    """Completed networks with 64 trials each."""
    atlas: Atlas | None
    popularity: np.ndarray
    """A tiny score that orders nodes by degree; NaN for one without links."""
    missing: float


def fit_ensemble(
    graph: Graph,
    missing: float,
    seed: int,
    given: Sequence[AnyMap] = (),
    networks: int = NETWORKS,
    geometry: bool = True,
    closure: bool = True,
) -> Ensemble:
    """Complete the graph `networks` times. Without `geometry`, degrees stand in for the maps."""
    both = index_links(graph)
    mapped = geometry and graph.link_count
    maps = _maps(both.forward, missing, seed, given, networks) if mapped else []
    guess = guesser(both, missing, maps, closure, seed)

    def complete(number: int) -> Trials:
        links = [graph.links(), *guess(number)]
        tails, heads = (np.concatenate(column) for column in zip(*links, strict=True))
        whole = Graph.from_links(graph.labels, tails, heads, directed=graph.directed)
        return draw_trials(whole, trials=LANES, seed=derive_seed(seed, "completed trials", number))

    degrees = both.forward.degrees + both.backward.degrees
    return Ensemble(
        thread_map(complete, range(networks)),
        Atlas.of(maps[:_MAPS_AVERAGED]) if maps else None,
        np.where(degrees > 0, 1e-7 * np.log1p(degrees), np.nan),
        missing,
    )


def score(ensemble: Ensemble, source: int, target: int, seed: int = 0) -> np.ndarray:
    """From 0 to about 1: the networks' mean vote, discounted by the distance to the geodesic."""
    if np.isnan(ensemble.popularity[[source, target]]).any():
        return np.full(len(ensemble.popularity), np.nan)
    scores, workspace = np.zeros(len(ensemble.popularity)), ensemble.networks[0].workspace()
    for network in ensemble.networks:
        nodes, counts = network.count_on_paths(source, target, workspace)
        scores[nodes] += _VOTES[counts] / len(ensemble.networks)
    scores += _LEAST_SUPPORT
    detours = ensemble.atlas.detours(source, target) if ensemble.atlas else None
    if ensemble.atlas and detours is not None:
        # The fewer links remain, the more the map alone has to say.
        weight = _LEAST_DETOUR_WEIGHT + _MOST_DETOUR_WEIGHT * ensemble.missing**4
        discount = np.full(len(scores), np.exp(-weight * _DETOUR_OFF_MAP))
        discount[ensemble.atlas.nodes] = np.exp(-weight * detours)
        scores *= discount
    return scores + ensemble.popularity


def map_count(links: float) -> int:
    """Independent maps help most where few links remain, which is where they are cheap."""
    return int(np.clip(_LINKS_EMBEDDED / max(links, 1), _FEWEST_MAPS, _MOST_MAPS))


def _maps(
    graph: Graph, missing: float, seed: int, given: Sequence[AnyMap], most: int
) -> list[AnyMap]:
    if given:
        return [disk_of(each, "The method 'completion'") for each in given]
    chains = min(map_count(graph.link_count), most) if missing else 1
    return sample_maps(graph, chains=chains, samples=1, missing=missing, seed=seed, **AS_IN_PAPERS)
