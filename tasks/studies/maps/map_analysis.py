"""What a map says about its nodes: core, sectors, and links to attributes and positions."""

from collections.abc import Iterator

from tasks.figures.analysis import cuts_figure, relations_figure, sectors_figure
from tasks.protocol.stages import table_of
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import mean_over_replicates, pictured
from tasks.studies.maps.stages import AnalysisOptions, analysis_stage, case_map


class Analysis(AnalysisOptions):
    graph: GraphOption


def outputs(case: Analysis) -> Iterator[Output]:
    analysis = analysis_stage(case.graph, case_map(case.graph, case), list(case.node_data), case)
    yield Output(table_of(analysis, "core"))
    names = ["nodes", "sectors", "cuts"]
    names += ["correlations"] * bool(case.attributes or case.position)
    for name in names + ["pairs"] * bool(case.position):
        yield Output(table_of(analysis, name), name)


def present(results: Results) -> Iterator[Summary | Picture]:
    yield Summary("Core and periphery", mean_over_replicates(results, ""))
    sectors = mean_over_replicates(results, "sectors", "angle", "distance")
    yield Summary("The best sectors", sectors.drop(columns="start"))
    if "correlations" in results.tables:
        means = mean_over_replicates(results, "correlations", "attribute", "coordinate")
        yield Summary("Radii against attributes, and map distances against positions", means)
    for case in pictured(results):
        tables = case.tables
        caption = "The map with its best sectors by angular distance. Core nodes are ringed."
        figure = sectors_figure(tables["nodes"], tables["sectors"])
        yield case.picture("map", caption, figure)
        caption = "The sector index as the cut turns; 0 means no closer inside than outside."
        yield case.picture("cuts", caption, cuts_figure(tables["cuts"]))
        if len(tables.get("correlations", ())):
            caption = "Each correlation's data, with medians in ten groups of equal size."
            figure = relations_figure(tables["correlations"], tables["nodes"], tables.get("pairs"))
            yield case.picture("relations", caption, figure)


STUDY = Study("What does the map say about the nodes?", Analysis, outputs, present)
