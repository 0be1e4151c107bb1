"""Observed degree alone: the same ranking for every pair."""

from typing import Any

import numpy as np

from tasks.graph.two_way import index_links
from tasks.paths.method import Cost, Evidence, Method


class Degree(Method):
    def fit(self, evidence: Evidence) -> np.ndarray:
        degrees = index_links(evidence.graph).degrees()
        return np.where(degrees > 0, degrees, np.nan)

    def score(self, evidence: Evidence, fitted: Any, source: int, target: int, seed: int) -> Any:
        return fitted

    def cost(self, links: float, missing: float) -> Cost:
        return Cost()


CHOICE = Degree
