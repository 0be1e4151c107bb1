"""How well a map tells links from unlinked pairs, beside what degrees alone can do.

A graph with the attribute `side`, 0 or 1, is two-mode: only pairs across its sides are compared.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from tasks.geometry.hyperbolic import distance_by_chord
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sampling import has_links
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.damage import hidden_folds
from tasks.graph.graph import Graph
from tasks.links.measures import Scorer
from tasks.links.pairs import Ends
from tasks.support.randomness import derive_seed, stream
from tasks.support.statistics import Estimate, auc, mean_interval, shares_beaten

UNLINKED_PAIRS = 200_000
# A small graph hides one share of its links after another, until this many were tested.
WANTED_TESTS = 1500
MOST_FOLDS = 10

Mapper = Callable[..., AnyMap]


def in_sample_auc(graph: Graph, maps: dict[str, AnyMap], embed: Mapper, seed: int) -> pd.Series:
    """Each predictor's AUC on the very links that it was made from."""
    unlinked = unlinked_pairs(graph, seed)
    return pd.Series(
        {
            name: auc(score(*graph.links()), score(*unlinked))
            for name, score in _predictors(graph, maps, embed, seed).items()
        }
    )


def in_sample_score(graph: Graph, network_map: AnyMap, seed: int) -> Estimate:
    """The geometry score on links that the map may have seen, which can only flatter it."""
    chosen = stream(seed, "in sample").permutation(graph.link_count)[:UNLINKED_PAIRS]
    sources, targets = (end[chosen] for end in graph.links())
    predictors: dict[str, Scorer] = {
        "map": partial(map_score, network_map),
        "degrees": partial(degree_score, graph),
    }
    rivals = _paired_anew((sources, targets), graph, seed)
    return _geometry_score(_wins(predictors, (sources, targets), rivals))


def held_out_auc(
    graph: Graph, embed: Mapper, share: float, missing: float, seed: int
) -> tuple[pd.DataFrame, Estimate]:
    """Hide links, embed the rest, and score: `auc` and `matched_auc` by predictor.

    `matched_auc` sets hidden links against their own ends paired anew, so degrees say little.
    The estimate is the geometry score: the share of degrees' mistakes there that the map avoids.
    """
    unlinked = unlinked_pairs(graph, seed)
    plain, matched = [], []
    folds = hidden_folds(graph, share, WANTED_TESTS, MOST_FOLDS, stream(seed, "held out"))
    for fold, hide in enumerate(folds):
        seen, fold_seed = graph.keep_links(~hide), derive_seed(seed, "fold", fold)
        thinned = partial(embed, missing=1 - (1 - missing) * (1 - share))
        network_map = thinned(seen, seed=fold_seed)
        predictors = _predictors(seen, {"map": network_map}, thinned, fold_seed)
        sources, targets = (end[hide] for end in graph.links())
        plain.append(_wins(predictors, (sources, targets), unlinked))
        # No map can know where a node belongs once hiding has cut it off.
        joined = seen.components() == 0
        out_degrees, in_degrees = (each.degrees * joined for each in (seen, seen.reversed()))
        known = (out_degrees[sources] > 0) & (in_degrees[targets] > 0)
        hidden = sources[known], targets[known]
        matched.append(_wins(predictors, hidden, _paired_anew(hidden, graph, fold_seed)))
    wins = pd.concat(matched)
    table = pd.DataFrame({"auc": pd.concat(plain).mean(), "matched_auc": wins.mean()})
    return table, _geometry_score(wins)


def _geometry_score(wins: pd.DataFrame) -> Estimate:
    gain = mean_interval(wins["map"] - wins["degrees"])
    room = 1 - wins["degrees"].mean() or np.nan
    return Estimate(gain.mean / room, gain.low / room, min(gain.high / room, 1), gain.n)


def unlinked_pairs(graph: Graph, seed: int) -> Ends:
    """The unlinked pairs that could link, among nodes that have links: all, or a uniform sample."""
    tails, heads = _pools(graph, np.flatnonzero(graph.degrees + graph.reversed().degrees))
    if len(tails) * len(heads) <= UNLINKED_PAIRS:
        return _unlinked(graph, np.repeat(tails, len(heads)), np.tile(heads, len(tails)))
    random = stream(seed, "unlinked")
    return _unlinked(graph, *(random.choice(pool, UNLINKED_PAIRS) for pool in (tails, heads)))


def degree_score(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    # The half keeps a node that lost its links from scoring 0 with every partner.
    return (graph.degrees[sources] + 0.5) * (graph.reversed().degrees[targets] + 0.5)


def map_score(network_map: AnyMap, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The link probability or, where that follows from distance alone, minus the distance.

    An unplaced node counts as on the rim, at right angles to any other.
    """
    tails, heads = ends(network_map)

    def radii(side: HyperbolicMap, nodes: np.ndarray) -> np.ndarray:
        return np.where(side.placed[nodes], side.r[nodes], side.r[side.placed].max(initial=0))

    far = distance_by_chord(radii(tails, sources), radii(heads, targets), 0.5)
    if tails.blur is None or not tails.temperature > 0:
        known, guessed = -network_map.distance(sources, targets), -far
    else:
        known, guessed = network_map.link_probability(sources, targets), tails.probability(far)
    return np.where(np.isnan(known), guessed, known)


def _predictors(
    seen: Graph, maps: dict[str, AnyMap], embed: Mapper, seed: int
) -> dict[str, Scorer]:
    predictors: dict[str, Scorer] = {name: partial(map_score, maps[name]) for name in maps}
    predictors["degrees"] = partial(degree_score, seen)
    if seen.directed:
        predictors["undirected map"] = partial(map_score, embed(seen.undirected(), seed=seed))
    return predictors


def _pools(graph: Graph, nodes: np.ndarray) -> Ends:
    """Those of the nodes that may be each end of a link."""
    if "side" not in graph.attributes:
        return nodes, nodes
    second = graph.attributes["side"][nodes] == 1
    return nodes[~second], nodes[second]


def _paired_anew(links: Ends, graph: Graph, seed: int) -> Ends:
    if len(links[0]) == 0:
        return links
    pools = links if graph.directed else _pools(graph, np.concatenate(links))
    random, count = stream(seed, "paired anew"), min(100 * len(links[0]), UNLINKED_PAIRS)
    return _unlinked(graph, random.choice(pools[0], count), random.choice(pools[1], count))


def _unlinked(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> Ends:
    keep = (sources != targets) & ~has_links(graph, sources, targets)
    return sources[keep], targets[keep]


def _wins(predictors: dict[str, Scorer], links: Ends, unlinked: Ends) -> pd.DataFrame:
    """For each link and predictor, the share of unlinked pairs that it outscores."""
    return pd.DataFrame(
        {name: shares_beaten(score(*links), score(*unlinked)) for name, score in predictors.items()}
    )
