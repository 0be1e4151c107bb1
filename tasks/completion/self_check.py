"""Which method works on this network? An answer that needs no ground truth."""

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from tasks.completion.rehearsal import rehearse
from tasks.errors import InputError
from tasks.graph.reading.read import GraphLike, read_graph
from tasks.options import Options, Rate
from tasks.paths.ranking import choose_method, fit_method
from tasks.randomness import derive_seed
from tasks.statistics import mean_interval, precision_at

METHODS = ("completion", "geodesic", "network", "network-degree", "degree", "random-walk")
_FEWEST_PAIRS = 10


class _Settings(Options):
    hide: Rate
    pairs: Annotated[PositiveInt, Field(ge=_FEWEST_PAIRS)]


def check_methods(
    graph: GraphLike,
    methods: Iterable[Any] = METHODS,
    *,
    hide: float = 0.5,
    pairs: int = 300,
    seed: int = 0,
) -> pd.DataFrame:
    """Hide the share `hide` of the links, and see how well each method finds the path nodes.

    The graph as given supplies the truth. There is a row for each method, best first: its mean
    `precision` with the 95% interval `low` to `high`, how far it is `behind` the best one, the
    95% `margin` of that gap, and the number of random `pairs` that had a true path node.
    """
    graph = read_graph(graph)
    _Settings(hide=hide, pairs=pairs)
    chosen = [choose_method(each) for each in ([methods] if isinstance(methods, str) else methods)]
    seed = derive_seed(seed, "self-check")
    rehearsal = rehearse(graph, hide, pairs, seed)
    cases = [
        case for case in zip(rehearsal.pairs, rehearsal.true_nodes, strict=True) if len(case[1])
    ]
    if len(cases) < _FEWEST_PAIRS:
        raise InputError(
            f"With {hide:.0%} of the links hidden, only {len(cases)} of {pairs:,} random pairs "
            "have a path node: the network is too small or too sparse to check. Hide fewer links."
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
