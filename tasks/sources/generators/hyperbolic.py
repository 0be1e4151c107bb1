"""Random hyperbolic graphs (Krioukov et al. 2010), with their true coordinates."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from tasks.geometry.random_maps import random_sides
from tasks.geometry.sampling import sample_links
from tasks.geometry.sides import AnyMap, coordinates
from tasks.geometry.sphere import random_directions
from tasks.graph.graph import Graph
from tasks.sources.graph_source import Generator
from tasks.support.options import MOST_DIMENSIONS, Rate, key_error
from tasks.support.randomness import stream

MOST_NODES = 50_000_000
MOST_LINKS = 250_000_000

Exponent = Annotated[float, Field(gt=1)]


class RandomHyperbolic(Generator):
    nodes: Annotated[int, Field(ge=2, le=MOST_NODES)]
    mean_degree: PositiveFloat = 10
    """The expected number of links at a node; of outgoing links, if directed."""
    exponent: Exponent = 2.5
    """Of the power law of degrees."""
    temperature: Rate = 0.5
    """0 links exactly the pairs within the disk's radius; towards 1, clustering vanishes."""

    dim: Annotated[int, Field(ge=2, le=MOST_DIMENSIONS)] = 2
    """Of the hyperbolic space; 2 is the disk."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.mean_degree > 0.45 * (self.nodes - 1):
            limit = f"{0.45 * (self.nodes - 1):g} for {self.nodes:,} nodes"
            raise key_error("mean_degree", f"{self.mean_degree:g} is too high: at most {limit}.")
        if self.rough_links() > MOST_LINKS:
            asked = f"{self.mean_degree:g} gives {self.rough_links():,.0f} links"
            raise key_error("mean_degree", f"{asked}; the limit is {MOST_LINKS:,}. Ask for fewer.")
        return self

    def rough_links(self) -> float:
        return self.nodes * self.mean_degree / 2

    def true_map(self, seed: int) -> AnyMap:
        random = stream(seed, "coordinates")
        quantiles, angles = (
            1 - random.random(self.nodes),
            random_directions(self.nodes, self.dim, random),
        )
        return random_sides(
            [quantiles], [angles], [self.exponent], self.mean_degree, self.temperature
        )[0]

    def generate(self, seed: int) -> Graph:
        return self.graph_and_map(seed)[0]

    def graph_and_map(self, seed: int) -> tuple[Graph, AnyMap]:
        truth = self.true_map(seed)
        graph = sample_links(truth, seed).graph(truth)
        return replace(graph, attributes=coordinates(truth)), truth


CHOICE = RandomHyperbolic
