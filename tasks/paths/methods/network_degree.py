"""Hops or length, with ties going to the node of higher degree."""

from typing import Any

from tasks.graph.two_way import index_links
from tasks.paths.lengths import length_via
from tasks.paths.method import Evidence, Method


class NetworkDegree(Method):
    def score(self, evidence: Evidence, fitted: None, source: int, target: int, seed: int) -> Any:
        degrees = index_links(evidence.graph).degrees()
        via, unit = length_via(evidence.graph, source, target)
        return unit * degrees / (degrees.max() + 1) - via


CHOICE = NetworkDegree
