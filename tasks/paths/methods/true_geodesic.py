"""A control for generated graphs: distance to the geodesic in the true coordinates."""

from typing import Any

from tasks.paths.method import Evidence, MapSource, Method
from tasks.paths.nearness import near_geodesic


class TrueGeodesic(Method):
    def map_sources(self, usual: MapSource | None) -> list[MapSource]:
        return ["true"]

    def score(self, evidence: Evidence, fitted: None, source: int, target: int, seed: int) -> Any:
        return near_geodesic(evidence.maps[0], source, target)


CHOICE = TrueGeodesic
