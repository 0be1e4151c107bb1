"""The hops, or length, of the shortest observed walk from source to target through a node."""

from typing import Any

from tasks.paths.lengths import length_via
from tasks.paths.method import Evidence, Method


class Network(Method):
    def score(self, evidence: Evidence, fitted: None, source: int, target: int, seed: int) -> Any:
        return -length_via(evidence.graph, source, target)[0]


CHOICE = Network
