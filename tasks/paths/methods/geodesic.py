"""Distance to the hyperbolic geodesic, by Eq. 1 of Kitsak et al. (2023)."""

from typing import Any, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt, model_validator

from tasks.embedding.embedder import EmbedderOption, Hyperbolic
from tasks.geometry.sides import AnyMap
from tasks.paths.method import Cost, Evidence, MapSource, Method, map_seed
from tasks.paths.nearness import near_geodesic
from tasks.paths.other_maps import add_noise
from tasks.support.input_file import InputFile
from tasks.support.options import key_error


class Geodesic(Method):
    maps: PositiveInt = 1
    """How many independent maps the distance is averaged over."""
    noise: NonNegativeFloat = 0
    """Uniform noise on the coordinates, as a share of the circle and of the disk's radius."""
    embedder: EmbedderOption | None = None
    map: InputFile | None = None
    """A map that another tool made from the observed graph."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.map is not None and (self.embedder is not None or self.maps > 1):
            raise key_error("map", "a file is one ready map: leave out 'embedder' and 'maps'.")
        return self

    def map_sources(self, usual: MapSource | None) -> list[MapSource]:
        return [self.map or self.embedder or usual or Hyperbolic()] * self.maps

    @property
    def fits(self) -> bool:
        return self.noise > 0

    def fit(self, evidence: Evidence) -> list[AnyMap] | None:
        if not self.noise:
            return None
        seeds = (map_seed(evidence.seed, number) for number in range(self.maps))
        return [add_noise(each, self.noise, next(seeds)) for each in evidence.maps]

    def score(self, evidence: Evidence, fitted: Any, source: int, target: int, seed: int) -> Any:
        maps = fitted or evidence.maps
        return sum(self.nearness(each, source, target) for each in maps) / len(maps)

    def nearness(self, network_map: AnyMap, source: int, target: int) -> np.ndarray:
        return near_geodesic(network_map, source, target)

    def cost(self, links: float, missing: float) -> Cost:
        return Cost(pair=self.maps * links * 3e-8)


CHOICE = Geodesic
