"""The ranking methods that consult completed networks."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from tasks.embedding.embedder import Embedder, EmbedderOption
from tasks.graph.graph import Graph
from tasks.graph.search import index_links
from tasks.paths.completion.cuts import smallest_cut
from tasks.paths.completion.ensemble import NETWORKS, Ensemble, consult, fit_ensemble, map_count
from tasks.paths.completion.guesses import odds_of
from tasks.paths.losses import highest_plausible_rate
from tasks.paths.method import Cost, MapSource, Method, Observation
from tasks.support.options import Rate

# How many maps a chosen embedder makes, each with its own seed.
_CHOSEN_MAPS = 4
_WALK_STEPS = 20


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
        embedded = self.geometry * map_count(links) * links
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
