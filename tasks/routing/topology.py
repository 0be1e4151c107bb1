"""The AS-level Internet: links, and who is whose customer where that is known."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph, find_labels
from tasks.io.options import ReadOptions
from tasks.io.read import NOT_USED, Listing, build_graph, fold, list_links, read_graph, rename
from tasks.routing.as_paths import clean_paths
from tasks.routing.records import FORMATS, Tally, log_remarks
from tasks.routing.sources import RouteSource, holds_routes, route_batches
from tasks.support.errors import InputError

# What the next AS is to this one.
PROVIDER, PEER, CUSTOMER, UNKNOWN, UNSEEN = range(5)
_LINKS_ALONE = "The topology's direction or weights are not used; routes need neither."


@dataclass(frozen=True)
class Topology:
    """`relationships` has a row `first, second, peers` per known one; else `first` provides."""

    graph: Graph
    relationships: pd.DataFrame | None = None

    def relations(self) -> np.ndarray:
        """Beside `graph.indices`: what each neighbour is. Contradictions count as unknown."""
        graph, known = self.graph, self.relationships
        found = np.full(len(graph.indices), UNKNOWN, np.int8)
        if known is None:
            return found
        first, second = (find_labels(known[end], graph.labels) for end in ("first", "second"))
        inside = (first >= 0) & (second >= 0)
        first, second, peers = first[inside], second[inside], known["peers"].to_numpy()[inside]
        count = graph.node_count
        keys = np.concatenate([first * count + second, second * count + first])
        kinds = np.concatenate([np.where(peers, PEER, CUSTOMER), np.where(peers, PEER, PROVIDER)])
        stated = pd.Series(kinds).groupby(keys).agg(["min", "max"])
        stated = stated["min"][stated["min"] == stated["max"]]
        links = np.repeat(np.arange(count), graph.degrees) * count + graph.indices
        return stated.reindex(links, fill_value=UNKNOWN).to_numpy(np.int8)


def read_topology(
    source: Any, *, transform: Any = None, **options: Any
) -> tuple[Topology, tuple[str, ...]]:
    """Anything that `read_graph` reads, or a RIB as MRT or a BGP tool's text; and remarks on it."""
    if isinstance(source, Topology):
        return source, ()
    chosen = ReadOptions(**options)
    if isinstance(source, Graph):
        graph = read_graph(source, transform=transform, **options)
        return Topology(graph.undirected()), (_LINKS_ALONE,) if graph.directed else ()
    tally = Tally()
    if isinstance(source, str | Path) and holds_routes(source):
        source = distinct_links(source, tally)
    listing = list_links(source, chosen)
    reading = build_graph(listing, chosen)
    remarks = [each for each in reading.remarks if not each.startswith(NOT_USED)]
    relationships = _relationships(listing, chosen)
    unused = relationships is None and len(remarks) < len(reading.remarks)
    if unused or chosen.directed or chosen.weight:
        remarks.append(_LINKS_ALONE)
    graph = read_graph(reading.graph, transform=transform)
    return Topology(graph.undirected(), relationships), (*tally.losses(), *remarks)


def links_in_routes(routes: RouteSource) -> pd.DataFrame:
    """The AS links in a RIB or other routes, as a topology for those who have no other.

    `routes` are as for `check_routes`. There is a row `source, target` for each distinct pair of
    public ASes that are adjacent in a path with no loop or other fault.
    """
    tally = Tally()
    links = distinct_links(routes, tally)
    log_remarks(tally.losses())
    return links


def distinct_links(routes: RouteSource, tally: Tally) -> pd.DataFrame:
    keys = np.zeros(0, np.uint64)
    for batch in route_batches(routes, tally):
        cleaned = clean_paths(batch["path"].drop_duplicates())
        paths = cleaned.paths.take(np.flatnonzero(cleaned.faults == ""))
        keys = pd.unique(np.concatenate([keys, paths.link_keys(paths.links())]))
    if not len(keys):
        held = "".join(f"; there are {each}" for each in tally.contents())
        raise InputError(
            f"No route has two public ASes, so there are no links{held}. Give a RIB as {FORMATS}."
        )
    keys.sort()
    return pd.DataFrame({"source": keys >> 32, "target": keys & 0xFFFFFFFF}).astype("str")


def _relationships(listing: Listing, options: ReadOptions) -> pd.DataFrame | None:
    rows = listing.cells.rows
    names = [name for name in rows if fold(name) in ("rel", "relationship")]
    if not names or listing.nodes is not None:
        return None
    # In CAIDA's files -1 marks a provider first. SNAP's also use 1, and there -1 is a customer.
    provides = 1 if (listing.cells.numbers(names[0]) == 1).any() else -1
    kept = listing.cells.where(options.where)
    codes = kept.numbers(names[0])
    ends = pd.Index(pd.concat([kept.rows[end] for end in listing.ends]))
    if options.aliases is not None:
        ends = rename(ends, options.aliases.local(), options.alias_columns)[0]
    first, second = pd.Series(ends[: len(codes)]), pd.Series(ends[len(codes) :])
    turned = codes == -provides
    table = {"first": first.mask(turned, second), "second": second.mask(turned, first)}
    known = pd.DataFrame(table).assign(peers=codes == 0)[np.isin(codes, (-1, 0, 1))]
    return known.reset_index(drop=True)
