"""The mean time of a random walk's round trips between a node and each of the two ends."""

from typing import Any, ClassVar

from pydantic import PositiveInt

from tasks.paths.method import Cost, Evidence, Method
from tasks.paths.resistance import Circuit, circuit_of


class Commute(Method):
    probes: PositiveInt = 256
    """Random solves for the pseudoinverse's diagonal, whose error is under sqrt(2 / probes)."""

    follows_direction: ClassVar[bool] = False

    def fit(self, evidence: Evidence) -> Circuit:
        return circuit_of(evidence.graph, probes=self.probes, seed=evidence.seed)

    def score(
        self, evidence: Evidence, fitted: Circuit, source: int, target: int, seed: int
    ) -> Any:
        return -fitted.commute_via(source, target)

    def cost(self, links: float, missing: float) -> Cost:
        return Cost(self.probes * links * 3e-7, links * 3e-7)


CHOICE = Commute
