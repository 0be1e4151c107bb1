"""Hop count, with ties going to the node of higher degree."""

from typing import Any

from tasks.graph.two_way import index_links
from tasks.paths.method import Evidence, Method


class NetworkDegree(Method):
    def score(self, evidence: Evidence, fitted: None, source: int, target: int, seed: int) -> Any:
        links = index_links(evidence.graph)
        degrees = links.degrees()
        return degrees / (degrees.max() + 1) - links.hops_via(source, target)


CHOICE = NetworkDegree
