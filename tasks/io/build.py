"""From listed links to a graph, by one set of rules for every format."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.io.aliases import rename
from tasks.io.cells import Cells
from tasks.io.column_names import are_interactors
from tasks.io.filters import filter_rows, without_unnamed_ends
from tasks.io.labels import canonical_order, lookalikes, number_labels, stand_ins
from tasks.io.limits import check_size
from tasks.io.links import Links
from tasks.io.listing import TWO_WAY, Listing
from tasks.io.options import ReadOptions
from tasks.io.weights import link_weights, unused_weights, zero_flows
from tasks.support.errors import InputError

NOT_USED = "Not used: "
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
    cells = filter_rows(listing.cells, options.where)
    if listing.nodes is None:
        cells = without_unnamed_ends(cells, listing.ends)
    sources, targets, labels, attributes, remarks = _numbered(listing, cells, options)
    check_size(cells.origin, nodes=len(labels), links=len(sources))
    two_way = np.full(len(sources), listing.directed is False)
    if TWO_WAY in cells.rows:
        two_way = cells.rows[TWO_WAY].to_numpy(bool)
    links = Links(len(labels), sources, targets, two_way)
    proper = sources != targets
    keep = proper & links.answered() if options.mutual else proper
    links = links.keep(keep)
    if options.weight:
        weights = link_weights(replace(listing, cells=cells), options.weight, keep)
        links = replace(links, weights=weights)
        remarks += zero_flows(options.weight, weights)
    merged = links.arcs() if options.directed else links
    graph = merged.to_graph(labels, options.directed, options.repeats)
    counts = {
        "rows": len(listing.cells.rows),
        "filtered_out": len(listing.cells.rows) - len(cells.rows),
        "self_loops": int(len(proper) - proper.sum()),
        "not_mutual": int(proper.sum() - keep.sum()),
        "repeats": len(merged.sources) - graph.link_count,
    }
    if "repeats" not in options.model_fields_set and merged.loses_weight_in(graph):
        remarks.append(
            "Links that are listed more than once kept their smallest weight; "
            "for flows and counts use --repeats sum."
        )
    unused = []
    stated = bool(listing.directed)
    ordered = stated or not are_interactors(listing.ends)
    if ordered and not options.mutual and links.loses_direction_in(graph, stated=stated):
        unused.append("the direction of links (--directed keeps it)")
    if not options.weight and (names := unused_weights(cells, listing.ends, options.where)):
        unused.append(f"the numbers in {names} (--weight NAME takes one as weights)")
    if unused:
        remarks.append(f"{NOT_USED}{', and '.join(unused)}.")
    graph = replace(graph, attributes=attributes)
    return Reading(graph, listing.format, cells.notes, counts, (*cells.remarks, *remarks))


def _numbered(
    listing: Listing, cells: Cells, options: ReadOptions
) -> tuple[np.ndarray, np.ndarray, pd.Index, dict[str, np.ndarray], list[str]]:
    """The ends as positions among the final labels, those labels, their attributes, remarks."""
    if listing.nodes is None:
        codes, labels = number_labels(*map(cells.filled, listing.ends))
        _refuse_failed_formulas(cells, listing.ends, codes, labels)
    else:
        codes = np.concatenate([cells.rows[end].to_numpy(np.int64) for end in listing.ends])
        labels = listing.nodes.index
    if not len(labels):
        raise InputError(f"{cells.origin} has no nodes or links below its header. Export it again.")
    remarks = []
    if options.aliases is not None:
        labels, remark = rename(labels, options.aliases.local(), options.alias_columns)
        remarks.append(remark)
    elif options.alias_columns:
        raise InputError("--alias-columns names the columns of a table: give it with --aliases.")
    position, labels = canonical_order(labels)
    attributes = {}
    if listing.nodes is not None:
        first = np.unique(position, return_index=True)[1]
        attributes = {str(name): _plain(column)[first] for name, column in listing.nodes.items()}
    sources, targets = np.split(position[codes], 2)
    return sources, targets, labels, attributes, remarks + lookalikes(labels) + stand_ins(labels)


def _refuse_failed_formulas(
    cells: Cells, ends: tuple[str, str], codes: np.ndarray, labels: pd.Index
) -> None:
    """A spreadsheet's failed lookups would all become one node, and so a hub."""
    for failed in np.flatnonzero(labels.isin(_FAILED_FORMULAS))[:1]:
        end, row = divmod(int(np.argmax(codes == failed)), len(cells.rows))
        raise cells.error(
            row,
            f"{labels[failed]!r} is a spreadsheet's error, not a node. Correct it, or leave such "
            f"rows out with --where '{ends[end]}!={labels[failed]}'.",
        )


def _plain(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    return column.astype("str").fillna("").to_numpy(object)
