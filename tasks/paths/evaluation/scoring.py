"""Measuring one method's ranking for one pair against the pair's true path nodes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tasks.graph.two_way import TwoWay
from tasks.paths.evaluation.removals import removals_to_disconnect
from tasks.paths.method import pair_scores
from tasks.support.randomness import stream
from tasks.support.statistics import average_precision, precision_at


def measure_pair(
    item: int, truth: Mapping[str, np.ndarray], full: TwoWay, core: np.ndarray, **ranker: Any
) -> dict[str, Any]:
    """One row of measures. The method gets only what it fitted, never `full` or `truth`."""
    source, target, true = int(truth["source"][0]), int(truth["target"][0]), truth["node"]
    scores = pair_scores(source, target, **ranker)
    others = np.delete(scores, true)
    labels = full.forward.labels
    on_map = np.zeros(len(labels), bool)
    on_map[core] = True
    removal_order = stream(ranker["seed"], "removals", source, target)
    return {
        "pair": item,
        "source": labels[source],
        "target": labels[target],
        "precision": precision_at(len(true), scores[true], others),
        "average_precision": average_precision(scores[true], others),
        "removals": removals_to_disconnect(full, scores, source, target, removal_order),
        "true_nodes": len(true),
        "on_map": len(core) / len(labels),
        "true_on_map": on_map[true].mean(),
        "ends_on_map": bool(on_map[source] and on_map[target]),
        "redrawn": truth["redrawn"][0],
    }
