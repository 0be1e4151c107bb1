"""The stages of the travel-time studies."""

import math
from typing import Any

import numpy as np
import pandas as pd

from tasks.api.travel_time import SEARCH_SECONDS
from tasks.graph.graph import Graph
from tasks.io.lengths import Meaning, Weights
from tasks.protocol.stages import Rows, Stage, stage
from tasks.sources.graph_source import FileGraph
from tasks.studies.feature_study import FeatureCase
from tasks.studies.graph_stages import for_case, graph_stage
from tasks.support.input_file import InputFile
from tasks.support.randomness import stream
from tasks.travel_time.astar import Heuristic, no_heuristic, search
from tasks.travel_time.geography import with_coordinates
from tasks.travel_time.layout import Layout
from tasks.travel_time.lengths import read_metric
from tasks.travel_time.metric import PathMetric


class MetricStudy(FeatureCase, Weights):
    def inputs(self) -> dict[str, Any]:
        return {"graph": self.metric_stage()}

    @property
    def search_seconds(self) -> float:
        """About what one search of the whole graph takes."""
        return self.graph.rough_links() * SEARCH_SECONDS

    def metric_stage(self, coordinates: InputFile | None = None) -> Stage:
        if isinstance(self.graph, FileGraph):
            metric = stage(file_metric, file=for_case(self.graph, self), meaning=self.stated)
        else:
            metric = stage(graph_metric, graph=graph_stage(self.graph, self), meaning=self.stated)
        links = self.graph.rough_links()
        metric = metric.costing(seconds=links * 1e-6, memory=links * 150)
        if coordinates is not None:
            metric = stage(located, metric=metric, file=coordinates)
        return metric


def file_metric(file: FileGraph, meaning: Meaning | None) -> PathMetric:
    return read_metric(
        file.local(), meaning=meaning, transform=file.transform, **file.reading_options()
    )


def graph_metric(graph: Graph, meaning: Meaning | None) -> PathMetric:
    return read_metric(graph, meaning=meaning or ("hops" if graph.weights is None else None))


def located(metric: PathMetric, file: InputFile) -> PathMetric:
    return with_coordinates(metric, file.local())


def errors_from_source(item: int, metric: PathMetric, layout: Layout, seed: int) -> Rows:
    """The errors from one source, drawn without replacement, to every node."""
    source = stream(seed, "sources").permutation(metric.size)[item : item + 1]
    if not len(source):
        return pd.DataFrame()
    true = metric.rows(source)[0]
    error, apart = layout.rows(source)[0] - true, true > 0
    return {
        "source": metric.graph.labels[source].to_numpy(),
        "squared_error": error @ error,
        "squared_distance": true @ true,
        "distortion": np.mean(np.abs(error[apart]) / true[apart]) if apart.any() else np.nan,
        "bend": np.sqrt(abs(layout.curvature)) * true.max(),
    }


def overall_stress(errors: pd.DataFrame) -> float:
    """The normalised stress over the rows of `errors_from_source`."""
    return float(np.sqrt(errors["squared_error"].sum() / errors["squared_distance"].sum()))


def answer_query(item: int, metric: PathMetric, heuristic: Heuristic, seed: int) -> Rows:
    """One query's row. A route that is not exactly shortest fails the stage."""
    source, target = stream(seed, "query", item).choice(metric.size, 2, replace=False)
    shortest, most = search(metric, no_heuristic(metric), source, target)
    length, settled = search(metric, heuristic, source, target)
    labels = metric.graph.labels
    if not math.isclose(length, shortest, rel_tol=1e-9):
        raise ArithmeticError(
            f"A* found {length} from {labels[source]} to {labels[target]}, Dijkstra {shortest}."
        )
    return {
        "source": [labels[source]],
        "target": labels[target],
        "distance": length,
        "dijkstra_distance": shortest,
        "settled": settled,
        "dijkstra_settled": most,
    }
