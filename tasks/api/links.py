"""Missing links, by label: the likeliest ones, or the chances of given pairs."""

import logging
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from tasks.embedding.hyperbolic import graph_to_map
from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph, find_labels
from tasks.graph.two_mode import two_sides
from tasks.io.pairs import Pairs, listed_pairs
from tasks.io.read import GraphLike
from tasks.links.predictor import fit_predictor, probability_of
from tasks.support.errors import InputError, option
from tasks.support.options import Options

USUAL_TOP, MOST_LISTED = 100, 1_000_000
_FEW_LINKS = 200
_log = logging.getLogger("geodesica")


class PredictOptions(Options):
    top: Annotated[PositiveInt, Field(le=MOST_LISTED)] | None
    missing: Annotated[float, Field(gt=0, lt=1)]
    seed: int


def predict_links(
    graph: GraphLike,
    pairs: Pairs | None = None,
    *,
    top: int | None = None,
    missing: float = 0.1,
    directed: bool = False,
    new_nodes: bool = False,
    maps: bool = True,
    seed: int = 0,
) -> pd.DataFrame:
    """The `top` likeliest missing links (100 by default), or the given `pairs` row for row.

    The columns are `source`, `target`, `score` (higher is likelier) and `probability`, which
    holds if a random share `missing` of the network's links is absent; the order does not depend
    on that share. Weights play no part.

    `pairs` is a list of pairs of labels, or a file or DataFrame with `source` and `target`. The
    column `linked` then marks those that the graph has, whose probability is 1. With `new_nodes`,
    a label that the graph lacks is a node without links. `maps=False` uses no hyperbolic map.
    """
    given = PredictOptions(top=top, missing=missing, seed=seed)
    if pairs is not None and top is not None:
        raise InputError(
            f"Given pairs are answered row for row. Leave out {option('top')} or {option('pairs')}."
        )
    graph = graph_to_map(graph, directed)
    if pairs is not None:
        graph, (sources, targets) = _with_pairs(graph, pairs, new_nodes)
    predictor = fit_predictor(graph, missing=given.missing, maps=maps, seed=given.seed)
    if graph.link_count < _FEW_LINKS:
        _log.warning("With only %d links to learn from, probabilities are rough.", graph.link_count)
    if pairs is None:
        sources, targets, scores = predictor.likeliest(given.top or USUAL_TOP, given.seed)
        if (side := two_sides(graph)) is not None:
            # Each column holds one kind of node.
            sources, targets = np.where(side[sources] == 0, [sources, targets], [targets, sources])
    else:
        scores = predictor.score(sources, targets)
    table = pd.DataFrame(
        {
            "source": graph.labels[sources],
            "target": graph.labels[targets],
            "score": scores,
            "probability": probability_of(scores),
        }
    )
    return table if pairs is None else table.assign(linked=has_links(graph, sources, targets))


def _with_pairs(graph: Graph, pairs: Pairs, new_nodes: bool) -> tuple[Graph, np.ndarray]:
    """The graph with any new nodes, and the positions of the sources and of the targets."""
    ends = [end for pair in listed_pairs(pairs) for end in pair]
    unknown = [end for end, at in zip(ends, find_labels(ends, graph.labels), strict=True) if at < 0]
    if unknown and not new_nodes:
        try:
            # Read again, for the line of a file.
            listed_pairs(pairs, graph.labels)
            graph.positions(unknown)
        except InputError as error:
            way_out = f"If it is a node without links, add {option('new_nodes', True)}."
            raise InputError(f"{error} {way_out}") from None
    if unknown:
        new = pd.Index(unknown, tupleize_cols=False)
        new = (new.astype("str") if graph.labels.dtype == "str" else new).unique()
        graph = replace(
            graph,
            labels=graph.labels.append(new),
            indptr=np.pad(graph.indptr, (0, len(new)), "edge"),
            attributes={},
        )
    return graph, graph.positions(ends).reshape(-1, 2).T
