"""Maps of one network over time: aligned, analysed, and with its nodes' trajectories."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from tasks.api.map_analysis import AnalysisOptions, MapSeries, analyse_map
from tasks.figures.analysis import course_figure
from tasks.map_analysis.trajectories import rerun_noise, series_tables
from tasks.protocol.stages import Stage, stage, substitute, table_of
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import mean_over_replicates, pictured
from tasks.studies.feature_study import feature_tables
from tasks.studies.features import WithMaps, WithNodeData, node_data_stage
from tasks.studies.graph_stages import graph_stage
from tasks.support.options import key_error


class Series(WithMaps, WithNodeData, AnalysisOptions):
    times: Annotated[tuple[str, ...], Field(min_length=2)]
    """In order, such as years. Each fills in `{time}` in `graph` and `node_data`."""
    graph: tuple[GraphOption, ...]
    """One graph with `{time}` in its path, weight or conditions; or a list, one for each time."""
    chained: bool = True
    """Start each embedding from the map before it, so that nodes move less by chance."""
    follow: tuple[str, ...] = ()
    """The nodes whose trajectories are drawn; by default the most popular."""

    @model_validator(mode="before")
    @classmethod
    def _a_graph_for_each_time(cls, given: Any) -> Any:
        graph, times = given.get("graph"), given.get("times")
        if not (isinstance(graph, str | Mapping) and isinstance(times, list | tuple)):
            return given
        if "{time}" not in str(graph):
            raise key_error("graph", "it needs {time} in a path, weight or condition, or a list.")
        return {**given, "graph": [_filled(graph, str(time)) for time in times]}

    @model_validator(mode="after")
    def _times_fit(self) -> Self:
        if len(set(self.times)) != len(self.graph) or len(self.times) != len(self.graph):
            raise key_error("times", f"give {len(self.graph)} different times, one for each graph.")
        return self


def _filled(template: Any, time: str) -> Any:
    return substitute(template, str, lambda text: text.replace("{time}", time))


def outputs(case: Series) -> Iterator[Output]:
    maps: dict[str, Stage] = {}
    start: dict[str, Stage] = {}
    asked = case.model_dump(include=set(AnalysisOptions.model_fields))
    asked["seed"] = case.seed_for("analysis")
    for time, source in zip(case.times, case.graph, strict=True):
        maps[time], columns = case.map_stage(source, "map", **start), {"time": time}
        graph = graph_stage(source, case)
        analysis = stage(
            feature_tables,
            function=analyse_map,
            network_map=maps[time],
            node_data=node_data_stage(graph, [file.at(time) for file in case.node_data]),
            graph=graph,
            **asked,
        ).costing(seconds=0.5)
        yield Output(table_of(analysis, ""), "", columns)
        yield Output(table_of(analysis, "sectors"), "sectors", columns)
        if case.attributes or case.position:
            yield Output(table_of(analysis, "correlations"), "correlations", columns)
        again = case.map_stage(source, "map again", **start)
        yield Output(stage(rerun_noise, first=maps[time], second=again), "noise", columns)
        start = {"start": maps[time]} if case.chained else {}
    series = stage(
        series_tables, times=list(maps), maps=list(maps.values()), follow=list(case.follow)
    )
    yield Output(table_of(series, "trajectories"), "trajectories")
    yield Output(table_of(series, "steps"), "steps")


def present(results: Results) -> Iterator[Summary | Picture]:
    if "correlations" in results.tables:
        means = mean_over_replicates(results, "correlations", "attribute", "coordinate")
        yield Summary("Correlations, averaged over time", means)
    yield Summary("Core and periphery", mean_over_replicates(results, "", "time"))
    yield Summary(
        "The best sectors",
        mean_over_replicates(results, "sectors", "angle", "distance").drop(columns="start"),
    )
    if not {"steps", "noise"} <= set(results.tables):
        return
    yield Summary("Change from one time to the next", mean_over_replicates(results, "steps"))
    yield Summary("Change between two runs on one graph", mean_over_replicates(results, "noise"))
    for case in pictured(results):
        tables = case.tables
        yield case.picture(*next(MapSeries.figures(tables, case.title)))
        caption = "The core, the stability of the angles, and the correlations over time."
        figure = course_figure(
            tables[""], tables["steps"], tables["noise"], tables.get("correlations")
        )
        yield case.picture("course", caption, figure)


STUDY = Study("How do a network's nodes move over time?", Series, outputs, present)
