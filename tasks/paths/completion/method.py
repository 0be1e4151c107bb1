"""The ranking methods that consult completed networks."""

from typing import Annotated, Any, Literal

from pydantic import Field

from tasks.embedding.embedder import Embedder, EmbedderOption
from tasks.graph.search import index_links
from tasks.paths.completion.ensemble import NETWORKS, Ensemble, consult, fit_ensemble, map_count
from tasks.paths.completion.guesses import odds_of
from tasks.paths.losses import highest_plausible_rate
from tasks.paths.method import Cost, MapSource, Method, Observation
from tasks.support.options import Rate

# How many maps a chosen embedder makes, each with its own seed.
_CHOSEN_MAPS = 4


class Completion(Method):
    """Path relevance in networks that are completed with likely links."""

    kind = "completion"

    networks: Annotated[int, Field(ge=1, le=1024)] = NETWORKS
    """How many networks are completed at the highest rate, with 64 trials of relevance each."""
    missing: Rate | Literal["unknown"] | None = None
    """The share of missing links to assume, whatever the true one, or `unknown`."""
    random_loss: bool = False
    """Whether every link was as likely to go missing. If not, lower rates are weighed too."""
    shortest: bool = False
    """Whether to seek every node on a shortest path too, whatever its relevance."""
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

    def score(
        self, seen: Observation, fitted: Ensemble, source: int, target: int, seed: int
    ) -> Any:
        return consult(fitted, source, target, self.shortest).probabilities()

    def seeking_shortest(self) -> Method:
        return self.model_copy(update={"shortest": True, "label": str(self)})

    def cost(self, links: float, missing: float) -> Cost:
        missing = self.missing if isinstance(self.missing, float) else missing
        completed = 1.5 * self.networks * links * (1 + 0.6 * odds_of(missing))
        embedded = self.geometry * map_count(links) * links
        fit = 0.3 + embedded * 1.5e-5 + completed * 3e-7
        return Cost(fit, self.networks * 1e-4 + links * 3e-8, completed * 12 + links * 300)
