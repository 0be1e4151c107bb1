"""The pairs that could be missing links: drawing them, and shortlisting the likely ones."""

from dataclasses import dataclass

import numpy as np

from tasks.embedding.two_mode import two_sides
from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph
from tasks.support.randomness import stream

Ends = tuple[np.ndarray, np.ndarray]
# The shares of draws: any two nodes, and the ends of a walk of two steps and of three.
ANY, TWO_STEPS, THREE_STEPS = 0.6, 0.2, 0.2
# In a directed graph, this many more for each of those draws are links turned around.
TURNED = 0.1
FEWEST_CANDIDATES = 100_000
_SHORTLIST_SHARES = 0.1, 0.4, 0.5
_DRAWS_AT_ONCE, _DRAWS_FOR_EACH = 1_000_000, 30


@dataclass(frozen=True, eq=False)
class OpenPairs:
    """The unlinked pairs of a graph, apart from those within one side of a two-mode one."""

    graph: Graph
    side: np.ndarray | None
    group: np.ndarray
    """Sides can be compared only within a group: a component, unless the graph states them."""

    @staticmethod
    def of(graph: Graph) -> "OpenPairs":
        side = two_sides(graph)
        given = graph.attributes.get("side", ())
        stated = side is None or len(set(zip(side, given, strict=False))) == 2
        return OpenPairs(graph, side, np.zeros(graph.node_count) if stated else graph.components())

    def holds(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        possible = (sources != targets) & ~has_links(self.graph, sources, targets)
        if self.side is None:
            return possible
        across = self.side[sources] != self.side[targets]
        return possible & (across | (self.group[sources] != self.group[targets]))

    def among(self, sources: np.ndarray, targets: np.ndarray) -> Ends:
        kept = self.holds(sources, targets)
        return sources[kept], targets[kept]

    def sample(self, count: int, random: np.random.Generator) -> Ends:
        """`count` different ones, uniformly; or all, if there are no more."""
        nodes, found, draws = self.graph.node_count, np.zeros(0, np.int64), 4 * count + 100
        while len(found) < count and draws < nodes**2:
            found = np.unique(self.keys(*self.among(*random.integers(nodes, size=(2, draws)))))
            draws *= 4
        if len(found) < count:
            found = self.keys(*self._all())
        return np.divmod(random.permutation(found)[:count], nodes)

    def shortlist(self, top: int, seed: int) -> Ends:
        """Candidates for the `top` likeliest links: the pairs that random walks join most often.

        If all pairs are not many more, they are all candidates.
        """
        graph, nodes, random = self.graph, self.graph.node_count, stream(seed, "shortlist")
        count = max(FEWEST_CANDIDATES, graph.link_count, min(50 * top, 1_000_000 + top))
        if nodes**2 // (1 if graph.directed else 2) - graph.link_count <= 2 * count:
            return self._all()
        plain, batches = graph.undirected(), -(-_DRAWS_FOR_EACH * count // _DRAWS_AT_ONCE)
        drawing = graph, plain, np.arange(nodes), _DRAWS_AT_ONCE, random, _SHORTLIST_SHARES
        drawn = np.concatenate([self.keys(*draw_pairs(*drawing)) for _ in range(batches)])
        keys, times = np.unique(drawn, return_counts=True)
        kept = self.holds(*np.divmod(keys, nodes))
        keys, times = keys[kept], times[kept] + random.random(kept.sum())
        if len(keys) > count:
            keys = keys[np.argpartition(-times, count)[:count]]
        return np.divmod(np.sort(keys), nodes)

    def _all(self) -> Ends:
        nodes = self.graph.node_count
        ends = (
            np.divmod(np.arange(nodes**2), nodes)
            if self.graph.directed
            else np.triu_indices(nodes, 1)
        )
        return self.among(ends[0], ends[1])

    def keys(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        if not self.graph.directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        return sources.astype(np.int64) * self.graph.node_count + targets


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
