"""A graph's links, parted into those that a method may see and those that test it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tasks.geometry.sampling import has_links
from tasks.graph.damage import hide_coordinates
from tasks.graph.graph import Graph
from tasks.io.pairs import Pairs, listed_pairs
from tasks.links.pairs import Ends, OpenPairs
from tasks.support.errors import InputError
from tasks.support.randomness import stream


@dataclass(frozen=True, eq=False)
class Split:
    seen: Graph
    hidden: Graph
    unlinked: Ends

    @property
    def missing(self) -> float:
        return self.hidden.link_count / max(self.hidden.link_count + self.seen.link_count, 1)


def split_between(full: Graph, seen: Graph, ratio: float, seed: int) -> Split:
    """The links that `seen` lacks, and `ratio` times as many random pairs that neither has."""
    hidden = full.keep_links(~has_links(seen, *full.links()))
    either = _linking(full, np.concatenate([full.links(), seen.links()], axis=1))
    count = int(np.ceil(ratio * hidden.link_count))
    return Split(seen, hidden, OpenPairs.of(either).sample(count, stream(seed, "unlinked")))


def given_split(
    graph: Graph, hidden: Ends, unlinked: Ends | None, ratio: float, seed: int
) -> Split:
    """The graph may hold the hidden links or lack them."""
    full = _linking(graph, np.concatenate([graph.links(), hidden], axis=1))
    seen = hide_coordinates(graph.keep_links(~has_links(_linking(graph, hidden), *graph.links())))
    if unlinked is None:
        return split_between(full, seen, ratio, seed)
    if (linked := has_links(full, *unlinked)).any():
        ends = " and ".join(repr(graph.labels[end[linked.argmax()]]) for end in unlinked)
        raise InputError(f"{ends} are given as unlinked, but they are linked. Check the split.")
    return Split(seen, _linking(graph, hidden), unlinked)


def positions_of_pairs(pairs: Pairs, graph: Graph) -> Ends:
    ends = [end for pair in listed_pairs(pairs, graph.labels) for end in pair]
    sources, targets = graph.positions(ends).reshape(-1, 2).T
    return sources, targets


def read_matlab_split(path: Path, graph: Graph) -> tuple[Ends, Ends]:
    """`test_pos` and `test_neg`, whose rows are pairs of the graph's labels."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        stored = loadmat(path, variable_names=["test_pos", "test_neg"])
        hidden, unlinked = (
            stored[name].astype(np.int64).tolist() for name in ("test_pos", "test_neg")
        )
    except (KeyError, ValueError, TypeError, OSError, NotImplementedError, MatReadError):
        raise InputError(
            f"{path} is no MATLAB file with the arrays test_pos and test_neg. For tables of "
            "pairs, write the split as {hidden: FILE, unlinked: FILE}."
        ) from None
    return positions_of_pairs(hidden, graph), positions_of_pairs(unlinked, graph)


def _linking(graph: Graph, ends: Ends | np.ndarray) -> Graph:
    return Graph.from_links(
        graph.labels, ends[0], ends[1], directed=graph.directed, attributes=graph.attributes
    )
