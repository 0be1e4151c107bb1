"""From listed links to a graph, by one set of rules for every format."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tasks.errors import InputError
from tasks.graph.graph import Graph
from tasks.graph.reading.aliases import rename
from tasks.graph.reading.cells import Cells
from tasks.graph.reading.filters import filter_rows
from tasks.graph.reading.labels import canonical_order, lookalikes, number_labels
from tasks.graph.reading.limits import check_size
from tasks.graph.reading.listing import TWO_WAY, Listing
from tasks.graph.reading.options import ReadOptions
from tasks.graph.reading.weights import link_weights, unused_weights

_MERGES = {"min": np.minimum, "max": np.maximum, "sum": np.add}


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
    sources, targets, labels, attributes, remarks = _numbered(listing, cells, options)
    check_size(cells.origin, nodes=len(labels), links=len(sources))
    proper = sources != targets
    counts = {
        "rows": len(listing.cells.rows),
        "filtered_out": len(listing.cells.rows) - len(cells.rows),
        "self_loops": int(len(proper) - proper.sum()),
        "not_mutual": 0,
    }
    two_way = np.full(len(proper), listing.directed is False)
    if TWO_WAY in cells.rows:
        two_way = cells.rows[TWO_WAY].to_numpy(bool)
    keep = proper
    if options.mutual:
        keep = proper & _is_answered(sources, targets, two_way, len(labels))
        counts["not_mutual"] = int(proper.sum() - keep.sum())
    weights = link_weights(cells, listing.ends, options.weight, keep) if options.weight else None
    if not keep.all():
        sources, targets, two_way = sources[keep], targets[keep], two_way[keep]
    tails, heads = sources, targets
    if options.directed and two_way.any():
        tails, heads = _both_ways(sources, targets, two_way)
        weights = None if weights is None else np.concatenate([weights, weights[two_way]])
    if weights is not None and options.repeats == "sum":
        # Floating-point sums depend on the order of their terms.
        order = np.argsort(weights)
        tails, heads, weights = tails[order], heads[order], weights[order]

    def merged(merge: np.ufunc) -> Graph:
        return Graph.from_links(
            labels, tails, heads, weights=weights, directed=options.directed, merge=merge,
            attributes=attributes,
        )  # fmt: skip

    graph = merged(_MERGES[options.repeats])
    counts["repeats"] = len(tails) - graph.link_count
    if weights is not None and counts["repeats"] and "repeats" not in options.model_fields_set:
        # The same weight once in each direction is one link written twice, and nothing is lost.
        differ = not np.array_equal(graph.weights, merged(np.maximum).weights)  # type: ignore[arg-type]
        if differ or _distinct_arcs(tails, heads, len(labels)) < len(tails):
            remarks.append(
                f"{counts['repeats']:,} repeated links kept their smallest weight; "
                "for flows and counts use --repeats sum."
            )
    unused = []
    if (
        not options.directed
        and not options.mutual
        and _loses_direction(listing, graph, sources, targets, two_way)
    ):
        unused.append("the direction of links (--directed keeps it)")
    if not options.weight and (names := unused_weights(cells, listing.ends, options.where)):
        unused.append(f"the numbers in {names} (--weight NAME takes one as weights)")
    if unused:
        remarks.append(f"Not used: {', and '.join(unused)}.")
    return Reading(graph, listing.format, cells.notes, counts, (*cells.remarks, *remarks))


def _numbered(
    listing: Listing, cells: Cells, options: ReadOptions
) -> tuple[np.ndarray, np.ndarray, pd.Index, dict[str, np.ndarray], list[str]]:
    """The ends as positions among the final labels, those labels, their attributes, remarks."""
    if listing.nodes is None:
        codes, labels = number_labels(*map(cells.filled, listing.ends))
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
    return sources, targets, labels, attributes, remarks + lookalikes(labels)


def _plain(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    return column.astype("str").fillna("").to_numpy(object)


def _both_ways(
    sources: np.ndarray, targets: np.ndarray, two_way: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([sources, targets[two_way]]), np.concatenate([targets, sources[two_way]])


def _is_answered(
    sources: np.ndarray, targets: np.ndarray, two_way: np.ndarray, count: int
) -> np.ndarray:
    tails, heads = _both_ways(sources, targets, two_way)
    arcs = tails.astype(np.int64) * count + heads
    return pd.Index(targets.astype(np.int64) * count + sources).isin(arcs)


def _distinct_arcs(tails: np.ndarray, heads: np.ndarray, count: int) -> int:
    arcs = tails.astype(np.int64) * count + heads
    arcs.sort()
    return int((arcs[1:] != arcs[:-1]).sum()) + bool(len(arcs))


def _loses_direction(
    listing: Listing, graph: Graph, sources: np.ndarray, targets: np.ndarray, two_way: np.ndarray
) -> bool:
    """If the source does not say, links listed now one way and now both ways show direction."""
    if two_way.all() or (not listing.directed and len(sources) == graph.link_count):
        return False
    arcs = _distinct_arcs(*_both_ways(sources, targets, two_way), graph.node_count)
    return arcs < 2 * graph.link_count and (bool(listing.directed) or arcs > graph.link_count)
