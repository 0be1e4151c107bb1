"""From a protein network and a gene list to ranked candidate genes."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from tasks.embedding.hyperbolic import embed
from tasks.errors import InputError
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.reading.read import read_graph
from tasks.graph.transforms.similarity import Similarity
from tasks.options import known_name
from tasks.pathways.classes import classes_of, read_classes
from tasks.pathways.findings import Pathway, examine
from tasks.pathways.gene_lists import read_gene_sets, read_genes
from tasks.pathways.gene_names import GeneNames, gene_names, read_gene_table
from tasks.pathways.interactome import interactome_of, network_to_map
from tasks.pathways.ranking import RESTART, Clues, Method
from tasks.randomness import derive_seed
from tasks.threads import thread_map

MOST_GENES = 5000


def find_pathway(
    graph: Any,
    genes: Iterable[Hashable] | str | Path,
    *,
    method: str = "combined",
    top: int = 100,
    gene_table: pd.DataFrame | str | Path | None = None,
    classes: Mapping[str, str] | str | Path | None = None,
    terms: Mapping[str, Iterable[str]] | str | Path | None = None,
    similarity: Similarity | bool = False,
    maps: int | HyperbolicMap | Sequence[HyperbolicMap] = 4,
    nulls: int = 199,
    restart: float = RESTART,
    seed: int = 0,
) -> Pathway:
    """Rank the other genes, fit the genes' geodesic, and test it against `nulls` random sets.

    `gene_table` has a row of names for each gene, `classes` gives genes a class to test the
    branches with, and `terms` are named gene sets for the enrichment of the candidates.
    `maps` is how many to make, or ready ones, such as an earlier result's. They show the
    interactions or, with `similarity`, their similarity network. Weights guide the walk alone.
    The graph may be anything that `read_graph` takes, and each of the other inputs a file.
    """
    method = known_name(method, get_args(Method), "method")
    maps = [maps] if isinstance(maps, HyperbolicMap) else maps
    count = maps if isinstance(maps, int) else len(maps)
    for name, value, least in (("top", top, 1), ("maps", count, 1), ("nulls", nulls, 0)):
        if value < least:
            raise InputError(f"{name} must be {least} or more, not {value}.")
    if not 0.01 <= restart < 1:
        raise InputError(f"restart must be from 0.01 to below 1, not {restart}.")
    graph = read_graph(graph)
    if isinstance(genes, str | Path):
        genes = read_genes(genes, labels=graph.labels)
    if isinstance(gene_table, str | Path):
        gene_table = read_gene_table(gene_table)
    if isinstance(classes, str | Path):
        classes = read_classes(classes)
    if isinstance(terms, str | Path):
        terms = read_gene_sets(terms)
    names = gene_names(graph.labels, gene_table)
    given = _matched(names, genes)
    if classes is not None:
        given["class"] = classes_of(given, dict(classes), names)
    if isinstance(similarity, bool):
        mapped = network_to_map(graph, Similarity() if similarity else None)
    else:
        mapped = network_to_map(graph, similarity)
    if isinstance(maps, int):
        seeds = [derive_seed(seed, "map", number) for number in range(maps)]
        maps = thread_map(lambda own: embed(mapped, seed=own), seeds)
    elif not all(isinstance(each, HyperbolicMap) for each in maps):
        raise InputError("A pathway needs an undirected map. Make one without 'directed'.")
    clues = Clues(interactome_of(graph, mapped, maps), names.positions(given["gene"]), restart)
    return examine(clues, given, names, method, top, terms, nulls, seed)


def _matched(names: GeneNames, genes: Iterable[Hashable]) -> pd.DataFrame:
    if isinstance(genes, pd.DataFrame):
        raise InputError("Give the table's column of genes, as in table['gene'], not the table.")
    given = names.match(gene for gene in genes if not pd.isna(gene))
    found = given.loc[given["position"] >= 0, "position"].nunique()
    if given.empty:
        raise InputError("The gene list is empty. Give one gene a line.")
    if not found:
        raise InputError(
            f"None of the {len(given):,} genes, such as {given['gene'][0]!r}, names one node of "
            f"the network, whose labels are like {names.labels[0]!r}. If the two use different "
            "kinds of id, give a table that has both with --gene-table."
        )
    if found > MOST_GENES:
        raise InputError(f"A pathway may have {MOST_GENES:,} genes at most, not {found:,}.")
    return given
