"""The fit report: whether a network is geometric, and how well its map explains it."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from tasks.embedding.any_graph import embed_graph
from tasks.errors import InputError
from tasks.geometry.link_law import fit_link_law, pair_distances, probability_curve
from tasks.geometry.maps import DirectedMap
from tasks.geometry.sides import (
    AnyMap,
    ends,
    has_link_law,
    map_for_graph,
    on_labels,
    placed_anywhere,
)
from tasks.graph.reading.read import read_graph
from tasks.options import Options, Rate
from tasks.validation.prediction import held_out_auc, in_sample_auc
from tasks.validation.structure import compare_structure
from tasks.validation.verdict import judge


class FitOptions(Options):
    missing: Rate = 0.0
    """The share of the network's links that the graph lacks."""
    held_out: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    """The share of links hidden at a time, to be predicted."""
    samples: Annotated[PositiveInt, Field(le=1000)] = 10
    """How many networks to draw from the map."""


@dataclass(frozen=True)
class FitReport:
    verdict: str
    """One of: geometric, partly geometric, not geometric, undecided."""
    reason: str
    summary: pd.DataFrame
    """One row with the verdict and the main figures."""
    prediction: pd.DataFrame
    """For each predictor: `in_sample_auc`, `held_out_auc` and `matched_auc`."""
    structure: pd.DataFrame
    """For each measure: the `observed` and `model` means, and the distributions' `largest_gap`."""
    distributions: pd.DataFrame
    probability: pd.DataFrame
    """The `empirical` and `model` link probability by `distance`."""


def fit_report(
    graph: Any,
    network_map: AnyMap | None = None,
    *,
    missing: float | None = None,
    held_out: float = 0.1,
    samples: int = 10,
    seed: int = 0,
) -> FitReport:
    """Test a graph, directed or not, against its map. Without a map it is embedded here.

    Only placed nodes take part. The held-out test always embeds anew, since a given map has seen
    the hidden links. `missing` defaults to the map's own rate, else 0.
    """
    graph = read_graph(graph, directed=isinstance(network_map, DirectedMap))
    if missing is None:
        missing = 0.0 if network_map is None else ends(network_map)[0].missing
    FitOptions(missing=missing, held_out=held_out, samples=samples)
    if graph.link_count == 0:
        raise InputError("The graph has no links, so there is nothing to fit.")
    embed = partial(embed_graph, missing=missing)
    fitted = embed(graph, seed=seed) if network_map is None else map_for_graph(network_map, graph)
    summary: dict[str, object] = {"nodes": graph.node_count, "links": graph.link_count}
    graph = graph.subgraph(np.flatnonzero(placed_anywhere(fitted)))
    if graph.link_count == 0:
        raise InputError("No link joins two nodes of the map. Check that it is this graph's map.")
    fitted = on_labels(fitted, graph.labels)
    fitted = fitted if has_link_law(fitted) else fit_link_law(fitted, graph)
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
    }
    return FitReport(
        verdict,
        reason,
        pd.DataFrame([summary]),
        prediction.rename_axis("predictor").reset_index(),
        structure,
        distributions,
        probability_curve(fitted, pair_distances(fitted, graph, seed)),
    )
