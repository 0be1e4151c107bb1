"""Which method works on this network? An answer that needs no ground truth."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from tasks.io.read import GraphLike
from tasks.paths.answers.rehearsal import rehearse
from tasks.paths.method import check_methods_for
from tasks.paths.ranking import Methods, fit_method
from tasks.paths.relevance import read_for_hops
from tasks.support.errors import InputError
from tasks.support.options import Options, Rate
from tasks.support.randomness import derive_seed
from tasks.support.statistics import mean_interval, precision_at

METHODS = ("completion", "geodesic", "network", "network-degree", "degree", "random-walk")
_FEWEST_PAIRS = 10


class _Settings(Options):
    methods: Methods
    hide: Rate
    pairs: Annotated[int, Field(ge=_FEWEST_PAIRS)]
    seed: int


def check_methods(
    graph: GraphLike,
    *,
    methods: Sequence[Any] = METHODS,
    hide: float = 0.5,
    pairs: int = 300,
    seed: int = 0,
) -> pd.DataFrame:
    """Hide the share `hide` of the links, and see how well each method finds the path nodes.

    The graph as given supplies the truth, for a number of random `pairs`. Each of `methods` is
    written as for `fit_paths`. There is a row for each `method`, best first: its mean
    `precision` (0 to 1) with the 95% interval `low` to `high`, how far it is `behind` the best
    one, the 95% `margin` of that gap, and the number of distinct `pairs` that had a true path node.
    """
    given = _Settings.from_block(
        {"methods": methods, "hide": hide, "pairs": pairs, "seed": seed}, None
    )
    chosen, hide, pairs = given.methods, given.hide, given.pairs
    graph, seed = read_for_hops(graph), derive_seed(given.seed, "self-check")
    check_methods_for(chosen, graph.directed)
    if hide and any(method.has_ready_map for method in chosen):
        raise InputError(
            "A map in a file has seen the links that this check hides. Leave out 'map', or call "
            "the tool that made it through 'embedder'."
        )
    rehearsal = rehearse(graph, hide, pairs, seed)
    drawn = zip(rehearsal.pairs, rehearsal.true_nodes, strict=True)
    cases = list({frozenset(pair): (pair, true) for pair, true in drawn if len(true)}.values())
    if len(cases) < _FEWEST_PAIRS:
        raise InputError(
            f"With {hide:.0%} of the links hidden, only {len(cases)} of {pairs:,} random pairs "
            "are distinct and have a path node: the network is too small or too sparse to check. "
            "Hide fewer links."
        )
    precisions = {}
    for method in chosen:
        scores_of = fit_method(method, rehearsal.graph, missing=hide, seed=seed)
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
    return pd.DataFrame(rows, columns=columns)


def _precision(scores: np.ndarray, true_nodes: np.ndarray) -> float:
    return precision_at(len(true_nodes), scores[true_nodes], np.delete(scores, true_nodes))
