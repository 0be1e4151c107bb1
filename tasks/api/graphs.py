"""Changing a network that is given in any form."""

from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph
from tasks.io.read import GraphLike, read_graph
from tasks.support.options import Options, Probability


class _Settings(Options):
    missing: Probability
    seed: int


def remove_links(graph: GraphLike, missing: float, *, seed: int = 0) -> Graph:
    """The same nodes, without the share `missing` (0 to 1) of the links, chosen uniformly.

    The number removed is rounded. With one `seed`, a higher share loses the same links and more.
    """
    given = _Settings(missing=missing, seed=seed)
    return thin_links(read_graph(graph), given.missing, given.seed)
