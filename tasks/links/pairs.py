"""Drawing pairs of nodes so that near ones abound, and shortlisting the likely missing links."""

import numpy as np

from tasks.geometry.held_out import Ends, OpenPairs
from tasks.graph.graph import Graph
from tasks.support.randomness import stream

# The shares of draws: any two nodes, and the ends of a walk of two steps and of three.
ANY, TWO_STEPS, THREE_STEPS = 0.6, 0.2, 0.2
# In a directed graph, this many more for each of those draws are links turned around.
TURNED = 0.1
FEWEST_CANDIDATES = 100_000
_SHORTLIST_SHARES = 0.1, 0.4, 0.5
_DRAWS_AT_ONCE, _DRAWS_FOR_EACH = 1_000_000, 30


def shortlist(open_pairs: OpenPairs, top: int, seed: int) -> Ends:
    """Candidates for the `top` likeliest links: the pairs that random walks join most often.

    If all pairs are not many more, they are all candidates.
    """
    graph, nodes, random = open_pairs.graph, open_pairs.graph.node_count, stream(seed, "shortlist")
    count = max(FEWEST_CANDIDATES, graph.link_count, min(50 * top, 1_000_000 + top))
    if nodes**2 // (1 if graph.directed else 2) - graph.link_count <= 2 * count:
        return open_pairs.all()
    plain, batches = graph.undirected(), -(-_DRAWS_FOR_EACH * count // _DRAWS_AT_ONCE)
    drawing = graph, plain, np.arange(nodes), _DRAWS_AT_ONCE, random, _SHORTLIST_SHARES
    drawn = np.concatenate(
        [open_pairs.graph.pair_keys(*draw_pairs(*drawing)) for _ in range(batches)]
    )
    keys, times = np.unique(drawn, return_counts=True)
    kept = open_pairs.holds(*np.divmod(keys, nodes))
    keys, times = keys[kept], times[kept] + random.random(kept.sum())
    if len(keys) > count:
        keys = keys[np.argpartition(-times, count)[:count]]
    return np.divmod(np.sort(keys), nodes)


def draw_pairs(
    graph: Graph,
    plain: Graph,
    nodes: np.ndarray,
    count: int,
    random: np.random.Generator,
    shares: tuple[float, float, float] = (ANY, TWO_STEPS, THREE_STEPS),
) -> Ends:
    """Random pairs, linked or not, among which near ones abound. `plain` has no directions."""
    anywhere, two, three = (round(share * count) for share in shares)

    def step(here: np.ndarray) -> np.ndarray:
        return plain.indices[plain.indptr[here] + random.integers(plain.degrees[here])]

    middle, inner = random.choice(plain.indices, two), random.choice(plain.indices, three)
    parts = [
        random.choice(nodes, (2, anywhere)),
        np.array([step(middle), step(middle)]),
        np.array([step(inner), step(step(inner))]),
    ]
    if graph.directed:
        parts.append(random.choice(np.array(graph.links())[::-1], round(TURNED * count), axis=1))
    sources, targets = np.concatenate(parts, axis=1)
    return sources, targets


def draw_rate(graph: Graph, plain: Graph, columns: dict[str, np.ndarray]) -> np.ndarray:
    """How often `draw_pairs` meets each pair, for each draw, from the pair's evidence."""
    walks = TWO_STEPS * columns["allocation"] + THREE_STEPS * columns["three_by_degrees"]
    rate = ANY / np.count_nonzero(plain.degrees) ** 2 + walks / len(plain.indices)
    return rate + TURNED * columns["returned"] / graph.link_count if graph.directed else 2 * rate
