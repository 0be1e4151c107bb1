"""Measuring one method's ranking for one pair against the pair's true path nodes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tasks.paths.removals import removals_to_disconnect
from tasks.paths.two_way import TwoWay
from tasks.protocol.stages import Rows
from tasks.randomness import derive_seed, stream
from tasks.statistics import average_precision, precision_at


def measure_pair(
    item: int,
    truth: Mapping[str, np.ndarray],
    full: TwoWay,
    core: np.ndarray,
    fitted: Any,
    score: Callable[..., np.ndarray],
    options: Mapping[str, Any],
    seed: int,
) -> Rows:
    """One row of measures. `score` gets only what the method fitted, never `full` or `truth`."""
    source, target, true = int(truth["source"][0]), int(truth["target"][0]), truth["node"]
    pair_seed = derive_seed(seed, "scores", source, target)
    scores = np.array(score(fitted, source, target, pair_seed, **options), float)
    scores[[source, target]] = np.nan
    others = np.delete(scores, true)
    labels = full.forward.labels
    on_map = np.zeros(len(labels), bool)
    on_map[core] = True
    removal_order = stream(seed, "removals", source, target)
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
