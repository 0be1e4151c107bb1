"""The tables that describe one pathway."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tasks.errors import InputError
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.pathways.alignment import alignment_tests
from tasks.pathways.classes import branch_test
from tasks.pathways.enrichment import enrich
from tasks.pathways.gene_names import GeneNames
from tasks.pathways.geodesic import FEWEST_POINTS, Geodesic
from tasks.pathways.ranking import Clues, best_first
from tasks.randomness import stream


@dataclass(frozen=True, eq=False)
class Pathway:
    """Distances are means over the maps; the geodesic, branches and tests are the first map's."""

    candidates: pd.DataFrame
    genes: pd.DataFrame
    """A row for each given gene: how it was matched, and where it lies."""
    geodesic: Geodesic | None
    """None if fewer than three of the genes are on the map."""
    alignment: pd.DataFrame | None
    branches: pd.DataFrame | None
    """The classes on each branch, if classes were given."""
    enrichment: pd.DataFrame | None
    maps: tuple[HyperbolicMap, ...]
    graph: Graph
    """The interactions among the given genes and the candidates."""

    def members(self) -> pd.DataFrame:
        """The given genes and the candidates, once each, with `role`, `name`, `r` and `theta`."""
        given = self.genes.dropna(subset="node").drop_duplicates("node")
        parts = given.assign(role="given"), self.candidates.assign(role="candidate")
        table = pd.concat(parts, ignore_index=True).drop(columns=["gene", "options"])
        at, own = self.maps[0].labels.get_indexer(table["node"]), table["node"].astype("str")
        name = table["symbol"].fillna(own) if "symbol" in table else own
        return table.assign(name=name, r=self.maps[0].r[at], theta=self.maps[0].theta[at])


def examine(
    clues: Clues,
    given: pd.DataFrame,
    names: GeneNames,
    method: str,
    top: int,
    terms: Mapping[str, Iterable[str]] | None,
    nulls: int,
    seed: int,
) -> Pathway:
    network, fitted = clues.network, bool(clues.geodesics)
    if method == "geodesic" and not fitted:
        raise InputError(
            f"A geodesic needs {FEWEST_POINTS} genes on the map, and there are "
            f"{network.maps[0].placed[clues.genes].sum()}. Give more, or use another method."
        )
    scores, nodes = clues.scores(method), _node_table(clues, names)
    best = best_first(scores, top, stream(seed, "ties"))
    picks = [
        best_first(clues.scores(method, slice(at, at + 1)), top, stream(seed, "ties"))
        for at in range(len(network.maps))
    ]
    candidates = nodes.iloc[best].reset_index(drop=True)
    candidates.insert(0, "rank", np.arange(1, len(best) + 1))
    candidates.insert(2 + ("symbol" in nodes), "score", scores[best])
    agreement = np.mean([np.isin(best, own) for own in picks], axis=0)
    candidates["stability"] = agreement if len(picks) > 1 else np.nan
    genes = _gene_table(given, nodes, network.maps[0].placed)
    alignment = branches = enrichment = None
    if fitted and nulls:
        alignment = alignment_tests(
            network.maps[0], network.mapped_degrees, clues.genes, nulls, seed
        )
    if fitted and "class" in genes:
        branches = branch_test(genes.drop_duplicates("node"), seed)
    if terms is not None:
        enrichment = _enrichment(candidates, best, ~np.isnan(scores), terms, names)
    return Pathway(
        candidates,
        genes,
        clues.geodesics[0] if fitted else None,
        alignment,
        branches,
        enrichment,
        network.maps,
        network.graph.subgraph(np.append(clues.genes, best)),
    )


def _node_table(clues: Clues, names: GeneNames) -> pd.DataFrame:
    labels = names.labels
    table = pd.DataFrame({"node": labels if labels.dtype == "str" else labels.astype(object)})
    if names.symbols is not None:
        table["symbol"] = pd.Series(names.symbols, dtype="str").mask(names.symbols == "")
    position = np.full(len(table), np.nan)
    if clues.geodesics:
        position = clues.geodesics[0].position(clues.network.maps[0].point())
    branch = pd.Series(np.where(position < 0, "A", "B"), dtype="str").mask(np.isnan(position))
    return table.assign(
        geodesic_distance=clues.distances.mean(axis=0), position=position, branch=branch
    )


def _gene_table(given: pd.DataFrame, nodes: pd.DataFrame, placed: np.ndarray) -> pd.DataFrame:
    at = given["position"].to_numpy()
    lost = (at >= 0) & ~placed[at] & (given["status"] != "repeated")
    table = given.drop(columns="position").join(nodes.reindex(at).reset_index(drop=True))
    table["status"] = table["status"].mask(lost, "lost in filtering")
    table["options"] = table.pop("options")
    return table


def _enrichment(
    candidates: pd.DataFrame,
    best: np.ndarray,
    background: np.ndarray,
    terms: Mapping[str, Iterable[str]],
    names: GeneNames,
) -> pd.DataFrame:
    """The terms that hold a candidate. Each candidate is given the clusters that it is in."""
    found = {name: names.positions(genes) for name, genes in terms.items()}
    if not any(map(len, found.values())):
        raise InputError(
            "The gene sets for enrichment name no node of the network, whose labels are like "
            f"{names.labels[0]!r}. Give a table that has both kinds of id with --gene-table."
        )
    table, members = enrich(best, background, found)
    shown = candidates["node"].astype("str")
    shown = candidates["symbol"].fillna(shown) if "symbol" in candidates else shown
    spelt = shown.to_numpy()
    table["genes"] = [" ".join(spelt[row]) for row in members]
    cluster = table["cluster"].fillna(0).to_numpy(int)
    candidates["clusters"] = [
        " ".join(map(str, np.unique(cluster[column & (cluster > 0)]))) for column in members.T
    ]
    return table[table["overlap"] > 0].reset_index(drop=True)
