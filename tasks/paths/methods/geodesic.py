"""Distance to the hyperbolic geodesic, by Eq. 1 of Kitsak et al. (2023)."""

from typing import Any, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt, model_validator

from tasks.geometry.sides import AnyMap, map_for_graph
from tasks.paths.mapping import map_stage
from tasks.paths.method import Evidence, Method, Ranker
from tasks.paths.nearness import near_geodesic
from tasks.paths.other_maps import add_noise, read_map, run_own_embedder
from tasks.paths.user_method import Embedder
from tasks.protocol.stages import stage
from tasks.support.input_file import InputFile
from tasks.support.options import key_error
from tasks.support.randomness import derive_seed


class Geodesic(Method):
    maps: PositiveInt = 1
    """How many independent maps the distance is averaged over."""
    noise: NonNegativeFloat = 0
    """Uniform noise on the coordinates, as a share of the circle and of the disk's radius."""
    embedder: Embedder | None = None
    """Your own `function(graph)` that returns `(r, theta)` or a map, as `module:function`."""
    map: InputFile | None = None
    """A map that another tool made from the observed graph."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.map is not None and (self.embedder is not None or self.maps > 1):
            raise key_error("map", "a file is one ready map: leave out 'embedder' and 'maps'.")
        return self

    @property
    def has_ready_map(self) -> bool:
        return self.map is not None

    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(self.map_stages(evidence), score, seconds=self.maps * evidence.links * 3e-8)

    def map_stages(self, evidence: Evidence) -> list[Any]:
        return [self._map(evidence, number) for number in range(self.maps)]

    def _map(self, evidence: Evidence, number: int) -> Any:
        graph, seed = evidence.graph, derive_seed(evidence.seed, "map", number)
        found = map_stage(evidence, number)
        if self.map is not None:
            found = stage(map_for_graph, network_map=stage(read_map, file=self.map), graph=graph)
        elif self.embedder is not None:
            found = stage(run_own_embedder, function=self.embedder, graph=graph, seed=seed).hold()
        if self.noise:
            found = stage(add_noise, network_map=found, noise=self.noise, seed=seed)
        return found


def score(maps: list[AnyMap], source: int, target: int, seed: int) -> np.ndarray:
    return np.mean([near_geodesic(each, source, target) for each in maps], axis=0)


CHOICE = Geodesic
