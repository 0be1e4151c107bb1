"""Travel-time maps, checked from many sources: one beside the ground, or flat against curved."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from tasks.api.travel_time import SEARCH_SECONDS, LayoutOptions, TravelTimeMap
from tasks.figures.plot import Plot
from tasks.graph.graph import Graph
from tasks.io.lengths import Meaning, Weights
from tasks.protocol.stages import Rows, Stage, for_each, stage, table_of
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary
from tasks.sources.graph_source import FileGraph
from tasks.studies.cases import by_case, pictured
from tasks.studies.feature_study import FeatureCase
from tasks.studies.graph_stages import for_case, graph_stage
from tasks.studies.plain_report import usual_pictures
from tasks.support.input_file import InputFile
from tasks.support.options import Dimensions
from tasks.support.randomness import stream
from tasks.support.statistics import mean_interval
from tasks.travel_time.layout import Layout, layout_tables, measure
from tasks.travel_time.methods import fit_layout
from tasks.travel_time.metric import PathMetric, network_row
from tasks.travel_time.reading import read_metric, with_coordinates

GEOMETRIES = {"euclidean": "stress", "hyperbolic": "hyperbolic"}
# Hyperbolic space holds flat space as a limit, so it must win by a margin to be worth its bend.
CLEAR_GAIN, SLIGHT_GAIN = 0.25, 0.05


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


class TravelTime(MetricStudy, LayoutOptions):
    coordinates: InputFile | None = None
    """A table of node, x, y, if the graph's own file has none."""
    sources: PositiveInt = 1000
    """The errors are measured from this many random nodes to all the others."""


def map_outputs(case: TravelTime) -> Iterator[Output]:
    metric, seconds = case.metric_stage(case.coordinates), case.search_seconds
    layout = stage(
        fit_layout,
        metric=metric,
        method=case.method,
        dim=case.dim,
        landmarks=case.landmarks,
        seed=case.feature_seed,
    )
    layout = layout.costing(seconds=2000 * seconds, memory=case.graph.rough_links() * 3000).keep()
    shared = {"metric": metric, "layout": layout}
    errors = for_each(case.sources, errors_from_source, **shared, seed=case.seed_for("errors"))
    yield Output(errors.costing(seconds=2 * seconds))
    tables = stage(map_tables, **shared, seed=case.feature_seed).costing(seconds=1000 * seconds)
    for part in ("network", "nodes", "links", "pairs"):
        yield Output(table_of(tables, part), part)


def map_tables(metric: PathMetric, layout: Layout, seed: int) -> dict[str, pd.DataFrame]:
    tables = layout_tables(metric, layout, measure(metric, layout, seed))
    # This study's own stress and distortion come from the rows of its main table.
    return tables | {"network": tables[""].drop(columns=["stress", "distortion"])}


def present_maps(results: Results) -> Iterator[Summary | Picture]:
    rows = [
        {
            **case.values,
            "stress": overall_stress(case.tables[""]),
            "distortion": case.tables[""]["distortion"].mean(),
            "lengths": case.tables["network"]["lengths"].iloc[0],
            **case.tables["network"].loc[:, "nodes":"strain"].mean(),
        }
        for case in by_case(results)
    ]
    summary = pd.DataFrame(rows).astype({"nodes": int, "left_out": int, "centroids": int})
    yield Summary("How well each map keeps the shortest-path distances", summary)
    for case in pictured(results):
        for drawing in TravelTimeMap.figures({**case.tables, "": case.tables["network"]}, ""):
            yield case.picture(*drawing)


TRAVEL_TIME_MAP = Study(
    "How well can a map show travel times?",
    TravelTime,
    map_outputs,
    present_maps,
    Roles(units=("source",)),
)


class GeometryFit(MetricStudy):
    dims: Annotated[tuple[Dimensions, ...], Field(min_length=1)] = (2, 3, 5, 10)
    landmarks: PositiveInt = 200
    """Both geometries are fitted to the distances from the same nodes, this many."""
    sources: PositiveInt = 300
    """The errors are measured from this many random nodes to all the others."""


def geometry_outputs(case: GeometryFit) -> Iterator[Output]:
    metric, seconds = case.metric_stage(), case.search_seconds
    yield Output(stage(network_row, metric=metric), "network")
    for dim in dict.fromkeys(case.dims):
        for geometry, method in GEOMETRIES.items():
            layout = stage(
                fit_layout,
                metric=metric,
                method=method,
                dim=dim,
                landmarks=case.landmarks,
                seed=case.seed_for("layout"),
            ).costing(seconds=0.5 + 10 * case.landmarks * seconds)
            errors = for_each(
                case.sources,
                errors_from_source,
                metric=metric,
                layout=layout.keep(),
                seed=case.seed_for("errors"),
            )
            yield Output(
                errors.costing(seconds=2 * seconds), "", {"dim": dim, "geometry": geometry}
            )


def present_geometries(results: Results) -> Iterator[Summary | Picture]:
    tables, verdicts = {}, []
    for case in by_case(results):
        table = pd.DataFrame(
            {**case.values, "dim": dim, **_compare(rows)}
            for dim, rows in case.tables[""].groupby("dim")
        )
        tables[case.title] = table
        best = table[["euclidean", "hyperbolic"]].min()
        verdicts.append({**case.values, **best, "verdict": verdict(table)})
    yield Summary("The least stress in each geometry, and the verdict", pd.DataFrame(verdicts))
    caption = (
        "Stress and distortion by dimension; gain is the share of the stress that bending saves"
    )
    stresses = pd.concat(tables.values(), ignore_index=True)
    yield Summary(caption, stresses)
    keys = [*(key for key in results.swept if key in stresses), "dim"]
    rows = stresses.melt(keys, list(GEOMETRIES), "geometry", "mean")
    rows.insert(len(keys) + 1, "measure", "Normalised stress")
    # A stress is a ratio of sums, and has no interval of its own.
    rows = rows.assign(low=float("nan"), high=float("nan"), count=1)
    plot = Plot(x="dim", colour=("geometry",), labels={"dim": "Dimensions"}, name="stress")
    yield from usual_pictures(results, rows, plot, "Lower is better.")


def verdict(table: pd.DataFrame) -> str:
    """From the gain in the most dimensions: in few, a bend may only stand in for missing axes."""
    helps = table[(table["gain"] >= SLIGHT_GAIN) & table["significant"]]
    if helps.empty:
        return "flat"
    if helps["dim"].max() < table["dim"].max():
        return f"flat, though bending helps up to {helps['dim'].max()} dimensions"
    return "hyperbolic" if helps["gain"].iloc[-1] >= CLEAR_GAIN else "mildly hyperbolic"


def _compare(rows: pd.DataFrame) -> dict[str, float | bool]:
    flat, bent = (
        rows[rows["geometry"] == name].set_index(["replicate", "source"]) for name in GEOMETRIES
    )
    saved = flat["squared_error"] - bent["squared_error"]
    stress = overall_stress(flat)
    return {
        "euclidean": stress,
        "hyperbolic": overall_stress(bent),
        "gain": 1 - overall_stress(bent) / stress if stress > 1e-6 else 0.0,
        "significant": mean_interval(saved, saved.index.get_level_values("replicate")).low > 0,
        "euclidean_distortion": flat["distortion"].mean(),
        "hyperbolic_distortion": bent["distortion"].mean(),
        "bend": bent["bend"].max(),
    }


GEOMETRY_FIT = Study(
    "Which geometry fits the network?",
    GeometryFit,
    geometry_outputs,
    present_geometries,
    Roles(units=("source",)),
)
