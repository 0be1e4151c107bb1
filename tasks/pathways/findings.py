"""What is found about one pathway, in tables and in words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.pathways.enrichment import SIGNIFICANT, enrich, leading_terms
from tasks.pathways.geodesic import FEWEST_POINTS, Geodesic
from tasks.pathways.query import Query
from tasks.pathways.ranking import Clues, Interactome
from tasks.pathways.significance import alignment_tests, branch_test, link_tests, recovery
from tasks.support.errors import InputError, plural
from tasks.support.randomness import stream
from tasks.support.ranking import best_first

_MOST_SUPPORTING = 5
_NAMED = 12
_STATUSES = {
    "matched": "matched",
    "letter case": "matched in another letter case",
    "alias": "matched by alias",
    "synonym": "matched by alias, but only as synonyms",
    "repeated": "repeated",
    "lost in filtering": "lost in filtering (off the map, but used by the walk)",
    "ambiguous": "ambiguous, and not used",
    "date": "turned into dates by a spreadsheet, and not used (retype them as text)",
    "absent": "absent from the network",
}
_QUESTIONS = {
    "degree-matched": "Closer than chance?",
    "equally clustered": "More aligned than a mere cluster?",
}


class Findings(NamedTuple):
    """`find_pathway` describes the fields. A table that was not asked for is None."""

    candidates: pd.DataFrame
    genes: pd.DataFrame
    recovery: pd.DataFrame
    geodesic: Geodesic | None
    alignment: pd.DataFrame | None
    branches: pd.DataFrame | None
    enrichment: pd.DataFrame | None
    graph: Graph
    maps: tuple[HyperbolicMap, ...]


def examine(
    network: Interactome, query: Query, method: str, top: int, restart: float, nulls: int, seed: int
) -> Findings:
    clues, first = Clues(network, query.genes, restart), network.maps[0]
    geodesic = clues.geodesics[0] if clues.geodesics else None
    if method == "geodesic" and geodesic is None:
        raise InputError(
            f"A geodesic needs {FEWEST_POINTS} genes on the map, and there are "
            f"{first.placed[clues.genes].sum()}. Give more, or use another method."
        )
    scores, nodes = clues.scores(method), _node_table(clues, query.symbols)
    best = best_first(scores, top, stream(seed, "ties"))
    candidates = nodes.join(link_tests(network.graph, clues.genes)).iloc[best]
    candidates = candidates.reset_index(drop=True)
    candidates.insert(0, "rank", np.arange(1, len(best) + 1))
    candidates.insert(2 + ("symbol" in nodes), "score", scores[best])
    candidates["support"] = _support(clues, best, names_of(nodes).to_numpy())
    genes = _account(query.given, nodes, first.placed)
    recovered, alignment, branches, enrichment = pd.DataFrame(), None, None, None
    if len(clues.genes) > 1:
        recovered = recovery(clues, method, top, nulls > 0, seed)
    if geodesic and nulls:
        alignment = alignment_tests(first, network.mapped_degrees, clues.genes, nulls, seed)
    if geodesic and "class" in genes:
        branches = branch_test(genes.drop_duplicates("node"), seed)
    if query.terms is not None:
        terms, members = enrich(best, ~np.isnan(scores), query.terms)
        spelt, cluster = names_of(candidates).to_numpy(), terms["cluster"].fillna(0).to_numpy(int)
        terms["genes"] = [" ".join(spelt[row]) for row in members]
        candidates["clusters"] = [
            " ".join(map(str, np.unique(cluster[column & (cluster > 0)]))) for column in members.T
        ]
        enrichment = terms[terms["overlap"] > 0].reset_index(drop=True)
    among = network.graph.subgraph(np.append(clues.genes, best))
    return Findings(
        candidates, genes, recovered, geodesic, alignment, branches, enrichment, among, network.maps
    )


def _support(clues: Clues, candidates: np.ndarray, names: np.ndarray) -> pd.Series:
    """The given genes that each candidate is linked to, those with the fewest links first; or, if
    there is none, the neighbours through which most of the walk reaches it."""
    graph, is_given = clues.network.graph, np.isin(np.arange(len(names)), clues.genes)

    def of(node: int) -> str:
        around = graph.neighbours(node)
        if len(given := around[is_given[around]]):
            order = np.argsort(graph.degrees[given], kind="stable")
            return "; ".join(names[given[order[:_MOST_SUPPORTING]]])
        order = np.argsort(-clues.walk[around] / graph.degrees[around], kind="stable")
        return "; ".join(names[around[order[:_MOST_SUPPORTING]]])

    return pd.Series(list(map(of, candidates)), dtype="str")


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


def names_of(table: pd.DataFrame) -> pd.Series:
    """Each row's symbol, or else its label."""
    labels = table["node"].astype("str")
    return table["symbol"].fillna(labels) if "symbol" in table else labels


def summary(result: Findings) -> str:
    return "\n".join([*_account_for(result.genes), *_evidence(result), *_describe(result)])


def _account_for(genes: pd.DataFrame) -> Iterator[str]:
    yield f"Of {len(genes):,} {plural('gene', len(genes))}:"
    for status, wording in _STATUSES.items():
        rows = genes[genes["status"] == status]
        if len(rows):
            names = rows["gene"]
            if status in ("synonym", "ambiguous"):
                node = rows["node"].fillna(rows["options"])
                meant = rows.get("symbol", node).fillna(node)
                names = names + " (" + meant + ")"
            listed = ", ".join([*names[:_NAMED], "..."] if len(rows) > _NAMED else names)
            count = f"  {len(rows):,} {wording}"
            yield count if status in ("matched", "alias") else f"{count}: {listed}"


def _evidence(result: Findings) -> Iterator[str]:
    for test in result.recovery.itertuples():
        yield (
            f"With some of them hidden at a time, {test.found:.0f} of {test.genes} genes "
            f"({test.recall:.0%}) come back in the top {test.top}."
        )
        if not np.isnan(test.p_value):
            doubt = "" if test.p_value <= SIGNIFICANT else " So the list does not stand out."
            yield (
                f"  Of random lists with like degrees, {test.random_recall:.0%} do; "
                f"p = {test.p_value:.2g}.{doubt}"
            )
    if result.candidates.empty:
        yield (
            "There are no candidates: the genes are connected to no other gene. If the network "
            "was exported for these genes alone, take a whole one, such as STRING's protein.links."
        )
    else:
        count = (result.candidates["adjusted_p_value"] <= SIGNIFICANT).sum()
        yield (
            f"Candidates with more links to the genes than chance explains: {count} of "
            f"{len(result.candidates)} (adjusted p up to {SIGNIFICANT})."
        )


def _describe(result: Findings) -> Iterator[str]:
    if result.geodesic is None:
        yield "Fewer than 3 genes are on the map, so they have no geodesic."
    else:
        yield f"The genes lie {result.geodesic.rms:.2f} from their geodesic (root mean square)."
    for test in [] if result.alignment is None else result.alignment.itertuples():
        answer = f"p = {test.p_value:.3g}; {test.null} sets lie {test.null_rms:.2f} from theirs"
        yield f"  {_QUESTIONS[test.null]} {answer}"
    if result.branches is not None and len(result.branches):
        counts = ", ".join(f"{kind} {a}:{b}" for kind, a, b, _ in result.branches.to_numpy())
        yield f"Classes on branches A:B are {counts}; p = {result.branches['p_value'][0]:.3g}."
    if result.enrichment is not None:
        leading = leading_terms(result.enrichment)
        yield f"Clusters of terms that are enriched among the candidates: {len(leading)}."
        for term in leading.head(6).itertuples():
            yield f"  {term.cluster}: {term.term} ({term.overlap} genes, FDR {term.fdr:.2g})"
