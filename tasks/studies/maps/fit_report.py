"""Whether a network is geometric, and how well its map explains it."""

from collections.abc import Iterator

import pandas as pd

from tasks.figures.fit import fit_figure, score_figure
from tasks.fit_report.tables import FitOptions, fit_tables
from tasks.protocol.stages import stage, table_of
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import by_case, mean_over_replicates, pictured
from tasks.studies.graph_stages import graph_stage
from tasks.studies.maps.stages import MappedOptions, case_map

_CAPTION = (
    "Link prediction, link probability by distance, and the network beside samples of its map "
    "(the band spans the samples). The matched test pairs the hidden links' own ends anew."
)


class Fit(FitOptions, MappedOptions):
    graph: GraphOption


def outputs(case: Fit) -> Iterator[Output]:
    links = case.graph.rough_links()
    report = stage(
        fit_tables,
        graph=graph_stage(case.graph, case),
        fitted=case_map(case.graph, case, as_in_papers=False),
        missing=case.missing,
        held_out=case.held_out,
        samples=case.samples,
        embedder=case.embedder,
        seed=case.seed_for("fit"),
    ).costing(seconds=2 + links * 1e-4, memory=links * 1200)
    yield Output(table_of(report, "summary"))
    for name in ("prediction", "structure", "distributions", "probability"):
        yield Output(table_of(report, name), name)


def present(results: Results) -> Iterator[Summary | Picture]:
    table, swept = results.main, list(results.swept)
    titles = pd.Series("", table.index)
    for case in by_case(results):
        titles[case.tables[""].index] = case.title
    verdicts = table.verdict.groupby(titles, sort=False).agg(lambda each: " / ".join(each.unique()))
    means = mean_over_replicates(results, "").assign(verdict=verdicts.to_numpy())
    shown = ["verdict", "geometry_score", "held_out_auc", "degrees_held_out_auc", "clustering"]
    yield Summary("Is it geometric?", means[[*swept, *shown, "model_clustering"]])
    yield Summary("Link prediction", mean_over_replicates(results, "prediction", "predictor"))
    yield Summary("Network and model", mean_over_replicates(results, "structure", "measure"))
    if len(table) > 1:
        caption = "The geometry score of each replicate, with its 95% interval."
        yield Picture("scores", caption, score_figure(table, titles))
    for case in pictured(results):
        tables = case.tables["prediction"], case.tables["probability"], case.tables["distributions"]
        title = ": ".join(filter(None, [case.title, case.tables[""].verdict.iloc[0]]))
        yield case.picture("fit", _CAPTION, fit_figure(*tables, title))


STUDY = Study("Is the network geometric, and does its map explain it?", Fit, outputs, present)
