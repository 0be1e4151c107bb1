"""Whether a network is geometric: how much better than degrees alone its map finds the links.

A graph with the attribute `side`, 0 or 1, is two-mode: only pairs across its sides are compared.

Degrees alone score a pair by the product of its ends' degrees, each plus a half. A small graph
hides up to ten separate shares in turn, until 1,500 links have been hidden.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tasks.embedding.embedder import Embedder
from tasks.fit_report.structure import compare_structure
from tasks.geometry.held_out import Ends, OpenPairs, Scorer, degree_score, folds_of, wins
from tasks.geometry.link_law import pair_distances, probability_curve
from tasks.geometry.sides import AnyMap, ends, largest_component_of, on_labels, placed_anywhere
from tasks.geometry.spaces import link_scores
from tasks.graph.damage import hide_coordinates
from tasks.graph.graph import Graph
from tasks.graph.two_mode import two_sides
from tasks.support.errors import InputError
from tasks.support.randomness import derive_seed, stream
from tasks.support.statistics import Estimate, mean_interval

NEW_EMBEDDING = "new embedding"
FEWEST_TESTS = 30
# Bounds on the geometry score, whose 95% interval must clear them.
CLEAR = 0.25
SOME = 0.1
# Wide, since angles fitted to a graph inflate the clustering even of the model's own graphs.
CLUSTERING_FACTOR = 4.0
CLUSTERING_SLACK = 0.02

UNLINKED_PAIRS = 200_000
# A small graph hides one share of its links after another, until this many were tested.
WANTED_TESTS = 1500
MOST_FOLDS = 10

Mapper = Callable[..., AnyMap]


def fit_tables(
    graph: Graph,
    fitted: AnyMap,
    embedder: Embedder,
    *,
    missing: float,
    held_out: float,
    samples: int,
    seed: int,
    given: bool,
    one_mode: bool,
) -> dict[str, pd.DataFrame]:
    """The fields of a `FitReport`. The map has the graph's nodes, in order.

    Unless it is `given`, it came from the embedder, whose maps of fewer links speak for it.
    """
    if graph.link_count == 0:
        raise InputError("The graph has no links, so there is nothing to fit.")
    summary: dict[str, object] = {"nodes": graph.node_count, "links": graph.link_count}
    fitted = largest_component_of(fitted)
    graph = _with_sides(hide_coordinates(graph), fitted, notice=given and not one_mode)
    graph = graph.subgraph(np.flatnonzero(placed_anywhere(fitted)))
    if graph.link_count == 0:
        raise InputError("No link joins two nodes of the map. Check that it is this graph's map.")
    fitted, two_mode = on_labels(fitted, graph.labels), "side" in graph.attributes
    embed = partial(embedder.embed, missing=missing, dim=fitted.dim, one_mode=not two_mode)
    hidden, score = held_out_auc(graph, embed, held_out, missing, seed)
    maps = {"map": fitted}
    if given:
        hidden = hidden.rename({"map": NEW_EMBEDDING})
        maps[NEW_EMBEDDING] = embed(graph, seed=seed)
    prediction = in_sample_auc(graph, maps, embed, seed).to_frame("in_sample_auc")
    prediction = prediction.assign(held_out_auc=hidden.auc, matched_auc=hidden.matched_auc)
    structure, distributions = compare_structure(graph, fitted, samples, seed)
    measure = "square clustering" if two_mode else "clustering"
    clustering = structure.set_index("measure").loc[measure].fillna(0)
    if given:
        own = in_sample_score(graph, fitted, seed)
        verdict, reason = judge_given(own, score, clustering.observed, clustering.model, measure)
        summary |= {"given_map_score": own.mean, "new_embedding_score": score.mean}
        score = score if score.mean < own.mean else own
    else:
        verdict, reason = judge(score, clustering.observed, clustering.model, measure)
    summary |= {
        "placed": graph.node_count,
        "dim": fitted.dim,
        "two_mode": two_mode,
        "verdict": verdict,
        "geometry_score": score.mean,
        "score_low": score.low,
        "score_high": score.high,
        "tested_links": score.n,
        "in_sample_auc": prediction.in_sample_auc["map"],
        "held_out_auc": prediction.held_out_auc["map"],
        "degrees_held_out_auc": prediction.held_out_auc["degrees"],
        "clustering": clustering.observed,
        "model_clustering": clustering.model,
        "map_temperature": ends(fitted)[0].temperature,
        "reason": reason,
    }
    return {
        "summary": pd.DataFrame([summary]),
        "prediction": prediction.rename_axis("predictor").reset_index(),
        "structure": structure,
        "distributions": distributions,
        "probability": probability_curve(fitted, pair_distances(fitted, graph, seed)),
    }


def _with_sides(graph: Graph, fitted: AnyMap, notice: bool) -> Graph:
    """The graph with the attribute `side`, as 0 and 1, if and only if it is judged as two-mode."""
    side = two_sides(graph) if fitted.side is None and notice else fitted.side
    others = {name: each for name, each in graph.attributes.items() if name != "side"}
    return replace(graph, attributes=others if side is None else others | {"side": side})


def judge(
    score: Estimate,
    clustering: float,
    model_clustering: float,
    measure: str = "clustering",
    subject: str = "The map",
) -> tuple[str, str]:
    """The verdict, and the reason for it in a few sentences."""
    if score.n < FEWEST_TESTS or not score.low <= score.high:
        return "undecided", (
            f"A verdict needs {FEWEST_TESTS} links that can be hidden without cutting their ends "
            f"apart, and unlinked pairs to set against them; there are {score.n}. The network "
            "is too small, too like a tree, or all but complete."
        )
    found = _stated(score)
    triangles = f"mean {measure} {clustering:.2f} against the model's {model_clustering:.2f}"
    less, more = sorted([clustering, model_clustering])
    alike = more <= CLUSTERING_FACTOR * less + CLUSTERING_SLACK
    if score.low > CLEAR and alike:
        return "geometric", (
            f"{subject} finds hidden links clearly better than degrees alone ({found}). The "
            f"network has {triangles}."
        )
    if score.low > CLEAR:
        return "partly geometric", (
            f"{subject} finds hidden links clearly better than degrees alone ({found}), but the "
            f"map's samples do not resemble the network ({triangles}). Trust its rankings more "
            "than its probabilities."
        )
    if score.low > SOME:
        return "partly geometric", (
            f"{subject} finds hidden links somewhat better than degrees alone ({found}). Check "
            "what you read from it against a ranking by degree."
        )
    if score.high < CLEAR:
        return "not geometric", (
            f"{subject} finds hidden links little or no better than degrees alone ({found}). "
            "Do not read meaning into its angles."
        )
    return "undecided", f"The network has too few links to tell ({found})."


def judge_given(
    own: Estimate, fresh: Estimate, clustering: float, model_clustering: float, measure: str
) -> tuple[str, str]:
    """The verdict on a given map, which has to pass two tests.

    `own` is its score on links that it may have seen. `fresh` is a new embedding's on hidden
    links, and says whether the network has any geometry for a map to hold.
    """
    verdict, reason = judge(fresh, clustering, model_clustering, measure, "A new embedding")
    if own.n < FEWEST_TESTS or not own.low <= own.high:
        return "undecided", f"Too few links join the given map's nodes to test it: {own.n}."
    found = f"than degrees alone, on links that it may have seen ({_stated(own)})"
    if own.low > CLEAR:
        return verdict, f"The given map does clearly better {found}. {reason}"
    network = "The network could not be tested with hidden links."
    if fresh.n >= FEWEST_TESTS and fresh.low <= fresh.high:
        network = f"A new embedding, on hidden links, has {_stated(fresh)}."
    if own.low > SOME:
        partly = "partly geometric" if verdict == "geometric" else verdict
        return partly, f"The given map does only somewhat better {found}. {network}"
    if own.high < CLEAR:
        return "not geometric", f"The given map fails: it is little or no better {found}. {network}"
    return "undecided", f"There are too few links to tell if the given map does better {found}."


def _stated(score: Estimate) -> str:
    return f"geometry score {score.mean:.2f}, 95% interval {score.low:.2f} to {score.high:.2f}"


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
