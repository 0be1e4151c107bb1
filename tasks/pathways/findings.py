"""The tables that describe one pathway."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.pathways.alignment import alignment_tests
from tasks.pathways.classes import branch_test
from tasks.pathways.enrichment import enrich
from tasks.pathways.geodesic import FEWEST_POINTS, Geodesic
from tasks.pathways.interactome import Interactome
from tasks.pathways.query import Query
from tasks.pathways.ranking import Clues, Method, Ranking
from tasks.support.errors import InputError
from tasks.support.randomness import stream
from tasks.support.ranking import best_first


class Search(Ranking):
    method: Method = "combined"
    """How the candidates are scored."""
    nulls: NonNegativeInt = 199
    """Random gene sets for each p-value; 0 for none."""


@dataclass(frozen=True, eq=False)
class Findings:
    """`find_pathway` describes the fields. A table that was not asked for is None."""

    candidates: pd.DataFrame
    genes: pd.DataFrame
    geodesic: Geodesic | None
    alignment: pd.DataFrame | None
    branches: pd.DataFrame | None
    enrichment: pd.DataFrame | None
    maps: tuple[HyperbolicMap, ...]
    graph: Graph

    def points(self) -> pd.DataFrame:
        """`r` and `theta` of every node on the first map."""
        return pd.DataFrame({"r": self.maps[0].r, "theta": self.maps[0].theta}).dropna()

    def members(self) -> pd.DataFrame:
        """The given genes and the candidates, once each, with `role`, `name`, `r` and `theta`."""
        given = self.genes.dropna(subset="node").drop_duplicates("node")
        parts = given.assign(role="given"), self.candidates.assign(role="candidate")
        table = pd.concat(parts, ignore_index=True).drop(columns=["gene", "options"])
        first = self.maps[0]
        at = first.labels.get_indexer(table["node"])
        return table.assign(name=_names(table), r=first.r[at], theta=first.theta[at])


def examine(network: Interactome, query: Query, search: Search, seed: int) -> Findings:
    clues, first = Clues(network, query.genes, search.restart), network.maps[0]
    geodesic = clues.geodesics[0] if clues.geodesics else None
    if search.method == "geodesic" and geodesic is None:
        raise InputError(
            f"A geodesic needs {FEWEST_POINTS} genes on the map, and there are "
            f"{first.placed[clues.genes].sum()}. Give more, or use another method."
        )
    scores, nodes = clues.scores(search.method), _node_table(clues, query.symbols)
    best = best_first(scores, search.top, stream(seed, "ties"))
    candidates = nodes.iloc[best].reset_index(drop=True)
    candidates.insert(0, "rank", np.arange(1, len(best) + 1))
    candidates.insert(2 + ("symbol" in nodes), "score", scores[best])
    candidates["stability"] = _stability(clues, search, best, seed)
    genes = _account(query.given, nodes, first.placed)
    alignment = branches = enrichment = None
    if geodesic and search.nulls:
        alignment = alignment_tests(first, network.mapped_degrees, clues.genes, search.nulls, seed)
    if geodesic and "class" in genes:
        branches = branch_test(genes.drop_duplicates("node"), seed)
    if query.terms is not None:
        terms, members = enrich(best, ~np.isnan(scores), query.terms)
        spelt, cluster = _names(candidates).to_numpy(), terms["cluster"].fillna(0).to_numpy(int)
        terms["genes"] = [" ".join(spelt[row]) for row in members]
        candidates["clusters"] = [
            " ".join(map(str, np.unique(cluster[column & (cluster > 0)]))) for column in members.T
        ]
        enrichment = terms[terms["overlap"] > 0].reset_index(drop=True)
    among = network.graph.subgraph(np.append(clues.genes, best))
    return Findings(
        candidates, genes, geodesic, alignment, branches, enrichment, network.maps, among
    )


def _stability(clues: Clues, search: Search, best: np.ndarray, seed: int) -> np.ndarray:
    """The share of the maps that, each alone, put a candidate in the top."""
    if (count := len(clues.network.maps)) == 1:
        return np.full(len(best), np.nan)
    alone = (clues.scores(search.method, slice(at, at + 1)) for at in range(count))
    picks = [best_first(scores, search.top, stream(seed, "ties")) for scores in alone]
    return np.mean([np.isin(best, own) for own in picks], axis=0)


def _node_table(clues: Clues, symbols: np.ndarray | None) -> pd.DataFrame:
    labels = clues.network.graph.labels
    table = pd.DataFrame({"node": labels if labels.dtype == "str" else labels.astype(object)})
    if symbols is not None:
        table["symbol"] = pd.Series(symbols, dtype="str").mask(symbols == "")
    position = np.full(len(table), np.nan)
    if clues.geodesics:
        position = clues.geodesics[0].position(clues.network.maps[0].point())
    branch = pd.Series(np.where(position < 0, "A", "B"), dtype="str").mask(np.isnan(position))
    return table.assign(
        geodesic_distance=clues.distances.mean(axis=0), position=position, branch=branch
    )


def _account(given: pd.DataFrame, nodes: pd.DataFrame, placed: np.ndarray) -> pd.DataFrame:
    at = given["position"].to_numpy()
    lost = (at >= 0) & ~placed[at] & (given["status"] != "repeated")
    table = given.drop(columns="position").join(nodes.reindex(at).reset_index(drop=True))
    table["status"] = table["status"].mask(lost, "lost in filtering")
    table["options"] = table.pop("options")
    return table


def _names(table: pd.DataFrame) -> pd.Series:
    """Each row's symbol, or else its label."""
    labels = table["node"].astype("str")
    return table["symbol"].fillna(labels) if "symbol" in table else labels
