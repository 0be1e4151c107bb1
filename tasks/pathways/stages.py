"""The stages of the pathway studies."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from tasks.embedding.hyperbolic import embed
from tasks.graph.graph import Graph
from tasks.graph.transforms.similarity import Similarity
from tasks.pathways.classes import read_classes
from tasks.pathways.findings import Pathway
from tasks.pathways.gene_lists import read_collections, read_genes
from tasks.pathways.gene_names import gene_names, read_gene_table
from tasks.pathways.interactome import Interactome, network_to_map
from tasks.pathways.ranking import Clues
from tasks.protocol.graph_source import GraphSource, graph_stage
from tasks.protocol.input_file import InputFile
from tasks.protocol.stages import Rows, Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.randomness import stream
from tasks.statistics import precision_at


def split_similarity(source: GraphSource) -> tuple[GraphSource, Similarity | None]:
    """The similarity network is for the maps alone: the walk needs the interactions."""
    if isinstance(source.transform, Similarity):
        return source.model_copy(update={"transform": None}), source.transform
    return source, None


def network_stages(
    source: GraphSource, case: StudyOptions, maps: int
) -> tuple[Stage, Stage, list[Stage]]:
    """The interactions, the network to map, and its maps."""
    plain, similarity = split_similarity(source)
    graph, links = graph_stage(plain, case), source.rough_links()
    mapped = stage(network_to_map, graph=graph, similarity=similarity)
    embedded = [
        stage(embed, graph=mapped, seed=case.seed_for("map", number)) for number in range(maps)
    ]
    return (
        graph,
        mapped,
        [each.costing(seconds=links * 1e-5, memory=links * 2000) for each in embedded],
    )


def load_gene_table(file: InputFile | None) -> pd.DataFrame | None:
    return None if file is None else read_gene_table(file.local())


def load_genes(file: InputFile, name: str | None, graph: Graph) -> list[str]:
    return read_genes(file.local(), name, graph.labels)


def load_classes(file: InputFile | None) -> dict[str, str] | None:
    return None if file is None else read_classes(file.local())


def load_sets(files: Sequence[InputFile]) -> dict[str, list[str]] | None:
    return read_collections([file.local() for file in files]) or None


def pathway_table(pathway: Pathway, part: str) -> Rows:
    if part == "members":
        return pathway.members()
    if part == "map":
        drawn = pathway.maps[0]
        return {"r": drawn.r[drawn.placed], "theta": drawn.theta[drawn.placed]}
    if part == "geodesic":
        return pd.DataFrame([asdict(pathway.geodesic)] if pathway.geodesic else [])
    table = getattr(pathway, part)
    return pd.DataFrame() if table is None else table


def locate_sets(
    graph: Graph, sets: dict[str, list[str]], gene_table: pd.DataFrame | None
) -> list[tuple[str, np.ndarray]]:
    names = gene_names(graph.labels, gene_table)
    return [(name, names.positions(genes)) for name, genes in sets.items()]


def recover_hidden(
    item: int,
    network: Interactome,
    sets: list[tuple[str, np.ndarray]],
    first: int,
    step: int,
    methods: Sequence[str],
    hidden: float,
    splits: int,
    top: int,
    smallest: int,
    restart: float,
    seed: int,
) -> Rows:
    """One pathway's rows: how many of its hidden genes each method ranks in the top."""
    name, genes = sets[first + step * item]
    rows: list[dict[str, Any]] = []
    count = int(np.clip(round(hidden * len(genes)), 1, len(genes) - 1))
    for split in range(splits if len(genes) >= smallest else 0):
        sought, shown = np.split(stream(seed, name, split).permutation(genes), [count])
        clues = Clues(network, shown, restart)
        for method in methods:
            scores = clues.scores(method)
            found = top * precision_at(top, scores[sought], np.delete(scores, sought))
            row = {"pathway": name, "split": split, "method": method, "hidden": count}
            rows.append(row | {"found": found, "recall": found / count})
    return pd.DataFrame(rows)
