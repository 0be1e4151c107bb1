"""The tables of `predict`: which pairs a user asks about, by label, and what is said of each."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.geometry.held_out import Ends
from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph, find_labels
from tasks.io.pairs import Pairs, listed_pairs
from tasks.links.evidence import supporting_nodes
from tasks.links.pairs import shortlist
from tasks.links.predictor import Predictor, fit_predictor, probability_of
from tasks.support.errors import InputError, option

_MOST_SUPPORTING = 3


def link_tables(
    graph: Graph,
    pairs: Pairs | None,
    nodes: list[Hashable] | None,
    older: Graph | None,
    top: int | None,
    *,
    missing: float | None,
    new_nodes: bool,
    maps: bool | None,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, Graph]:
    """The links, the share and the accuracy, and the graph with any new nodes."""
    asked, starts = None, pd.unique(graph.positions(nodes or ()))
    if pairs is not None:
        graph, asked = _with_pairs(graph, pairs, new_nodes)
    predictor = fit_predictor(graph, missing=missing, older=older, maps=maps, seed=seed)
    if top is None:
        assert asked is not None
        links = _link_table(graph, asked, predictor.log_odds(*asked))
    elif nodes:
        everyone = np.arange(graph.node_count)
        each = (
            predictor.likeliest((np.full_like(everyone, node), everyone), top) for node in starts
        )
        ends, odds = map(np.hstack, zip(*each, strict=True))
        links = _link_table(graph, (ends[0], ends[1]), odds)
    else:
        candidates = _candidates(predictor, top, seed) if asked is None else asked
        links = _link_table(graph, *predictor.likeliest(candidates, top))
    if asked is None:
        del links["linked"]
    basis = "older" if older is not None else "estimated" if missing is None else "given"
    if predictor.rehearsed is None:
        accuracy = pd.DataFrame(columns=["method", "auc", "average_precision"])
        basis = "assumed" if missing is None else "given"
    else:
        accuracy = predictor.rehearsed.accuracy()
    return links, _share_table(predictor, graph.link_count).assign(basis=basis), accuracy, graph


def listed_nodes(graph: Graph, links: pd.DataFrame) -> pd.DataFrame:
    """`node, role, degree`: the ends of the listed links, and the nodes that support them."""
    ends, plain = [graph.positions(links[end]) for end in ("source", "target")], graph.undirected()
    support = supporting_nodes(plain, ends[0], ends[1], _MOST_SUPPORTING)
    nodes = np.union1d(ends, support[support >= 0])
    role = np.where(np.isin(nodes, ends), "end", "support")
    return pd.DataFrame({"node": graph.labels[nodes], "role": role, "degree": plain.degrees[nodes]})


def _candidates(predictor: Predictor, top: int, seed: int) -> Ends:
    """In a two-mode network, the sources are all of one kind."""
    open_pairs = predictor.model.open_pairs
    sources, targets = shortlist(open_pairs, top, seed)
    if open_pairs.side is None:
        return sources, targets
    turned = open_pairs.side[sources] == 1
    return np.where(turned, targets, sources), np.where(turned, sources, targets)


def _link_table(graph: Graph, ends: Ends, odds: np.ndarray) -> pd.DataFrame:
    names = [str(label) for label in graph.labels]
    support = [
        "; ".join(names[a] if b < 0 else f"{names[a]} > {names[b]}" for a, b in walks if a >= 0)
        for walks in supporting_nodes(graph.undirected(), *ends, _MOST_SUPPORTING).tolist()
    ]
    return pd.DataFrame(
        {
            "source": graph.labels[ends[0]],
            "target": graph.labels[ends[1]],
            "score": odds[0],
            **dict(zip(("probability", "low", "high"), probability_of(odds), strict=True)),
            "support": pd.Series(support, dtype="str").mask(ends[0] == ends[1], ""),
            "linked": has_links(graph, *ends),
        }
    )


def _share_table(predictor: Predictor, links: int) -> pd.DataFrame:
    lacking = np.append(np.quantile(predictor.lacking, [0.5, 0, 1]), predictor.most_lacking)
    return pd.DataFrame([1 / (1 + links / lacking)], columns=["missing", "low", "high", "most"])


def _with_pairs(graph: Graph, pairs: Pairs, new_nodes: bool) -> tuple[Graph, Ends]:
    """The graph with any new nodes, and the positions of the sources and of the targets."""
    ends = [end for pair in listed_pairs(pairs) for end in pair]
    unknown = [end for end, at in zip(ends, find_labels(ends, graph.labels), strict=True) if at < 0]
    if unknown and not new_nodes:
        try:
            # Read again, for the line of a file.
            listed_pairs(pairs, graph.labels)
            graph.positions(unknown)
        except InputError as error:
            way_out = f"If it is a node without links, add {option('new_nodes', True)}."
            raise InputError(f"{error} {way_out}") from None
    if unknown:
        new = pd.Index(unknown, tupleize_cols=False)
        new = (new.astype("str") if graph.labels.dtype == "str" else new).unique()
        graph = replace(
            graph,
            labels=graph.labels.append(new),
            indptr=np.pad(graph.indptr, (0, len(new)), "edge"),
            attributes={},
        )
    sources, targets = graph.positions(ends).reshape(-1, 2).T
    return graph, (sources, targets)
