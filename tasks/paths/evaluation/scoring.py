"""Measuring one method's ranking for one pair against the pair's true path nodes."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, ValidationInfo

from tasks.graph.graph import Graph
from tasks.graph.search import index_links
from tasks.paths.evaluation.removals import removals_to_disconnect
from tasks.paths.method import pair_scores
from tasks.protocol.user_call import UserCall, with_options
from tasks.support.errors import InputError
from tasks.support.randomness import derive_seed, stream
from tasks.support.statistics import average_precision, precision_at


class UserMeasure(UserCall):
    """`function(scores, true_nodes)` returns a number, or a dict of numbers by column."""

    label: str | None = None

    positional: ClassVar = ("scores", "true_nodes")
    offered: ClassVar = ("source", "target", "graph", "full_graph")

    def add_to(self, row: dict[str, Any], seed: int, *ranking: np.ndarray, **offered: Any) -> None:
        found = self.call(seed, *ranking, **offered)
        name = self.label or with_options(self.name.rpartition(":")[2], self.arguments)
        for column, value in (found if isinstance(found, Mapping) else {name: found}).items():
            if column in row:
                raise InputError(f"{self.name} gives {column!r}, which is taken. Rename it.")
            if (number := self.numbers(value, "one number for each column")).ndim:
                raise InputError(f"{self.name} returned several numbers for {column!r}. Give one.")
            row[column] = float(number)


def _own(given: Any, info: ValidationInfo) -> UserMeasure:
    if (own := UserMeasure.from_written(given, info)) is None:
        raise InputError(f"write a measure as module:function, not {given!r}.")
    return own


MeasureOption = Annotated[UserMeasure, BeforeValidator(_own)]


def measure_pair(
    item: int,
    truth: Mapping[str, np.ndarray],
    full: Graph,
    core: np.ndarray,
    measures: Sequence[UserMeasure],
    **ranker: Any,
) -> dict[str, Any]:
    """One row of measures. The method gets only what it fitted, never `full` or `truth`."""
    source, target = int(truth["source"][0]), int(truth["target"][0])
    true = truth["node"][truth["node"] >= 0]
    scores = pair_scores(source, target, **ranker)
    others = np.delete(scores, true)
    labels = full.labels
    on_map = np.zeros(len(labels), bool)
    on_map[core] = True
    removal_order = stream(ranker["seed"], "removals", source, target)
    row = {
        "pair": item,
        "source": labels[source],
        "target": labels[target],
        "precision": precision_at(len(true), scores[true], others) if len(true) else np.nan,
        "average_precision": average_precision(scores[true], others),
        "removals": removals_to_disconnect(
            index_links(full), scores, source, target, removal_order
        ),
        "true_nodes": len(true),
        "on_map": len(core) / len(labels),
        "true_on_map": on_map[true].mean() if len(true) else np.nan,
        "ends_on_map": bool(on_map[source] and on_map[target]),
        "redrawn": truth["redrawn"][0],
    }
    known = {"source": source, "target": target, "graph": ranker["graph"], "full_graph": full}
    seed = derive_seed(ranker["seed"], "measures", source, target)
    for measure in measures:
        measure.add_to(row, seed, scores.copy(), true, **known)
    return row
