"""How well a map tells links from unlinked pairs, beside what degrees alone can do."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from tasks.geometry import hyperbolic
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sampling import has_links
from tasks.geometry.sides import AnyMap, ends
from tasks.graph.graph import Graph
from tasks.support.randomness import derive_seed, stream
from tasks.support.statistics import Estimate, auc, mean_interval

UNLINKED_PAIRS = 200_000
# A small graph hides one share of its links after another, until this many were tested.
WANTED_TESTS = 1500
MOST_FOLDS = 10

Pairs = tuple[np.ndarray, np.ndarray]
Predictor = Callable[[np.ndarray, np.ndarray], np.ndarray]
Embedder = Callable[..., AnyMap]


def in_sample_auc(graph: Graph, network_map: AnyMap, embed: Embedder, seed: int) -> pd.Series:
    """Each predictor's AUC on the very links that it was made from."""
    unlinked = unlinked_pairs(graph, seed)
    return pd.Series(
        {
            name: auc(score(*graph.links()), score(*unlinked))
            for name, score in _predictors(graph, network_map, embed, seed).items()
        }
    )


def held_out_auc(
    graph: Graph, embed: Embedder, share: float, missing: float, seed: int
) -> tuple[pd.DataFrame, Estimate]:
    """Hide links, embed the rest, and score: `auc` and `matched_auc` by predictor.

    `matched_auc` sets hidden links against their own ends paired anew, so degrees say little.
    The estimate is the geometry score: the share of degrees' mistakes there that the map avoids.
    """
    unlinked = unlinked_pairs(graph, seed)
    plain, matched = [], []
    for fold, hide in enumerate(_folds(graph.link_count, share, seed)):
        seen, fold_seed = graph.keep_links(~hide), derive_seed(seed, "fold", fold)
        thinned = partial(embed, missing=1 - (1 - missing) * (1 - share))
        network_map = thinned(seen, seed=fold_seed)
        predictors = _predictors(seen, network_map, thinned, fold_seed)
        sources, targets = (end[hide] for end in graph.links())
        plain.append(_wins(predictors, (sources, targets), unlinked))
        # No map can know where a node belongs once hiding has cut it off.
        joined = seen.components() == 0
        out_degrees, in_degrees = (degrees * joined for degrees in _degrees(seen))
        known = (out_degrees[sources] > 0) & (in_degrees[targets] > 0)
        hidden = sources[known], targets[known]
        matched.append(_wins(predictors, hidden, _paired_anew(hidden, graph, fold_seed)))
    wins = pd.concat(matched)
    gain = mean_interval(wins["map"] - wins["degrees"])
    room = 1 - wins["degrees"].mean() or np.nan
    table = pd.DataFrame({"auc": pd.concat(plain).mean(), "matched_auc": wins.mean()})
    return table, Estimate(gain.mean / room, gain.low / room, min(gain.high / room, 1), gain.n)


def unlinked_pairs(graph: Graph, seed: int) -> Pairs:
    """The unlinked pairs among nodes that have links: all of them, or a uniform sample."""
    nodes = np.flatnonzero(np.add(*_degrees(graph)))
    if len(nodes) ** 2 <= UNLINKED_PAIRS:
        return _unlinked(graph, np.repeat(nodes, len(nodes)), np.tile(nodes, len(nodes)))
    return _unlinked(graph, *stream(seed, "unlinked").choice(nodes, (2, UNLINKED_PAIRS)))


def map_score(network_map: AnyMap, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Minus the distance. An unplaced node counts as on the rim, at right angles to any other."""
    tails, heads = ends(network_map)

    def radii(side: HyperbolicMap, nodes: np.ndarray) -> np.ndarray:
        return np.where(side.placed[nodes], side.r[nodes], side.r[side.placed].max(initial=0))

    gap = np.nan_to_num(tails.theta[sources] - heads.theta[targets], nan=np.pi / 2)
    return -hyperbolic.distance((radii(tails, sources), gap), (radii(heads, targets), 0))


def _predictors(
    seen: Graph, network_map: AnyMap, embed: Embedder, seed: int
) -> dict[str, Predictor]:
    # The half keeps a node that lost its links from scoring 0 with every partner.
    out_degrees, in_degrees = (degrees + 0.5 for degrees in _degrees(seen))
    predictors: dict[str, Predictor] = {
        "map": partial(map_score, network_map),
        "degrees": lambda sources, targets: out_degrees[sources] * in_degrees[targets],
    }
    if seen.directed:
        predictors["undirected map"] = partial(map_score, embed(seen.undirected(), seed=seed))
    return predictors


def _degrees(graph: Graph) -> Pairs:
    return graph.degrees, np.bincount(graph.indices, minlength=graph.node_count)


def _folds(links: int, share: float, seed: int) -> Iterator[np.ndarray]:
    size = max(round(share * links), 1)
    rank = stream(seed, "held out").permutation(links)
    for fold in range(min(-(-WANTED_TESTS // size), links // size, MOST_FOLDS)):
        yield rank // size == fold


def _paired_anew(links: Pairs, graph: Graph, seed: int) -> Pairs:
    if len(links[0]) == 0:
        return links
    pools = links if graph.directed else (np.concatenate(links),) * 2
    random, count = stream(seed, "paired anew"), min(100 * len(links[0]), UNLINKED_PAIRS)
    return _unlinked(graph, random.choice(pools[0], count), random.choice(pools[1], count))


def _unlinked(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> Pairs:
    keep = (sources != targets) & ~has_links(graph, sources, targets)
    return sources[keep], targets[keep]


def _wins(predictors: dict[str, Predictor], links: Pairs, unlinked: Pairs) -> pd.DataFrame:
    """For each link and predictor, the share of unlinked pairs that it outscores."""
    wins = {}
    for name, score in predictors.items():
        rivals, scores = np.sort(score(*unlinked)), score(*links)
        beaten = np.searchsorted(rivals, scores, "left") + np.searchsorted(rivals, scores, "right")
        wins[name] = beaten / (2 * len(rivals) or np.nan)
    return pd.DataFrame(wins)
