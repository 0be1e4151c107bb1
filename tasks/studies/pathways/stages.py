"""The stages of the pathway studies."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.pathways.findings import Search, examine
from tasks.pathways.gene_lists import read_gene_sets
from tasks.pathways.gene_names import gene_names
from tasks.pathways.gene_table import read_gene_table
from tasks.pathways.interactome import Interactome
from tasks.pathways.query import Query, locate_sets, read_query
from tasks.pathways.ranking import Clues
from tasks.protocol.stages import Rows
from tasks.support.input_file import InputFile
from tasks.support.randomness import stream
from tasks.support.ranking import precision_at


def load_query(
    graph: Graph,
    genes: InputFile,
    set_name: str | None,
    gene_table: InputFile | None,
    classes: InputFile | None,
    enrich: Sequence[InputFile],
) -> Query:
    table, kinds = (None if file is None else file.local() for file in (gene_table, classes))
    terms = [file.local() for file in enrich]
    return read_query(graph.labels, genes.local(), set_name, table, kinds, terms)


def pathway_tables(
    network: Interactome, query: Query, search: Search, seed: int
) -> dict[str, Rows]:
    found = examine(network, query, search, seed)
    optional = {
        "alignment": found.alignment,
        "branches": found.branches,
        "enrichment": found.enrichment,
        "geodesic": pd.DataFrame([asdict(found.geodesic)]) if found.geodesic else None,
    }
    return {
        "": found.candidates,
        "genes": found.genes,
        **{name: pd.DataFrame() if table is None else table for name, table in optional.items()},
        "members": found.members(),
        "map": found.points(),
    }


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
            scores = clues.scores(method)
            found = top * precision_at(top, scores[sought], np.delete(scores, sought))
            row = {"pathway": name, "split": split, "method": method, "hidden_genes": count}
            rows.append(row | {"found": found, "recall": found / count})
    return pd.DataFrame(rows)
