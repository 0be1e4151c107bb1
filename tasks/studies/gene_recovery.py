"""Hide a part of each pathway, and see which method finds it again."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, get_args

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from tasks.api.pathway import Method, Ranking
from tasks.figures.plot import Plot
from tasks.graph.graph import Graph
from tasks.io.gene_names import gene_names, read_gene_table
from tasks.pathways.gene_lists import read_gene_sets
from tasks.pathways.query import locate_sets
from tasks.pathways.ranking import (
    Clues,
    Interactome,
    interactome_of,
    similar_links,
    uses_similarity,
)
from tasks.protocol.stages import Rows, for_each, stage
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary, Term
from tasks.studies.features import ProteinCase
from tasks.studies.plain_report import usual_pictures
from tasks.support.input_file import InputFile
from tasks.support.randomness import stream

_RECALL = Term("recall", "The share of a pathway's hidden genes among the top ranks.", "higher")
_METHODS = {
    term.name: term
    for term in (
        Term("combined", "The random walk, weighted by degree, similarity and the map."),
        Term(
            "random-walk", "The time that a walk from the known genes spends at a gene.", None, True
        ),
        Term("geodesic", "Closeness to the geodesic through the known genes."),
        Term("degree", "The number of a gene's links, whatever the pathway.", None, True),
        Term("walk-and-map", "The random walk, weighted by the map alone."),
        Term("combined-without-map", "A control: `combined` without the map."),
    )
}


class GeneRecovery(Ranking, ProteinCase):
    gene_table: InputFile | None = None
    """A table of each gene's names, if the genes and the graph use different kinds of id."""
    gene_sets: InputFile
    """A GMT file of pathways."""
    half: Literal["all", "odd", "even"] = "all"
    """Which pathways, by their place in the file: tune on one half, and confirm on the other."""
    pathways: PositiveInt | None = None
    """Take only the first this many of those."""
    smallest: Annotated[int, Field(ge=2)] = 10
    """Pathways with fewer genes in the network are passed over."""
    methods: Annotated[tuple[Method, ...], Field(min_length=1)] = get_args(Method)
    """The rankings to compare."""
    hidden: Annotated[float, Field(gt=0, lt=1)] = 0.3
    """The share of a pathway's genes that is hidden."""
    splits: PositiveInt = 5
    """How often each pathway is split at random."""


def outputs(case: GeneRecovery) -> Iterator[Output]:
    graph, mapped, maps = case.network_stages([case.seed_for("map", n) for n in range(case.maps)])
    similar = stage(similar_links, graph=graph) if uses_similarity(case.methods) else None
    network = stage(interactome_of, graph=graph, similar=similar, mapped=mapped, maps=maps)
    first, step = int(case.half == "even"), 1 if case.half == "all" else 2
    places = list(range(first, len(read_gene_sets(case.gene_sets.local())), step))[: case.pathways]
    files = {"file": case.gene_sets, "gene_table": case.gene_table}
    rows = for_each(
        len(places),
        recover_hidden,
        network=network,
        sets=stage(load_sets, graph=graph, places=places, **files),
        methods=list(dict.fromkeys(case.methods)),
        seed=case.seed_for("splits"),
        **case.model_dump(include={"hidden", "splits", "top", "smallest", "restart"}),
    )
    yield Output(rows.costing(seconds=case.splits * case.graph.rough_links() * 5e-7))


def load_sets(
    graph: Graph, file: InputFile, gene_table: InputFile | None, places: Sequence[int]
) -> list[tuple[str, np.ndarray]]:
    """The name and the nodes of the sets at these places in a GMT file."""
    table = None if gene_table is None else read_gene_table(gene_table.local())
    sets = list(locate_sets(gene_names(graph.labels, table), read_gene_sets(file.local())).items())
    return [sets[place] for place in places]


def recover_hidden(
    item: int,
    network: Interactome,
    sets: list[tuple[str, np.ndarray]],
    methods: Sequence[str],
    hidden: float,
    splits: int,
    top: int,
    smallest: int,
    restart: float,
    seed: int,
) -> Rows:
    """One pathway's rows: how many of its hidden genes each method ranks in the top."""
    name, genes = sets[item]
    rows: list[dict[str, Any]] = []
    count = int(np.clip(round(hidden * len(genes)), 1, len(genes) - 1))
    for split in range(splits if len(genes) >= smallest else 0):
        sought, shown = np.split(stream(seed, name, split).permutation(genes), [count])
        clues = Clues(network, shown, restart)
        for method in methods:
            found = clues.found(method, sought, top)
            row = {"pathway": name, "split": split, "method": method, "hidden_genes": count}
            rows.append(row | {"found": found, "recall": found / count})
    return pd.DataFrame(rows)


_GAINS = {"mean": "gain", "low": "gain_low", "high": "gain_high"}


def present(results: Results) -> Iterator[Summary | Picture]:
    if results.main.empty:
        yield Summary("No pathway has enough genes in the network", results.main)
        return
    caption = (
        "The share of hidden genes found in the top, as a mean over pathways with its 95% "
        "interval; gain is relative to the random walk, paired by pathway"
    )
    yield Summary(caption, _recall(results, "random-walk"))
    if {"combined", "combined-without-map"} <= set(results.main["method"]):
        gains = _recall(results, "combined-without-map").query("method == 'combined'")
        shown = gains.filter([*results.swept, *_GAINS.values()])
        yield Summary("What the map adds to the rest of the combination", shown)
    plot = Plot(
        x="method", y=("recall",), labels={"recall": "Share of hidden genes found"}, name="recall"
    )
    yield from usual_pictures(results, results.summary, plot)


def _recall(results: Results, baseline: str) -> pd.DataFrame:
    """Each case's methods, best first, with their gains as shares of the baseline's recall."""
    rows, cases = results.main, list(results.swept)
    keys = [*cases, "method"]
    table = results.summary.query("measure == 'recall'")[[*keys, "mean", "low", "high", "count"]]
    table = table.rename(columns={"mean": "recall", "count": "pathways"})
    table = table.merge(rows.groupby(keys, dropna=False, as_index=False)["found"].sum())
    case = table.groupby(cases, sort=False, dropna=False).ngroup() if cases else 0 * table.index
    own = table["recall"].where(table["method"] == baseline).groupby(case).transform("max")
    if (own > 0).any() and table["method"].nunique() > 1:
        gains = results.differences(rows, {"method": baseline}).query("measure == 'recall'")
        gains = table[keys].merge(gains, "left")[list(_GAINS)].rename(columns=_GAINS)
        table = table.join(gains.div(own.where(own > 0), axis="index"))
    return table.iloc[np.lexsort([-table["recall"], case])].reset_index(drop=True)


STUDY = Study(
    "Which method finds a pathway's hidden genes?",
    GeneRecovery,
    outputs,
    present,
    Roles(groups=("method",), units=("pathway", "split"), recurring=True),
    lambda case: [*(_METHODS[name] for name in case.methods), _RECALL],
)
