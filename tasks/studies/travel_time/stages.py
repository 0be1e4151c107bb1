"""The stages of the travel-time studies."""

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.protocol.stages import Rows, Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.sources.graph_source import FileGraph, GraphOption
from tasks.studies.graph_stages import for_case, graph_stage
from tasks.support.input_file import InputFile
from tasks.support.randomness import stream
from tasks.travel_time.coordinates_file import with_coordinates
from tasks.travel_time.layout import Layout
from tasks.travel_time.lengths import read_metric
from tasks.travel_time.metric import PathMetric, asymmetry
from tasks.travel_time.quality import measure
from tasks.travel_time.spectrum import gram_test
from tasks.travel_time.tables import figure_tables


class MetricStudy(StudyOptions):
    graph: GraphOption
    hops: bool = False
    """Count links, even if the file has times, lengths or weights."""

    @property
    def search_seconds(self) -> float:
        """About what one search of the whole graph takes."""
        return self.graph.rough_links() * 3e-8

    def metric_stage(self, coordinates: InputFile | None = None) -> Stage:
        if isinstance(self.graph, FileGraph):
            metric = stage(file_metric, file=for_case(self.graph, self), hops=self.hops)
        else:
            metric = stage(graph_metric, graph=graph_stage(self.graph, self), hops=self.hops)
        links = self.graph.rough_links()
        metric = metric.costing(seconds=links * 1e-6, memory=links * 150)
        if coordinates is not None:
            metric = stage(located, metric=metric, file=coordinates)
        return metric


def file_metric(file: FileGraph, hops: bool) -> PathMetric:
    return read_metric(file.local(), hops=hops, transform=file.transform, **file.reading_options())


def graph_metric(graph: Graph, hops: bool) -> PathMetric:
    return read_metric(graph, hops=hops or graph.weights is None)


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


def network_row(metric: PathMetric) -> dict[str, object]:
    """What the distances are, and which nodes have them."""
    one_way = asymmetry(metric, stream(0, "asymmetry"))
    return {
        "lengths": [metric.lengths],
        "nodes": metric.size,
        "left_out": len(metric.left_out),
        "centroids": int(metric.closed.sum()),
        "one_way_links": one_way.one_way_links,
        "asymmetry": one_way.mean,
    }


def map_tables(metric: PathMetric, layout: Layout, seed: int) -> dict[str, Rows]:
    quality = measure(metric, layout, seed)
    network = {**network_row(metric), "strain": quality.strain}
    return {"network": network, **figure_tables(metric, layout, quality)}


def gram_tables(metric: PathMetric, tolerance: float, sample: int, seed: int) -> dict[str, Rows]:
    test = gram_test(metric, tolerance, sample, seed)
    first, second = np.triu_indices(len(test.witness), 1)
    verdict = {
        "lengths": [metric.lengths],
        "nodes": metric.size,
        "left_out": len(metric.left_out),
        "tested": len(test.spectrum),
        "embeddable": {True: "yes", False: "no", None: "undecided"}[test.embeddable],
        "dimensions": np.nan if test.dimensions is None else float(test.dimensions),
        "negative_share": test.negative_share,
        "witness": ", ".join(map(str, test.witness.index)),
    }
    witness = pd.DataFrame(
        {
            "source": test.witness.index[first],
            "target": test.witness.index[second],
            "distance": test.witness.to_numpy()[first, second],
        }
    )
    return {"": verdict, "spectrum": test.table(), "witness": witness}
