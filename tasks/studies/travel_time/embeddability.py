"""The embeddability test over many networks."""

from collections.abc import Iterator

from tasks.figures.travel_time import spectrum_figure
from tasks.protocol.stages import stage, table_of
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.studies.cases import pictured
from tasks.studies.travel_time.stages import MetricStudy, gram_tables
from tasks.travel_time.spectrum import GramOptions


class EmbeddabilityTest(GramOptions, MetricStudy):
    pass


def outputs(case: EmbeddabilityTest) -> Iterator[Output]:
    tables = stage(
        gram_tables,
        metric=case.metric_stage(),
        tolerance=case.tolerance,
        sample=case.sample,
        seed=case.seed_for("sample"),
    ).costing(
        seconds=case.sample * case.search_seconds + 1e-10 * case.sample**3,
        memory=24 * case.sample**2,
    )
    for part in ("", "spectrum", "witness"):
        yield Output(table_of(tables, part), part)


def present(results: Results) -> Iterator[Summary | Picture]:
    yield Summary("Do the distances fit in a Euclidean space?", results.main)
    spectra = {case.title: case.tables["spectrum"] for case in pictured(results)}
    caption = "Any negative eigenvalue rules out an exact map, in every dimension."
    yield Picture("spectrum", caption, spectrum_figure(spectra))


STUDY = Study("Can a map show travel times exactly?", EmbeddabilityTest, outputs, present)
