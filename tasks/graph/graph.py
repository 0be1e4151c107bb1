"""The immutable graph that all the science works on."""

import reprlib
import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

from tasks.support.arrays import freeze_fields, read_only
from tasks.support.errors import InputError, suggestion

if TYPE_CHECKING:
    import igraph
    import networkx

_MOST_LABELS_COMPARED = 200_000
_derived: dict[tuple[int, Callable[..., Any]], Any] = {}


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple graph in compressed sparse rows. Node `i` is called `labels[i]`.

    Its neighbours (successors, if directed) are `indices[indptr[i]:indptr[i + 1]]`, ascending.
    An undirected link is stored in both rows. `weights` runs beside `indices`, and each of
    `attributes` beside `labels`. Build one with `from_links` or `read_graph`.
    """

    labels: pd.Index
    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray | None = None
    directed: bool = False
    attributes: Mapping[str, np.ndarray] = field(default_factory=dict)
    weight_column: str = ""
    """The name under which the source held the weights."""
    weights_are_confidence: bool = False
    """Whether that column is a known export's confidence, such as STRING's `combined_score`."""

    def __post_init__(self) -> None:
        freeze_fields(self)
        frozen = {name: read_only(values) for name, values in self.attributes.items()}
        object.__setattr__(self, "attributes", frozen)

    @staticmethod
    def from_links(
        labels: pd.Index | int,
        sources: ArrayLike,
        targets: ArrayLike,
        *,
        weights: ArrayLike | None = None,
        directed: bool = False,
        merge: np.ufunc = np.minimum,
        attributes: Mapping[str, np.ndarray] | None = None,
    ) -> "Graph":
        """Build from node positions, dropping self-loops and merging repeats with `merge`.

        A number for `labels` names the nodes "0", "1" and so on.
        """
        if not isinstance(labels, pd.Index):
            labels = pd.RangeIndex(labels).astype("str")
        count = len(labels)
        tails, heads = np.asarray(sources), np.asarray(targets)
        values = None if weights is None else np.asarray(weights, np.float64)
        if not (proper := tails != heads).all():
            tails, heads = tails[proper], heads[proper]
            values = None if values is None else values[proper]
        # In place, as fresh memory is the main cost on a large graph.
        halves = np.empty((1 if directed else 2, len(tails)), np.int64)
        for half, (rows, columns) in zip(halves, ((tails, heads), (heads, tails)), strict=False):
            half[:] = rows
            half *= count
            np.add(half, columns, out=half, dtype=np.int64, casting="unsafe")
        keys = halves.ravel()
        values = None if values is None else np.tile(values, len(halves))
        if values is None:
            keys.sort()
        else:
            order = np.argsort(keys, kind="stable")
            keys, values = keys[order], values[order]
        first = np.ones(len(keys), bool)
        first[1:] = keys[1:] != keys[:-1]
        if values is not None:
            values = merge.reduceat(values, np.flatnonzero(first))
        starts = np.searchsorted(keys, np.arange(count + 1) * count).astype(np.int64)
        indptr = starts - np.searchsorted(np.flatnonzero(~first), starts)
        keys %= max(count, 1)
        indices = keys.astype(np.int32)[first]
        return Graph(labels, indptr, indices, values, directed, attributes or {})

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        parts = [f"{self.node_count:,} nodes, {self.link_count:,} {kind} links"]
        if self.weights is not None and self.link_count:
            parts.append(f"weights {self.weights.min():g} to {self.weights.max():g}")
        parts.append(f"labels {_first_few(self.labels[:4].tolist())}")
        if self.attributes:
            parts.append(f"attributes {_first_few(list(self.attributes))}")
        return f"<Graph: {'; '.join(parts)}>"

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            raise AttributeError(
                f"Geodesica's Graph has no attribute {name!r}. "
                "Its to_networkx() and to_igraph() convert it"
            )

    @property
    def node_count(self) -> int:
        return len(self.labels)

    @property
    def link_count(self) -> int:
        return len(self.indices) if self.directed else len(self.indices) // 2

    @property
    def degrees(self) -> np.ndarray:
        """Each node's number of links; outgoing ones, if directed."""
        return np.diff(self.indptr)

    def neighbours(self, node: int) -> np.ndarray:
        """The positions that the node at this position links to."""
        if isinstance(node, str):
            raise InputError(f"Give a node's position: graph.positions([{node!r}])[0].")
        return self.indices[self.indptr[node] : self.indptr[node + 1]]

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        """The two ends of each link, once; the lower end first, if undirected."""
        rows, once = self._rows_and_once()
        return rows[once], self.indices[once]

    def link_weights(self) -> np.ndarray | None:
        """The weights in the order of `links`."""
        return None if self.weights is None else self.weights[self._rows_and_once()[1]]

    def positions(self, labels: Iterable[Hashable]) -> np.ndarray:
        """The position of each label. An unknown one is an error that offers close matches."""
        return positions_of(labels, self.labels)

    def keep_links(self, keep: np.ndarray) -> "Graph":
        """The same nodes with the links that a mask over `links` selects."""
        chosen = np.zeros(self.link_count, bool)
        # As positions, a mask of 0 and 1 would keep only the first two links.
        if len(keep) == len(chosen) > 2 and (given := np.asarray(keep)).dtype.kind in "iu":
            keep = given == 1 if given.max() <= 1 else given
        chosen[keep] = True
        rows, places = self._once(_rows_and_links)
        entries = np.flatnonzero(chosen.take(places))
        return replace(
            self,
            indptr=np.bincount(rows.take(entries) + 1, minlength=len(self.indptr)).cumsum(),
            indices=self.indices.take(entries),
            weights=None if self.weights is None else self.weights.take(entries),
        )

    def with_links(
        self, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike | None = None
    ) -> "Graph":
        """The same nodes with these links instead, merged as in `from_links`."""
        new = Graph.from_links(
            self.labels, sources, targets, weights=weights, directed=self.directed
        )
        return replace(self, indptr=new.indptr, indices=new.indices, weights=new.weights)

    def pair_keys(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """A number for each pair of positions, which `divmod` by `node_count` turns back."""
        if not self.directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        return sources * np.int64(self.node_count) + targets

    def reversed(self) -> "Graph":
        """Every link turned around."""
        return replace(self, **self._once(_reversed_arrays)) if self.directed else self

    def undirected(self) -> "Graph":
        """Direction dropped; opposite links merge to the smaller weight."""
        if not self.directed:
            return self
        return replace(self, directed=False).with_links(*self.links(), self.weights)

    def subgraph(self, nodes: np.ndarray) -> "Graph":
        """The given node positions, in that order, with the links among them."""
        position = np.full(self.node_count, -1)
        position[nodes] = np.arange(len(nodes))
        sources, targets = (position[ends] for ends in self.links())
        inside = (sources >= 0) & (targets >= 0)
        weights = self.link_weights()
        attributes = {name: values[nodes] for name, values in self.attributes.items()}
        return replace(self, labels=self.labels[nodes], attributes=attributes).with_links(
            sources[inside], targets[inside], None if weights is None else weights[inside]
        )

    def components(self, *, strong: bool = False) -> np.ndarray:
        """Each node's component, numbered from 0 by falling size."""
        found = self._unsorted_components(strong)
        return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]

    def largest_component(self, *, strong: bool = False) -> np.ndarray:
        """The positions of the nodes in the largest component."""
        found = self._unsorted_components(strong)
        return np.flatnonzero(found == np.bincount(found, minlength=1).argmax())

    def to_scipy(self, *, weighted: bool = True) -> sparse.csr_array:
        """The adjacency matrix: of the weights if there are any and `weighted`, else of ones."""
        data = self.weights if weighted and self.weights is not None else np.ones(len(self.indices))
        return sparse.csr_array((data, self.indices, self.indptr), shape=(self.node_count,) * 2)

    def to_igraph(self) -> "igraph.Graph":
        """Nodes by position, and edges in the order of `links`, with any weights as `weight`."""
        import igraph

        edges = np.column_stack(self.links())
        network = igraph.Graph(n=self.node_count, edges=edges, directed=self.directed)
        if (weights := self.link_weights()) is not None:
            network.es["weight"] = weights.tolist()
        return network

    def to_networkx(self) -> "networkx.Graph":
        """The graph under its labels, with `weight` and node attributes. It needs NetworkX."""
        import networkx

        network = networkx.DiGraph() if self.directed else networkx.Graph()
        network.add_nodes_from(self.labels)
        for name, values in self.attributes.items():
            networkx.set_node_attributes(network, dict(zip(self.labels, values, strict=True)), name)
        sources, targets = (self.labels[ends] for ends in self.links())
        if (weights := self.link_weights()) is None:
            network.add_edges_from(zip(sources, targets, strict=True))
        else:
            network.add_weighted_edges_from(zip(sources, targets, weights.tolist(), strict=True))
        return network

    def _unsorted_components(self, strong: bool) -> np.ndarray:
        connection = "strong" if strong else "weak"
        links = self.to_scipy(weighted=False)
        return csgraph.connected_components(links, self.directed, connection)[1]

    def _once(self, derive: Callable[["Graph"], Any]) -> Any:
        """Worked out once for these very arrays, which each trial's copy of the graph shares."""
        key = id(self.indices), derive
        if key not in _derived:
            _derived[key] = derive(self)
            weakref.finalize(self.indices, _derived.pop, key, None)
        return _derived[key]

    def _rows_and_once(self) -> tuple[np.ndarray, np.ndarray | slice]:
        rows = np.repeat(np.arange(self.node_count, dtype=np.int32), self.degrees)
        return rows, slice(None) if self.directed else rows < self.indices


def _rows_and_links(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """For each entry of `indices`, its row, and the place of its link in `links`."""
    rows, forward = graph._rows_and_once()
    places = np.empty(len(rows), np.int32 if len(rows) < 2**31 else np.int64)
    places[forward] = np.arange(graph.link_count)
    if not graph.directed:
        places[rows > graph.indices] = np.argsort(graph.indices[forward], kind="stable")
    return rows, places


def _reversed_arrays(graph: Graph) -> dict[str, Any]:
    sources, targets = graph.links()
    turned = graph.with_links(targets, sources, graph.weights)
    return {"indptr": turned.indptr, "indices": turned.indices, "weights": turned.weights}


def centroids(graph: Graph) -> np.ndarray:
    """A road network's zone centroids, marked by true or false in the attribute `centroid`."""
    marks = graph.attributes.get("centroid")
    return marks if marks is not None and marks.dtype == bool else np.zeros(graph.node_count, bool)


def find_labels(wanted: Iterable[Hashable], labels: pd.Index) -> np.ndarray:
    """The position of each wanted label, or -1.

    701 and "701" find each other, and so do the two encodings of an accented letter.
    """
    asked = pd.Index(list(wanted), tupleize_cols=False)
    found = labels.get_indexer(asked.astype("str") if labels.dtype == "str" else asked)
    if (found < 0).any() and (spelt := _spelt(labels)).is_unique:
        found[found < 0] = spelt.get_indexer(_spelt(asked[found < 0]))
    return found


def positions_of(wanted: Iterable[Hashable], labels: pd.Index) -> np.ndarray:
    """The position of each wanted label. An unknown one is an error that offers close matches."""
    wanted = [wanted] if isinstance(wanted, str | int) else list(wanted)
    found = find_labels(wanted, labels)
    if (found < 0).any():
        raise InputError(unknown_node(wanted[int(np.argmin(found))], labels))
    return found


def unknown_node(label: Hashable, labels: pd.Index) -> str:
    return f"There is no node {label!r}. {suggestion(label, labels[:_MOST_LABELS_COMPARED])}"


def _first_few(values: list) -> str:
    shown = ", ".join(map(reprlib.repr, values[:3]))
    return f"{shown}, ..." if len(values) > 3 else shown


def _spelt(labels: pd.Index) -> pd.Index:
    text = labels if labels.dtype == "str" else pd.Index(list(map(str, labels)), dtype="str")
    return text if text.str.isascii().all() else text.str.normalize("NFC")
