"""Whether the embedder finds the angles that generated a graph, on each side if directed."""

from collections.abc import Iterator

from tasks.embedding.embedder import EmbedderOption
from tasks.figures.recovery import recovery_figure
from tasks.fit_report.recovery import compare_with_truth
from tasks.protocol.stages import stage, table_of
from tasks.protocol.study import Output, Picture, Results, Study, StudyOptions, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import mean_over_replicates, pictured
from tasks.studies.graph_stages import graph_stage
from tasks.studies.maps.stages import MappedOptions, case_map


class AngleRecovery(StudyOptions):
    graph: GraphOption
    """A generated graph, or a file whose nodes have the true coordinates as attributes."""
    embedder: EmbedderOption | None = None


def outputs(case: AngleRecovery) -> Iterator[Output]:
    embedded = case_map(
        case.graph, MappedOptions(seed=case.seed, replicate=case.replicate, embedder=case.embedder)
    )
    found = stage(compare_with_truth, graph=graph_stage(case.graph, case), network_map=embedded)
    yield Output(table_of(found, "scores"))
    if case.replicate == 0:
        yield Output(table_of(found, "nodes"), "nodes")


def present(results: Results) -> Iterator[Summary | Picture]:
    worst = results.main.groupby([*results.swept, "side"], sort=False, dropna=False)
    means = mean_over_replicates(results, "", "side")
    means["lowest_correlation"] = worst.angle_correlation.min().to_numpy()
    yield Summary("Recovered coordinates", means)
    if "nodes" in results.tables:
        nodes = {case.title: case.tables["nodes"] for case in pictured(results)}
        caption = "Inferred against true angles in the first replicate, after one common turn."
        yield Picture("angles", caption, recovery_figure(nodes))


STUDY = Study("Does the embedder recover true angles?", AngleRecovery, outputs, present)
