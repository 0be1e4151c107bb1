"""From listed links to a graph, by one set of rules for every format."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.io.gene_names import as_symbols
from tasks.io.graphs import links as listed
from tasks.io.graphs.labels import (
    canonical_order,
    lookalikes,
    number_labels,
    rename,
    stand_ins,
    told_apart,
    without_float_marks,
)
from tasks.io.graphs.listing import REMOVES, TWO_WAY, Listing
from tasks.io.options import ReadOptions
from tasks.io.tables.files import check_size
from tasks.io.tables.header import are_interactors
from tasks.support.errors import InputError, option

NOT_USED = "Not used: "
_BY_COLUMN = ("edge list", "adjacency list", "SIF")
_FAILED_FORMULAS = ["#N/A", "#REF!", "#NAME?", "#VALUE!"]


@dataclass(frozen=True)
class Reading:
    """A graph, how its source was understood, and what was merged or dropped on the way."""

    graph: Graph
    format: str
    notes: tuple[str, ...]
    counts: dict[str, int]
    remarks: tuple[str, ...]


def build_graph(listing: Listing, options: ReadOptions) -> Reading:
    cells = listing.cells.where(options.where)
    # BioGRID and PSI-MITAB write `-` for an interactor with no name, which must be no hub.
    if listing.nodes is None and are_interactors(listing.ends):
        named = ~cells.rows[list(listing.ends)].isin(["-"]).any(axis="columns").to_numpy()
        cells = cells.keep(named, "in which an interactor is '-'")
    listing = replace(listing, cells=cells.remarking(*_mixed_interactions(cells.rows)))
    sources, targets, labels, attributes, remarks = _numbered(listing, options)
    check_size(cells.origin, nodes=len(labels), links=len(sources))
    two_way = np.full(len(sources), listing.directed is False)
    if TWO_WAY in cells.rows:
        two_way = cells.rows[TWO_WAY].to_numpy(bool)
    links = pd.DataFrame({"source": sources, "target": targets, "two_way": two_way}, copy=False)
    standing = np.ones(len(sources), bool)
    if REMOVES in cells.rows:
        standing = listed.standing(links, cells.rows[REMOVES].to_numpy(bool))
        remarks.append(f"Left out {(~standing).sum():,} rows of links that the file removes.")
    keep = standing & (sources != targets)
    proper = int(keep.sum())
    if options.mutual:
        keep[keep] = listed.answered(links[keep])
    if not keep.all():
        links = pd.DataFrame({name: links[name].to_numpy()[keep] for name in links}, copy=False)
    column = listed.weight_column(listing, options.weight) if options.weight else ""
    if options.weight:
        links["weight"] = weights = listed.link_weights(listing, column, keep)
        remarks += listed.zero_flows(options.weight, weights)
    merged = listed.as_arcs(links) if options.directed else links
    confidence = listed.is_confidence(listing, column)
    chosen = "repeats" in options.model_fields_set
    repeats = "max" if confidence and not chosen else options.repeats
    graph = listed.merge_links(merged, labels, options.directed, repeats)
    counts = {
        "rows": len(cells.rows) + cells.left_out,
        "filtered_out": cells.left_out + int((~standing).sum()),
        "self_loops": int(standing.sum()) - proper,
        "not_mutual": proper - len(links),
        "repeats": len(merged) - graph.link_count,
    }
    if not (chosen or confidence) and listed.loses_weight(merged, graph):
        remarks.append(
            "Links that are listed more than once kept their smallest weight; "
            f"for flows and counts use {option('repeats', 'sum')}."
        )
    unused, stated = [], bool(listing.directed)
    ordered = stated or not are_interactors(listing.ends)
    if ordered and not options.mutual and listed.loses_direction(links, graph, stated=stated):
        unused.append(f"the direction of links ({option('directed', True)} keeps it)")
    if not options.weight and (names := listed.unused_weights(listing, options.where)):
        unused.append(f"the numbers in {names} ({option('weight', 'NAME')} takes one as weights)")
    if unused:
        remarks.append(f"{NOT_USED}{', and '.join(unused)}.")
    graph = replace(
        graph, attributes=attributes, weight_column=column, weights_are_confidence=confidence
    )
    return Reading(graph, listing.format, cells.notes, counts, (*listing.cells.remarks, *remarks))


def _mixed_interactions(rows: pd.DataFrame) -> Iterator[str]:
    """Remarks on BioGRID's rows that are no part of one organism's physical network."""
    organisms = rows.filter(regex=r"^Organism (ID )?Interactor [AB]$").astype("str")
    if not organisms.empty:
        main = organisms.stack().value_counts().sort_index().idxmax()
        if others := (organisms != main).any(axis="columns").sum():
            way = " ".join(option("where", repr(f"{name}={main}")) for name in organisms)
            yield f"Species other than organism {main} are in {others:,} rows; {way} drops them."
    kind = "Experimental System Type"
    if kind in rows and 0 < (genetic := (rows[kind] == "genetic").sum()) < len(rows):
        way = option("where", repr(f"{kind}=physical"))
        yield f"Genetic interactions are {genetic:,} of the rows; {way} drops them."


def _numbered(
    listing: Listing, options: ReadOptions
) -> tuple[np.ndarray, np.ndarray, pd.Index, dict[str, np.ndarray], list[str]]:
    """The ends as positions among the final labels, those labels, their attributes, remarks."""
    cells, nodes, remarks = listing.cells, listing.nodes, []
    if nodes is None:
        codes, labels = number_labels(*map(cells.filled, listing.ends))
        _refuse_failed_formulas(listing, codes, labels)
        nodes = pd.DataFrame(index=labels)
    else:
        codes = np.concatenate([cells.rows[end].to_numpy(np.int64) for end in listing.ends])
    if not len(nodes):
        raise InputError(f"{cells.origin} has no nodes or links left to read. Export it again.")
    codes, nodes, two_mode = _with_sides(listing, options, codes, nodes)
    labels = nodes.index
    if listing.nodes is None or listing.format in _BY_COLUMN:
        labels = without_float_marks(labels)
    if options.aliases is not None:
        labels, remark = rename(labels, options.aliases.local(), options.alias_columns)
        remarks.append(remark)
    elif options.alias_columns:
        raise InputError(f"Give {option('alias_columns')} together with {option('aliases')}.")
    if options.gene_table is not None:
        labels, remark = as_symbols(labels, options.gene_table.local())
        remarks.append(remark)
    if two_mode:
        labels, renamed = told_apart(labels, sides := nodes["side"].to_numpy())
        remarks += [f"Two-mode: {(sides == 0).sum():,} nodes and {sides.sum():,}.", *renamed]
    position, labels = canonical_order(labels)
    first = np.unique(position, return_index=True)[1] if len(nodes.columns) else None
    attributes = {str(name): _plain(column)[first] for name, column in nodes.items()}
    in_order = np.array_equal(position, np.arange(len(position)))
    sources, targets = np.split(codes if in_order else position[codes], 2)
    return sources, targets, labels, attributes, remarks + lookalikes(labels) + stand_ins(labels)


def _with_sides(
    listing: Listing, options: ReadOptions, codes: np.ndarray, nodes: pd.DataFrame
) -> tuple[np.ndarray, pd.DataFrame, bool]:
    """The ends' positions and the nodes, with `side` if the network is two-mode; and if it is."""
    if listing.two_mode and "side" in nodes:
        return codes, nodes, True
    sources, targets = np.split(codes, 2)
    # Our own attribute, NetworkX's and igraph's.
    for name in (name for name in ("side", "bipartite", "type") if name in nodes):
        if nodes[name].isin([0, 1, False, True]).all() and len(sources):
            side = nodes[name].to_numpy(int)
            if (side[sources] != side[targets]).all():
                return codes, nodes.assign(side=side), True
    if not (listing.two_mode or options.two_mode):
        return codes, nodes, False
    # A node that is at both ends becomes two; one with no link counts to the first side.
    keys = np.concatenate([2 * sources.astype(np.int64), 2 * targets.astype(np.int64) + 1])
    alone = 2 * np.setdiff1d(np.arange(len(nodes)), codes)
    keys, codes = np.unique(np.concatenate([keys, alone]), return_inverse=True)
    if len(keys) > len(nodes) and listing.nodes is not None and listing.format not in _BY_COLUMN:
        raise InputError(
            f"{listing.cells.origin} has nodes at both ends of links, so these do not show its "
            "two sides. Give each node the attribute 'side', 0 or 1."
        )
    return codes[: 2 * len(sources)], nodes.iloc[keys // 2].assign(side=keys % 2), True


def _refuse_failed_formulas(listing: Listing, codes: np.ndarray, labels: pd.Index) -> None:
    """A spreadsheet's failed lookups would all become one node, and so a hub."""
    for failed in np.flatnonzero(labels.isin(_FAILED_FORMULAS))[:1]:
        end, row = divmod(int(np.argmax(codes == failed)), len(listing.cells.rows))
        raise listing.cells.error(
            row,
            f"{labels[failed]!r} is a spreadsheet's error, not a node. Correct it, or leave such "
            f"rows out with {option('where', repr(f'{listing.ends[end]}!={labels[failed]}'))}.",
        )


def _plain(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    return column.astype("str").fillna("").to_numpy(object)
