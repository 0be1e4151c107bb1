"""A network's travel-time map, drawn beside the ground and checked from many sources."""

from collections.abc import Iterator

import pandas as pd
from pydantic import PositiveInt

from tasks.api.travel_time import LayoutOptions, TravelTimeMap
from tasks.protocol.stages import for_each, stage, table_of
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary
from tasks.studies.cases import by_case, pictured
from tasks.studies.travel_time.stages import (
    MetricStudy,
    errors_from_source,
    overall_stress,
)
from tasks.support.input_file import InputFile
from tasks.travel_time.layout import Layout, layout_tables, measure
from tasks.travel_time.methods import fit_layout
from tasks.travel_time.metric import PathMetric


class TravelTime(MetricStudy, LayoutOptions):
    coordinates: InputFile | None = None
    """A table of node, x, y, if the graph's own file has none."""
    sources: PositiveInt = 1000
    """The errors are measured from this many random nodes to all the others."""


def outputs(case: TravelTime) -> Iterator[Output]:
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


def present(results: Results) -> Iterator[Summary | Picture]:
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


STUDY = Study(
    "How well can a map show travel times?", TravelTime, outputs, present, Roles(units=("source",))
)
