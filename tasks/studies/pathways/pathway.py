"""One pathway: its geodesic and whether that is real, its candidates and their functions."""

from collections.abc import Iterator

import pandas as pd

from tasks.figures.pathway import pathway_figure
from tasks.pathways.enrichment import leading_terms
from tasks.pathways.findings import Search
from tasks.pathways.geodesic import Geodesic
from tasks.protocol.stages import stage, table_of
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.studies.cases import Case, by_case, pictured, stacked
from tasks.studies.pathways.options import PathwayOptions, network_stages
from tasks.studies.pathways.stages import load_query, pathway_tables
from tasks.support.input_file import InputFile

_PARTS = ("", "genes", "alignment", "branches", "enrichment", "geodesic", "members", "map")


class PathwayCase(Search, PathwayOptions):
    genes: InputFile
    """A list of genes, or a GMT file."""
    set: str | None = None
    """The pathway's name in the GMT file."""
    classes: InputFile | None = None
    """Genes and their classes, to test the geodesic's branches with."""
    enrich: tuple[InputFile, ...] = ()
    """GMT files of terms to test the candidates for."""


def outputs(case: PathwayCase) -> Iterator[Output]:
    graph, network = network_stages(case, [case.method])
    query = stage(
        load_query,
        graph=graph,
        genes=case.genes,
        set_name=case.set,
        gene_table=case.gene_table,
        classes=case.classes,
        enrich=list(case.enrich),
    )
    search = Search(**case.model_dump(include=set(Search.model_fields)))
    found = stage(
        pathway_tables, network=network, query=query, search=search, seed=case.seed_for("pathway")
    ).costing(seconds=1 + 0.01 * case.nulls)
    for part in _PARTS:
        yield Output(table_of(found, part), part)


def present(results: Results) -> Iterator[Summary | Picture]:
    cases = list(by_case(results))
    views = {
        "Distance to the geodesic, against random sets; p-values over the replicates": _alignment,
        "What became of the given genes": _account,
        "Classes on the two branches, with Fisher's exact test": _branches,
        "The candidates' leading clusters of terms, in the first replicate": _terms,
    }
    for caption, view in views.items():
        if len(table := stacked((case, view(case)) for case in cases)):
            yield Summary(caption, table)
    for case in pictured(results):
        fits = _rows(case, "geodesic")
        geodesic = Geodesic(*fits[["middle", "spread"]].iloc[0]) if len(fits) else None
        parts = _rows(case, "map"), _rows(case, "members"), geodesic, _rows(case, "enrichment")
        caption = "The given genes with their geodesic, and the candidates by enriched cluster."
        yield case.picture("disk", caption, pathway_figure(*parts))


def _rows(case: Case, part: str) -> pd.DataFrame:
    return case.tables.get(part, pd.DataFrame())


def _alignment(case: Case) -> pd.DataFrame:
    if (rows := _rows(case, "alignment")).empty:
        return rows
    return rows.groupby("null", as_index=False).agg(
        rms=("rms", "mean"),
        null_rms=("null_rms", "mean"),
        least_p=("p_value", "min"),
        median_p=("p_value", "median"),
        greatest_p=("p_value", "max"),
    )


def _account(case: Case) -> pd.DataFrame:
    return case.first_replicate().tables["genes"].value_counts("status").reset_index(name="genes")


def _branches(case: Case) -> pd.DataFrame:
    return _rows(case, "branches").filter(["replicate", "class", "A", "B", "p_value"])


def _terms(case: Case) -> pd.DataFrame:
    if (rows := _rows(case.first_replicate(), "enrichment")).empty:
        return rows
    return leading_terms(rows).head(8)[["cluster", "term", "overlap", "fdr"]]


STUDY = Study(
    "Does a pathway lie along a geodesic, and what lies near it?", PathwayCase, outputs, present
)
