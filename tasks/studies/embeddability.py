"""The embeddability test over many networks."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from tasks.figures.travel_time import spectrum_figure
from tasks.mds.embeddability import LARGEST_SAMPLE, embeddability
from tasks.mds.stages import embeddability_table, search_seconds
from tasks.protocol.graph_source import GraphOption, graph_stage
from tasks.protocol.stages import stage
from tasks.protocol.study import Output, Picture, Results, Study, StudyOptions, Summary
from tasks.sweep_cases import by_case


class EmbeddabilityTest(StudyOptions):
    graph: GraphOption
    tolerance: Annotated[float, Field(gt=0, lt=1)] = 1e-9
    """Eigenvalues within this share of the largest count as 0."""
    sample: Annotated[int, Field(ge=4, le=LARGEST_SAMPLE)] = 3000
    """How many nodes of a larger network are tested."""


def outputs(case: EmbeddabilityTest) -> Iterator[Output]:
    result = stage(
        embeddability,
        graph=graph_stage(case.graph, case),
        tolerance=case.tolerance,
        sample=case.sample,
        seed=case.seed_for("sample"),
    ).costing(
        seconds=case.sample * search_seconds(case.graph) + 1e-10 * case.sample**3,
        memory=24 * case.sample**2,
    )
    for part in ("", "spectrum", "witness"):
        yield Output(stage(embeddability_table, result=result, part=part), part)


def present(results: Results) -> Iterator[Summary | Picture]:
    yield Summary("Do the distances fit in a Euclidean space?", results.main)
    spectra = {
        case.title: case.tables["spectrum"].query("replicate == 0") for case in by_case(results)
    }
    caption = "Any negative eigenvalue rules out an exact map, in every dimension."
    yield Picture("spectrum", caption, spectrum_figure(spectra))


STUDY = Study("Can a map show travel times exactly?", EmbeddabilityTest, outputs, present)
