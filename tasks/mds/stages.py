"""The stages of the travel-time studies."""

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.mds.coordinates_file import with_coordinates
from tasks.mds.embeddability import Embeddability
from tasks.mds.layout import Layout
from tasks.mds.metric import PathMetric, path_metric
from tasks.mds.travel_time import TravelTimeMap, describe_layout
from tasks.protocol.graph_source import GraphSource, graph_stage
from tasks.protocol.input_file import InputFile
from tasks.protocol.stages import Rows, Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.randomness import stream


def metric_stage(
    source: GraphSource, case: StudyOptions, coordinates: InputFile | None = None
) -> Stage:
    graph = graph_stage(source, case)
    if coordinates is not None:
        graph = stage(located, graph=graph, file=coordinates)
    return stage(path_metric, graph=graph).hold()


def search_seconds(source: GraphSource) -> float:
    """About what one search of the whole graph takes."""
    return source.rough_links() * 3e-8


def located(graph: Graph, file: InputFile) -> Graph:
    return with_coordinates(graph, file.local())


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


def described(metric: PathMetric, layout: Layout, seed: int) -> TravelTimeMap:
    return describe_layout(metric, layout, pd.Index([]), seed)


def map_table(result: TravelTimeMap, part: str) -> Rows:
    if part == "network":
        return {
            "nodes": [result.metric.size],
            "centroids": int(result.metric.closed.sum()),
            "one_way_links": result.asymmetry.one_way_links,
            "asymmetry": result.asymmetry.mean,
            "strain": result.quality.strain,
        }
    tables = {
        "nodes": result.table_with_ground,
        "links": result.links,
        "pairs": result.sample_pairs,
    }
    return tables[part]()


def embeddability_table(result: Embeddability, part: str) -> Rows:
    if part == "spectrum":
        return result.spectrum_table()
    if part == "witness":
        first, second = np.triu_indices(len(result.witness), 1)
        return {
            "source": result.witness.index[first].to_numpy(),
            "target": result.witness.index[second].to_numpy(),
            "distance": result.witness.to_numpy()[first, second],
        }
    return {
        "nodes": [result.nodes],
        "tested": len(result.spectrum),
        "embeddable": {True: "yes", False: "no", None: "undecided"}[result.embeddable],
        "dimensions": np.nan if result.dimensions is None else float(result.dimensions),
        "negative_share": result.negative_share,
        "witness": ", ".join(map(str, result.witness.index)),
    }
