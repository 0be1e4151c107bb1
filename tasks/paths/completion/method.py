"""The ranking methods that consult completed networks."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from tasks.embedding.embedder import Embedder, EmbedderOption
from tasks.graph.graph import Graph
from tasks.graph.search import index_links
from tasks.paths.completion.ensemble import NETWORKS, Ensemble, consult, fit_ensemble, map_count
from tasks.paths.completion.guesses import odds_of
from tasks.paths.losses import highest_plausible_rate
from tasks.paths.method import Cost, MapSource, Method, Observation
from tasks.paths.trials import Trials
from tasks.support.jit import kernel
from tasks.support.options import Rate

# How many maps a chosen embedder makes, each with its own seed.
_CHOSEN_MAPS = 4
_WALK_STEPS = 20

_FREE = -1


class Completing(Method):
    """A method whose fit completes the graph with likely links, many times over."""

    networks: Annotated[int, Field(ge=1, le=1024)] = NETWORKS
    """How many networks are completed at the highest rate."""
    missing: Rate | Literal["unknown"] | None = None
    """The share of missing links to assume, whatever the true one, or `unknown`."""
    random_loss: bool = False
    """Whether every link was as likely to go missing. If not, lower rates are weighed too."""
    geometry: bool = True
    """Whether maps guide the new links. If not, degrees alone do."""
    closure: bool = True
    """Whether new links also close triangles and squares, and return directed links."""
    embedder: EmbedderOption | None = None

    def map_sources(self, usual: MapSource | None) -> list[MapSource]:
        source = self.embedder or usual
        if source is None or not self.geometry:
            return []
        return [source] * (_CHOSEN_MAPS if isinstance(source, Embedder) else 1)

    def fit(self, seen: Observation) -> Ensemble:
        missing = seen.missing if self.missing is None else self.missing
        unknown = isinstance(missing, str)
        return fit_ensemble(
            seen.graph,
            highest_plausible_rate(index_links(seen.graph)) if unknown else float(missing),
            seen.seed,
            seen.maps,
            self.networks,
            self.geometry,
            self.closure,
            self.random_loss and not unknown,
        )

    def cost(self, links: float, missing: float) -> Cost:
        missing = self.missing if isinstance(self.missing, float) else missing
        completed = 1.5 * self.networks * links * (1 + 0.6 * odds_of(missing))
        embedded = map_count(links) * links if self.geometry else 0
        fit = 0.3 + embedded * 1.5e-5 + completed * 3e-7
        return Cost(fit, self.networks * 1.5e-4 + links * 3e-8, completed * 12 + links * 300)


class Completion(Completing):
    """Path relevance in networks that are completed with likely links."""

    kind = "completion"

    shortest: bool = False
    """Whether to seek every node on a shortest path too, whatever its relevance."""

    def score(
        self, seen: Observation, fitted: Ensemble, source: int, target: int, seed: int
    ) -> Any:
        return consult(fitted, source, target, self.shortest).probabilities()

    def seeking_shortest(self) -> Method:
        return self.model_copy(update={"shortest": True, "label": str(self)})


class Cuts(Completing):
    """Membership of the smallest cuts between the ends, in networks completed with likely links.

    A node scores `c^2 + w`. Of the completed networks, the share c has it in its smallest cut.
    w, from 0 to 1, is how often walks from the ends visit it: where a link that nobody guessed
    leads round the cuts, the nodes that carry the most traffic must go next.
    """

    kind = "cuts"

    def score(
        self, seen: Observation, fitted: Ensemble, source: int, target: int, seed: int
    ) -> Any:
        shares = np.zeros(seen.graph.node_count)
        for weight, networks in zip(fitted.rates.values(), fitted.networks, strict=True):
            for network in networks:
                shares[smallest_cut(network, source, target)] += weight / len(networks)
        visits = _visits(fitted.observed.forward, source) + _visits(
            fitted.observed.backward, target
        )
        scores = shares**2 + visits / (visits.max() or 1)
        return np.where(scores > 0, scores, np.nan)

    def cost(self, links: float, missing: float) -> Cost:
        return super().cost(links, missing)._replace(pair=(self.networks + 16) * links * 1.5e-8)


def _visits(graph: Graph, start: int) -> np.ndarray:
    """How often a random walk is expected to be at each node."""
    onward, degrees = graph.to_scipy(weighted=False).T, np.maximum(graph.degrees, 1)
    now, visits = np.zeros((2, graph.node_count))
    now[start] = 1
    for _ in range(_WALK_STEPS):
        now = onward @ (now / degrees)
        visits += now
    return visits


def smallest_cut(network: Trials, source: int, target: int) -> np.ndarray:
    """The fewest nodes whose removal separates the ends, next to one end. Their link is ignored.

    By Menger's theorem they are as many as the paths that share no inner node, which are found by
    augmenting from both ends. Each node has an entry, `2 * node`, and an exit, `2 * node + 1`, and
    only one path may pass from one to the other.
    """
    sides = tuple(
        tuple(each.view(np.int32) for each in side[:2])
        for side in (network.forward, network.backward or network.forward)
    )
    return _smallest_cut(sides, (int(source), int(target)))


@kernel
def _smallest_cut(sides: tuple, ends: tuple[int, int]) -> np.ndarray:
    count = len(sides[0][0]) - 1
    # For a node on a path, its neighbour towards each end.
    towards = np.full((2, count), _FREE, np.int32)
    parents, queues = np.full((2, 2 * count), _FREE, np.int32), np.empty((2, 2 * count), np.int32)
    sizes = np.zeros(2, np.int64)
    while True:
        side, meeting = _search(sides, ends, towards, parents, queues, sizes)
        if meeting == _FREE:
            reached = queues[side, 1 : sizes[side]]
            return reached[parents[side][reached ^ 1] == _FREE] // 2
        for side in range(2):
            _reroute(side, meeting, parents[side], towards)
            for state in queues[side, : sizes[side]]:
                parents[side, state] = _FREE


@kernel
def _search(
    sides: tuple,
    ends: tuple[int, int],
    towards: np.ndarray,
    parents: np.ndarray,
    queues: np.ndarray,
    sizes: np.ndarray,
) -> tuple[int, int]:
    """The side that moved last, and where it met the other; `_FREE` if it could go no further."""
    done = np.zeros(2, np.int64)
    for side in range(2):
        start = 2 * ends[side] + 1 - side
        parents[side, start], queues[side, 0], sizes[side] = start, start, 1
    while True:
        side = 0 if sizes[0] - done[0] <= sizes[1] - done[1] else 1
        if done[side] == sizes[side]:
            return side, _FREE
        state = queues[side, done[side]]
        done[side] += 1
        node, (indptr, indices) = state // 2, sides[side]
        leaving, used = state % 2 != side, towards[side, node] != _FREE
        # After the node's own arcs comes the step through it, or back along the path that uses it.
        last = indptr[node + 1]
        for arc in range(indptr[node] if leaving else last, last + 1):
            if arc < last:
                head = indices[arc]
                if head == ends[side] or (node == ends[side] and head == ends[1 - side]):
                    continue
                step = 2 * head + side
            elif leaving and (not used or node == ends[side]):
                continue
            else:
                step = 2 * towards[side, node] + 1 - side if used and not leaving else state ^ 1
            if parents[side, step] == _FREE:
                parents[side, step], queues[side, sizes[side]] = state, step
                sizes[side] += 1
                if parents[1 - side, step] != _FREE:
                    return side, step


@kernel
def _reroute(side: int, state: int, parents: np.ndarray, towards: np.ndarray) -> None:
    """Send a path along one side's half of the way that was found."""
    while parents[state] != state:
        node, before = state // 2, parents[state] // 2
        if state % 2 == side and before == node:
            towards[:, node] = _FREE
        elif state % 2 == side:
            towards[side, node], towards[1 - side, before] = before, node
        state = parents[state]
