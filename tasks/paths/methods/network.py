"""Hop count: the length of the shortest observed walk from source to target through a node."""

from typing import Any

from tasks.graph.two_way import index_links
from tasks.paths.method import Evidence, Method


class Network(Method):
    def score(self, evidence: Evidence, fitted: None, source: int, target: int, seed: int) -> Any:
        return -index_links(evidence.graph).hops_via(source, target)


CHOICE = Network
