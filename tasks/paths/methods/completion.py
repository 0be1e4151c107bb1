"""Path relevance in networks that are completed with likely links."""

from typing import Annotated, Any

from pydantic import Field

from tasks.embedding.embedder import Embedder, EmbedderOption
from tasks.paths.completion.ensemble import NETWORKS, Ensemble, fit_ensemble, map_count, score
from tasks.paths.completion.guesses import odds_of
from tasks.paths.method import Cost, Evidence, MapSource, Method
from tasks.support.options import Rate

# How many maps a chosen embedder makes, each with its own seed.
_CHOSEN_MAPS = 4


class Completion(Method):
    networks: Annotated[int, Field(ge=1, le=1024)] = NETWORKS
    """How many completed networks vote, with 64 trials of path relevance each."""
    missing: Rate | None = None
    """The share of missing links to assume, whatever the true one."""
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

    def fit(self, evidence: Evidence) -> Ensemble:
        return fit_ensemble(
            evidence.graph,
            evidence.missing if self.missing is None else self.missing,
            evidence.seed,
            evidence.maps,
            self.networks,
            self.geometry,
            self.closure,
        )

    def score(
        self, evidence: Evidence, fitted: Ensemble, source: int, target: int, seed: int
    ) -> Any:
        return score(fitted, source, target)

    def cost(self, links: float, missing: float) -> Cost:
        missing = missing if self.missing is None else self.missing
        completed = self.networks * links * (1 + 0.6 * odds_of(missing))
        embedded = self.geometry * map_count(links) * links
        return Cost(
            0.3 + embedded * 1.5e-5 + completed * 1e-6, self.networks * 4e-5, completed * 70
        )


CHOICE = Completion
