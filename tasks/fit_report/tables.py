"""The tables that say whether a network is geometric, and how well its map explains it."""

from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from tasks.embedding.embedder import Embedder, Hyperbolic
from tasks.fit_report.prediction import held_out_auc, in_sample_auc
from tasks.fit_report.structure import compare_structure
from tasks.fit_report.verdict import judge
from tasks.geometry.link_law import pair_distances, probability_curve
from tasks.geometry.sides import (
    AnyMap,
    ends,
    on_labels,
    placed_anywhere,
)
from tasks.graph.damage import hide_coordinates
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.options import Options, Rate


class FitOptions(Options):
    missing: Rate = 0.0
    """The share of the network's links that the graph lacks."""
    held_out: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    """The share of links hidden at a time, to be predicted."""
    samples: Annotated[PositiveInt, Field(le=1000)] = 10
    """How many networks to draw from the map."""


def fit_tables(
    graph: Graph,
    fitted: AnyMap,
    *,
    missing: float,
    held_out: float,
    samples: int,
    seed: int,
    embedder: Embedder | None = None,
) -> dict[str, pd.DataFrame]:
    """The fields of a `FitReport`. The map has the graph's nodes, in order."""
    if graph.link_count == 0:
        raise InputError("The graph has no links, so there is nothing to fit.")
    embed = partial((embedder or Hyperbolic()).embed, missing=missing)
    summary: dict[str, object] = {"nodes": graph.node_count, "links": graph.link_count}
    graph = hide_coordinates(graph).subgraph(np.flatnonzero(placed_anywhere(fitted)))
    if graph.link_count == 0:
        raise InputError("No link joins two nodes of the map. Check that it is this graph's map.")
    fitted = on_labels(fitted, graph.labels)
    hidden, score = held_out_auc(graph, embed, held_out, missing, seed)
    prediction = pd.DataFrame(
        {
            "in_sample_auc": in_sample_auc(graph, fitted, embed, seed),
            "held_out_auc": hidden.auc,
            "matched_auc": hidden.matched_auc,
        }
    )
    structure, distributions = compare_structure(graph, fitted, samples, seed)
    clustering = structure.set_index("measure").loc["clustering"].fillna(0)
    verdict, reason = judge(score, clustering.observed, clustering.model)
    summary |= {
        "placed": graph.node_count,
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
