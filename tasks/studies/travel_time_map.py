"""A network's travel-time map, drawn beside the ground and checked from many sources."""

from collections.abc import Iterator

import pandas as pd
from pydantic import PositiveInt

from tasks.figures.travel_time import map_figure
from tasks.mds.methods import Dimensions, Method, fit_layout
from tasks.mds.stages import (
    described,
    errors_from_source,
    map_table,
    metric_stage,
    overall_stress,
    search_seconds,
)
from tasks.protocol.graph_source import GraphOption
from tasks.protocol.input_file import InputFile
from tasks.protocol.stages import for_each, stage
from tasks.protocol.study import Output, Picture, Results, Study, StudyOptions, Summary
from tasks.sweep_cases import by_case


class TravelTime(StudyOptions):
    graph: GraphOption
    coordinates: InputFile | None = None
    """A table of node, x, y, if the graph's own file has none."""
    method: Method = "stress"
    dim: Dimensions = 2
    landmarks: PositiveInt | None = None
    """Fit to the distances from this many nodes; by default, as suits the size."""
    sources: PositiveInt = 1000
    """The errors are measured from this many random nodes to all the others."""


def outputs(case: TravelTime) -> Iterator[Output]:
    metric, seconds = metric_stage(case.graph, case, case.coordinates), search_seconds(case.graph)
    layout = stage(
        fit_layout,
        metric=metric,
        method=case.method,
        dim=case.dim,
        landmarks=case.landmarks,
        seed=case.seed_for("layout"),
    )
    layout = layout.costing(seconds=2000 * seconds, memory=case.graph.rough_links() * 3000).hold()
    shared = {"metric": metric, "layout": layout, "seed": case.seed_for("errors")}
    yield Output(for_each(case.sources, errors_from_source, **shared).costing(seconds=2 * seconds))
    result = stage(described, **shared).costing(seconds=1000 * seconds)
    for part in ("network", "nodes", "links", "pairs"):
        yield Output(stage(map_table, result=result, part=part), part)


def present(results: Results) -> Iterator[Summary | Picture]:
    cases = list(by_case(results))
    rows = [
        {
            **case.values,
            "stress": overall_stress(case.tables[""]),
            "distortion": case.tables[""]["distortion"].mean(),
            **case.tables["network"].drop(columns=[*results.swept, "replicate"]).mean(),
        }
        for case in cases
    ]
    summary = pd.DataFrame(rows).astype({"nodes": int, "centroids": int})
    yield Summary("How well each map keeps the shortest-path distances", summary)
    for number, case in enumerate(cases, 1):
        first = (case.tables[part].query("replicate == 0") for part in ("nodes", "links", "pairs"))
        yield Picture(f"map-{number}", case.title or "The map", map_figure(*first))


STUDY = Study("How well can a map show travel times?", TravelTime, outputs, present)
