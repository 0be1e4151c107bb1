"""Path relevance in networks that are completed with likely links."""

from typing import Annotated

from pydantic import Field

from tasks.paths.completion.degrees import odds_of
from tasks.paths.completion.ensemble import NETWORKS, fit_ensemble, map_count, score
from tasks.paths.method import Evidence, Method, Ranker
from tasks.protocol.stages import stage
from tasks.support.options import Rate


class Completion(Method):
    networks: Annotated[int, Field(ge=1, le=1024)] = NETWORKS
    """How many completed networks vote, with 64 trials of path relevance each."""
    missing: Rate | None = None
    """The share of missing links to assume, whatever the true one."""
    geometry: bool = True
    """Whether maps guide the new links. If not, degrees alone do."""
    closure: bool = True
    """Whether new links also close triangles and squares, and return directed links."""

    def plan(self, evidence: Evidence) -> Ranker:
        missing = evidence.missing if self.missing is None else self.missing
        fitted = stage(
            fit_ensemble,
            graph=evidence.graph,
            missing=missing,
            seed=evidence.seed,
            given=evidence.map,
            networks=self.networks,
            geometry=self.geometry,
            closure=self.closure,
        )
        links = self.networks * evidence.links * (1 + 0.6 * odds_of(missing))
        embedded = self.geometry * map_count(evidence.links) * evidence.links
        cost = {"seconds": 0.3 + embedded * 1.5e-5 + links * 1e-6, "memory": links * 70}
        return Ranker(fitted.hold().costing(**cost), score, seconds=self.networks * 4e-5)


CHOICE = Completion
