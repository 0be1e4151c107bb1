"""How well a map tells links from unlinked pairs, beside what degrees alone can do.

A graph with the attribute `side`, 0 or 1, is two-mode: only pairs across its sides are compared.

Degrees alone score a pair by the product of its ends' degrees, each plus a half. A small graph
hides up to ten separate shares in turn, until 1,500 links have been hidden.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from tasks.geometry.held_out import Ends, OpenPairs, Scorer, degree_score, folds_of, wins
from tasks.geometry.sides import AnyMap
from tasks.geometry.spaces import link_scores
from tasks.graph.graph import Graph
from tasks.support.randomness import derive_seed, stream
from tasks.support.statistics import Estimate, mean_interval

UNLINKED_PAIRS = 200_000
# A small graph hides one share of its links after another, until this many were tested.
WANTED_TESTS = 1500
MOST_FOLDS = 10

Mapper = Callable[..., AnyMap]


def in_sample_auc(graph: Graph, maps: dict[str, AnyMap], embed: Mapper, seed: int) -> pd.Series:
    """Each predictor's AUC on the very links that it was made from."""
    return _wins(
        _predictors(graph, maps, embed, seed), graph.links(), _unlinked(graph, seed)
    ).mean()


def in_sample_score(graph: Graph, network_map: AnyMap, seed: int) -> Estimate:
    """The geometry score on links that the map may have seen, which can only flatter it."""
    chosen = stream(seed, "in sample").permutation(graph.link_count)[:UNLINKED_PAIRS]
    sources, targets = (end[chosen] for end in graph.links())
    predictors: dict[str, Scorer] = {
        "map": partial(link_scores, network_map),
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
    random, plain, matched = stream(seed, "held out"), [], []
    splits = folds_of(graph, _unlinked(graph, seed), share, WANTED_TESTS, MOST_FOLDS, random)
    thinned = partial(embed, missing=1 - (1 - missing) * (1 - share))
    for fold, split in enumerate(splits):
        seen, fold_seed = split.seen, derive_seed(seed, "fold", fold)
        predictors = _predictors(seen, {"map": thinned(seen, seed=fold_seed)}, thinned, fold_seed)
        sources, targets = split.hidden.links()
        plain.append(_wins(predictors, (sources, targets), split.unlinked))
        # No map can know where a node belongs once hiding has cut it off.
        joined = seen.components() == 0
        out_degrees, in_degrees = (each.degrees * joined for each in (seen, seen.reversed()))
        known = (out_degrees[sources] > 0) & (in_degrees[targets] > 0)
        hidden = sources[known], targets[known]
        matched.append(_wins(predictors, hidden, _paired_anew(hidden, graph, fold_seed)))
    beaten = pd.concat(matched)
    table = pd.DataFrame({"auc": pd.concat(plain).mean(), "matched_auc": beaten.mean()})
    return table, _geometry_score(beaten)


def _geometry_score(beaten: pd.DataFrame) -> Estimate:
    """`(the map's AUC - degrees' AUC) / (1 - degrees' AUC)`, with its interval over the links."""
    gain = mean_interval(beaten["map"] - beaten["degrees"])
    room = 1 - beaten["degrees"].mean() or np.nan
    return Estimate(gain.mean / room, gain.low / room, min(gain.high / room, 1), gain.n)


def _predictors(
    seen: Graph, maps: dict[str, AnyMap], embed: Mapper, seed: int
) -> dict[str, Scorer]:
    predictors: dict[str, Scorer] = {name: partial(link_scores, maps[name]) for name in maps}
    predictors["degrees"] = partial(degree_score, seen)
    if seen.directed:
        predictors["undirected map"] = partial(link_scores, embed(seen.undirected(), seed=seed))
    return predictors


def _open_pairs(graph: Graph) -> OpenPairs:
    return OpenPairs.of(graph, one_mode="side" not in graph.attributes)


def _unlinked(graph: Graph, seed: int) -> Ends:
    return _open_pairs(graph).sample(UNLINKED_PAIRS, stream(seed, "unlinked"))


def _paired_anew(links: Ends, graph: Graph, seed: int) -> Ends:
    """Unlinked pairs whose ends are drawn from the ends of these links."""
    if len(links[0]) == 0:
        return links
    tails, heads = links if graph.directed else [np.concatenate(links)] * 2
    if "side" in graph.attributes:
        side = graph.attributes["side"]
        tails, heads = tails[side[tails] != 1], heads[side[heads] == 1]
    random, count = stream(seed, "paired anew"), min(100 * len(links[0]), UNLINKED_PAIRS)
    return _open_pairs(graph).among(random.choice(tails, count), random.choice(heads, count))


def _wins(predictors: dict[str, Scorer], links: Ends, unlinked: Ends) -> pd.DataFrame:
    return pd.DataFrame({name: wins(score, links, unlinked) for name, score in predictors.items()})
