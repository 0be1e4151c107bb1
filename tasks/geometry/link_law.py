"""How the chance of a link falls with distance on a map: measured, and fitted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from tasks.geometry.sampling import has_links, sample_links
from tasks.geometry.sides import AnyMap, ends, has_link_law, largest_component_of, with_model
from tasks.graph.graph import Graph
from tasks.support.errors import InputError

PAIR_BUDGET = 400_000
_CURVE_BINS = 30
_LOG_TEMPERATURES = (-5, 3)


@dataclass(frozen=True)
class PairDistances:
    """Every link between placed nodes, and unlinked pairs that each stand for `weights` pairs."""

    distances: np.ndarray
    linked: np.ndarray
    weights: np.ndarray


def pair_distances(
    network_map: AnyMap, graph: Graph, seed: int = 0, budget: int = PAIR_BUDGET
) -> PairDistances:
    """All pairs of a small graph; of a large one, a sample spread evenly over distance.

    Pairs multiply with distance at just the rate at which the model at temperature 1 thins them.
    The graph has the map's nodes in the map's order. Only the largest component takes part.
    """
    network_map = largest_component_of(network_map)
    tails, heads = ends(network_map)
    step = 2 / (network_map.dim - 1)
    pairs = max(int(tails.placed.sum()) * int(heads.placed.sum()), 1)
    if tails.side is not None:
        pairs = max(2 * int(np.sum(tails.side == 0)) * int(np.sum(tails.side == 1)), 1)
    radius = np.inf if pairs <= 2 * budget else step * np.log(budget / pairs)
    while True:
        sieve = with_model(network_map, radius, 1.0)
        found = sample_links(sieve, seed)
        if np.isinf(radius) or len(found.words) >= budget / 3:
            break
        radius += step * np.log(budget / (len(found.words) + 20))
    apart = ~has_links(graph, found.sources, found.targets)
    unlinked = network_map.distance(found.sources[apart], found.targets[apart])
    lengths = network_map.distance(*graph.links())
    lengths = lengths[~np.isnan(lengths)]
    return PairDistances(
        np.concatenate([lengths, unlinked]),
        np.arange(len(lengths) + len(unlinked)) < len(lengths),
        np.concatenate([np.ones(len(lengths)), 1 / sieve.probability(unlinked)]),
    )


def probability_curve(network_map: AnyMap, pairs: PairDistances) -> pd.DataFrame:
    """By `distance`: the `pairs`, their `links`, and the `empirical` and `model` probability.

    The model's allows for the map's share of missing links.
    """
    seen = (1 - ends(network_map)[0].missing) * network_map.probability(pairs.distances)
    total, links, length, expected = _bin_sums(pairs, _CURVE_BINS, pairs.distances, seen)
    return pd.DataFrame(
        {
            "distance": length / total,
            "pairs": total,
            "links": links.astype(np.int64),
            "empirical": links / total,
            "model": expected / total,
        }
    )


def fit_link_law(network_map: AnyMap, graph: Graph) -> AnyMap:
    """The map, with a radius or temperature that it lacks set to make the graph most likely.

    That is the sum of `ln p` over the links, and of `ln(1 - (1 - missing) p)` over the other pairs.
    """
    if has_link_law(network_map):
        return network_map
    pairs = pair_distances(network_map, graph)
    if pairs.linked.all() or not pairs.linked.any():
        raise InputError(
            "Cannot fit a radius and a temperature: the graph needs both linked and unlinked "
            "pairs of the map's nodes. Check that both name their nodes the same way."
        )
    total, links, length = _bin_sums(pairs, 1000, pairs.distances)
    model = ends(network_map)[0]
    missing, stated = model.missing, np.array([model.radius, model.temperature])

    def law(guess: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(stated), [guess[0], np.exp(guess[1])], stated)

    def surprise(guess: np.ndarray) -> float:
        radius, temperature = law(guess)
        depth = (radius - length / total) * (model.dim - 1)
        odds = depth / (2 * max(temperature, np.exp(_LOG_TEMPERATURES[0])))
        absent = np.log(missing + (1 - missing) * expit(-odds)) if missing else log_expit(-odds)
        return float(-(links @ log_expit(odds) + (total - links) @ absent) / links.sum())

    start = [np.median(pairs.distances[pairs.linked]), np.log(0.5)]
    from scipy.optimize import minimize

    best = minimize(surprise, start, method="Nelder-Mead", bounds=[(None, None), _LOG_TEMPERATURES])
    return with_model(network_map, *law(best.x).tolist())


def _bin_sums(pairs: PairDistances, bins: int, *values: np.ndarray) -> list[np.ndarray]:
    """For each bin of distance that is not empty: pairs, links, and the sum of each value."""
    edges = np.histogram_bin_edges(pairs.distances, bins)
    place = np.digitize(pairs.distances, edges[1:-1])
    sums = [np.bincount(place, pairs.weights * each) for each in (1, pairs.linked, *values)]
    return [each[sums[0] > 0] for each in sums]
