"""Searching a graph: along its links and against them, and from sources to every node.

Routes may start or end at a closed node, but not pass it. The kernels share a binary min-heap that
lies in two arrays.
"""

from dataclasses import dataclass, replace

import numpy as np

from tasks.graph.graph import Graph
from tasks.support.arrays import read_only
from tasks.support.jit import kernel
from tasks.support.threads import thread_count, thread_map


def distances_from(graph: Graph, closed: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """One row of distances for each source: in hops if there are no weights, inf if cut off."""
    rows = np.empty((len(sources), graph.node_count))
    _fill(graph, closed, sources, np.arange(len(sources)), rows)
    return rows


def all_distances(graph: Graph, closed: np.ndarray) -> np.ndarray:
    """The whole matrix. About half of the rows need no search: they follow from neighbours'."""
    rows = np.empty((graph.node_count, graph.node_count))
    order = np.argsort(graph.degrees, kind="stable")
    derived = _independent_nodes(graph.indptr, graph.indices, read_only(closed), order)
    searched = np.flatnonzero(~derived)
    _fill(graph, closed, searched, searched, rows)
    _derive(graph.indptr, graph.indices, arc_lengths(graph), derived, rows)
    return rows


def arc_lengths(graph: Graph) -> np.ndarray:
    return read_only(np.ones(len(graph.indices))) if graph.weights is None else graph.weights


def _fill(
    graph: Graph, closed: np.ndarray, sources: np.ndarray, slots: np.ndarray, rows: np.ndarray
) -> None:
    closed, sources = read_only(closed), np.asarray(sources, np.int64)
    # Unsigned positions spare the kernels numba's check for negative indices.
    indptr, indices = graph.indptr.view(np.uint64), graph.indices.view(np.uint32)

    def search(part: np.ndarray) -> None:
        if graph.weights is None:
            _breadth_first(indptr, indices, closed, sources[part], slots[part], rows)
        else:
            _dijkstra(indptr, indices, graph.weights, closed, sources[part], slots[part], rows)

    parts = min(thread_count(), len(sources))
    if parts > 1:
        thread_map(search, np.array_split(np.arange(len(sources)), parts), "Searching")
    else:
        search(np.arange(len(sources)))


@kernel
def _dijkstra(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    closed: np.ndarray,
    sources: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
) -> None:
    keys, items = np.empty(len(indices) + 2), np.empty(len(indices) + 2, np.uint32)
    for index, source in enumerate(sources):
        best = rows[slots[index]]
        best[:] = np.inf
        best[source] = 0.0
        size = push(keys, items, 0, 0.0, source)
        while size:
            reach, node = keys[1], items[1]
            size = pop(keys, items, size)
            if reach > best[node]:
                continue
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                head, further = indices[arc], reach + weights[arc]
                if further < best[head]:
                    best[head] = further
                    if not closed[head]:
                        size = push(keys, items, size, further, head)


@kernel
def _breadth_first(
    indptr: np.ndarray,
    indices: np.ndarray,
    closed: np.ndarray,
    sources: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
) -> None:
    queue = np.empty(len(closed) + 1, np.uint32)
    for index, source in enumerate(sources):
        best = rows[slots[index]]
        best[:] = np.inf
        best[source], queue[0] = 0.0, source
        first, last = np.uint64(0), np.uint64(1)
        while first < last:
            node = queue[first]
            first += np.uint64(1)
            if closed[node] and node != source:
                continue
            further = best[node] + 1.0
            # Without a branch: whether a neighbour is new cannot be predicted.
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                head = indices[arc]
                known = best[head]
                queue[last] = head
                last += np.uint64(further < known)
                best[head] = min(known, further)


@kernel
def _independent_nodes(
    indptr: np.ndarray, indices: np.ndarray, closed: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """Nodes whose successors are all open, and none of them chosen."""
    chosen, needed = np.zeros(len(closed), np.bool_), np.zeros(len(closed), np.bool_)
    for node in order:
        free = not needed[node]
        for arc in range(indptr[node], indptr[node + 1]):
            free = free and not chosen[indices[arc]] and not closed[indices[arc]]
        if free:
            chosen[node] = True
            for arc in range(indptr[node], indptr[node + 1]):
                needed[indices[arc]] = True
    return chosen


@kernel
def _derive(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    derived: np.ndarray,
    rows: np.ndarray,
) -> None:
    for node in range(len(derived)):
        if derived[node]:
            best = rows[node]
            best[:] = np.inf
            for arc in range(indptr[node], indptr[node + 1]):
                onward, step = rows[indices[arc]], weights[arc]
                for target in range(len(best)):
                    best[target] = min(best[target], onward[target] + step)
            best[node] = 0.0


@dataclass(frozen=True, eq=False)
class TwoWay:
    forward: Graph
    backward: Graph

    def degrees(self) -> np.ndarray:
        """Each node's degree; if directed, the geometric mean of its in- and out-degree."""
        return np.sqrt(self.forward.degrees * self.backward.degrees)


def index_links(graph: Graph) -> TwoWay:
    """Cheap after the first call, since a graph remembers its reverse."""
    forward = replace(graph, weights=None, attributes={})
    if not graph.directed:
        return TwoWay(forward, forward)
    return TwoWay(forward, replace(graph.reversed(), weights=None, attributes={}))


@kernel(inline="always")
def push(keys: np.ndarray, items: np.ndarray, size: int, key: float, item: int) -> int:
    """Add an item, and return the new size."""
    slot = np.uint64(size + 1)
    while slot > 1 and keys[slot >> np.uint64(1)] > key:
        parent = slot >> np.uint64(1)
        keys[slot], items[slot] = keys[parent], items[parent]
        slot = parent
    keys[slot], items[slot] = key, item
    return size + 1


@kernel(inline="always")
def pop(keys: np.ndarray, items: np.ndarray, size: int) -> int:
    """Drop the least item, which is in slot 1, and return the new size."""
    key, item = keys[size], items[size]
    slot, child = np.uint64(1), np.uint64(2)
    while child < size:
        # The last item still sits in its old slot, so the right child is always there to read.
        child += np.uint64(keys[child + np.uint64(1)] < keys[child])
        if keys[child] >= key:
            break
        keys[slot], items[slot] = keys[child], items[child]
        slot, child = child, child << np.uint64(1)
    keys[slot], items[slot] = key, item
    return size - 1
