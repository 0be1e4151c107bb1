"""The tables that say whether a network is geometric, and how well its map explains it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tasks.embedding.embedder import Embedder
from tasks.fit_report.prediction import held_out_auc, in_sample_auc, in_sample_score
from tasks.fit_report.structure import compare_structure
from tasks.fit_report.verdict import judge, judge_given
from tasks.geometry.link_law import pair_distances, probability_curve
from tasks.geometry.sides import (
    AnyMap,
    ends,
    largest_component_of,
    on_labels,
    placed_anywhere,
)
from tasks.graph.damage import hide_coordinates
from tasks.graph.graph import Graph
from tasks.graph.two_mode import two_sides
from tasks.support.errors import InputError

NEW_EMBEDDING = "new embedding"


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
