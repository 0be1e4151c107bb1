"""The mean time of a random walk's round trips between a node and each of the two ends."""

from typing import ClassVar

import numpy as np
from pydantic import PositiveInt

from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.resistance import Circuit, circuit_of
from tasks.protocol.stages import stage


class Commute(Method):
    probes: PositiveInt = 256
    """Random solves for the pseudoinverse's diagonal, whose error is under sqrt(2 / probes)."""

    follows_direction: ClassVar[bool] = False

    def plan(self, evidence: Evidence) -> Ranker:
        solve = evidence.links * 3e-7
        circuit = stage(circuit_of, graph=evidence.graph, probes=self.probes, seed=evidence.seed)
        return Ranker(circuit.costing(seconds=self.probes * solve), score, seconds=solve)


def score(circuit: Circuit, source: int, target: int, seed: int) -> np.ndarray:
    return -circuit.commute_via(source, target)


CHOICE = Commute
