"""Generated graphs: random hyperbolic ones, the usual null models, lattices and trees."""

import random as global_random
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator
from scipy.special import ndtr

from tasks.geometry.hyperbolic import as_directions, random_directions
from tasks.geometry.maps import DirectedMap
from tasks.geometry.random_maps import random_sides
from tasks.geometry.sampling import sample_links
from tasks.geometry.sides import AnyMap, coordinates
from tasks.graph.graph import Graph
from tasks.sources.options import DegreeOptions, DirectedOptions, HyperbolicOptions
from tasks.sources.source import GraphSource
from tasks.support.errors import InputError, option
from tasks.support.feature import feature
from tasks.support.options import Probability, key_error
from tasks.support.randomness import derive_seed, stream

MOST_NODES = 50_000_000
MOST_LINKS = 250_000_000


class Generator(GraphSource):
    """Subclassed once for each name in `GENERATORS`. What is true of a node is its attribute."""

    def generate(self, seed: int) -> Graph:
        raise NotImplementedError

    def __str__(self) -> str:
        kind = next(name for name, each in GENERATORS.items() if each is type(self))
        chosen = " ".join(f"{key}={value}" for key, value in self if key in self.model_fields_set)
        return self.label or f"{kind} {chosen}".strip()


class _Sized(Generator):
    nodes: Annotated[int, Field(ge=2, le=MOST_NODES)]


# Options stand in a graph's name and seed in the order of these bases, from the last to the first.
class _Random(DegreeOptions, _Sized):
    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.mean_degree > self.highest_degree():
            limit = f"{self.highest_degree():g} for {self.nodes:,} nodes"
            raise key_error("mean_degree", f"{self.mean_degree:g} is too high: at most {limit}.")
        if self.rough_links() > MOST_LINKS:
            asked = f"{self.mean_degree:g} gives {self.rough_links():,.0f} links"
            raise key_error("mean_degree", f"{asked}; the limit is {MOST_LINKS:,}. Ask for fewer.")
        return self

    def highest_degree(self) -> float:
        return self.nodes - 1

    def rough_links(self) -> float:
        return self.nodes * self.mean_degree / 2


class RandomHyperbolic(HyperbolicOptions, _Random):
    """Points of a hyperbolic ball, linked by the law of a `HyperbolicMap`.

    This is the random hyperbolic graph of Kitsak et al. (2023).
    """

    @model_validator(mode="after")
    def _communities_in_a_disk(self) -> Self:
        if self.communities and (self.dim > 2 or self.is_directed()):
            raise key_error("communities", "only an undirected graph with 'dim' 2 has them.")
        return self

    def highest_degree(self) -> float:
        return 0.45 * (self.nodes - 1)

    def true_map(self, seed: int) -> AnyMap:
        random = stream(seed, "coordinates")
        quantiles = 1 - random.random(self.nodes)
        if self.communities:
            return self._map_with_communities(quantiles, self.communities, seed)
        angles = random_directions(self.nodes, self.dim, random)
        return self._map(quantiles, angles, self.mean_degree)

    def _map(self, quantiles: np.ndarray, angles: np.ndarray, degree: float) -> AnyMap:
        return random_sides([quantiles], [angles], [self.exponent], degree, self.temperature)[0]

    def _map_with_communities(self, quantiles: np.ndarray, count: int, seed: int) -> AnyMap:
        """Angles from a mixture of `count` normal laws.

        Their centres are 2 pi / count apart, and each has a sixth of that as its deviation.
        """
        random = stream(seed, "communities")
        places = random.integers(count, size=self.nodes) + random.normal(0, 1 / 6, self.nodes)
        angles, asked = (places * 2 * np.pi / count) % (2 * np.pi), self.mean_degree
        # Crowded points have more links than the even ones for which the disk's radius is solved.
        for attempt in range(2):
            trial = self._map(quantiles, angles, asked)
            links = sample_links(trial, derive_seed(seed, attempt)).graph(trial).link_count
            asked *= (self.rough_links() + 1) / (links + 1)
        return self._map(quantiles, angles, asked)

    def generate(self, seed: int) -> Graph:
        return self.graph_and_map(seed)[0]

    def graph_and_map(self, seed: int) -> tuple[Graph, AnyMap]:
        truth = self.true_map(seed)
        graph, attributes = sample_links(truth, seed).graph(truth), coordinates(truth)
        if self.communities:
            nearest = np.rint(attributes["theta"] * self.communities / (2 * np.pi)).astype(int)
            attributes["community"] = nearest % self.communities
        return replace(graph, attributes=attributes), truth


class RandomDirected(DirectedOptions, RandomHyperbolic):
    """The A-PSO model: a node has one point for its outgoing links, and one for the others."""

    def rough_links(self) -> float:
        return self.nodes * self.mean_degree

    def is_directed(self) -> bool:
        return True

    def true_map(self, seed: int) -> DirectedMap:
        random = stream(seed, "coordinates")
        shared, own, offset = random.standard_normal((3, self.nodes))
        mixed = self.popularity_agreement * shared + np.sqrt(1 - self.popularity_agreement**2) * own
        theta_out, theta_in = (random_directions(self.nodes, self.dim, random) for _ in range(2))
        if self.angle_agreement > 0 and self.dim == 2:
            spread = np.sqrt(-2 * np.log(self.angle_agreement))
            theta_in = (theta_out + spread * offset) % (2 * np.pi)
        elif self.angle_agreement > 0:
            across = theta_in - np.sum(theta_in * theta_out, axis=1, keepdims=True) * theta_out
            sine = np.sqrt(1 - self.angle_agreement**2)
            theta_in = self.angle_agreement * theta_out + sine * as_directions(across)
        sides = random_sides(
            [ndtr(shared), ndtr(mixed)],
            [theta_out, theta_in],
            [self.exponent, self.exponent_in or self.exponent],
            self.mean_degree,
            self.temperature,
        )
        return DirectedMap(*sides)


class ErdosRenyi(_Random):
    """Each pair is linked with the probability `mean_degree / (nodes - 1)`."""

    def generate(self, seed: int) -> Graph:
        chance = self.mean_degree / (self.nodes - 1)
        return _from_igraph(lambda models: models.Erdos_Renyi(self.nodes, chance), seed)


class BarabasiAlbert(_Random):
    """Each new node links to `mean_degree / 2` earlier ones, chosen in proportion to degree."""

    @model_validator(mode="after")
    def _even(self) -> Self:
        if self.mean_degree % 2:
            advice = "Each new node brings half as many links, so give 2, 4, 6 or the like."
            raise key_error("mean_degree", f"{self.mean_degree:g} is not even. {advice}")
        return self

    def generate(self, seed: int) -> Graph:
        links = int(self.mean_degree) // 2
        return _from_igraph(lambda models: models.Barabasi(self.nodes, links), seed)


class Blocks(_Random):
    """A stochastic block model with blocks of equal size. A node's block is its `community`."""

    communities: Annotated[int, Field(ge=2, le=1000)] = 4
    """The number of blocks."""
    mixing: Probability = 0.1
    """The expected share of a node's links that leave its block."""

    def highest_degree(self) -> float:
        size = self.nodes // self.communities
        inside = (size - 1) / (1 - self.mixing) if self.mixing < 1 else np.inf
        outside = (self.nodes - self.nodes / self.communities) / (self.mixing or 1e-300)
        return max(min(inside, outside), 0) if size else 0

    def generate(self, seed: int) -> Graph:
        community = np.arange(self.nodes) * self.communities // self.nodes
        sizes = np.bincount(community)
        between = self.mean_degree * self.mixing / (self.nodes - sizes.mean())
        chances = np.full((self.communities, self.communities), min(between, 1))
        np.fill_diagonal(chances, self.mean_degree * (1 - self.mixing) / np.maximum(sizes - 1, 1))
        graph = _from_igraph(lambda models: models.SBM(chances.tolist(), sizes.tolist()), seed)
        return replace(graph, attributes={"community": community})


def _from_igraph(make: Callable[[Any], Any], seed: int) -> Graph:
    import igraph

    igraph.set_random_number_generator(global_random.Random(seed))
    try:
        made = make(igraph.Graph)
    finally:
        igraph.set_random_number_generator(global_random)
    ends = np.array(made.get_edgelist(), np.int64).reshape(-1, 2)
    return Graph.from_links(made.vcount(), *ends.T)


class Lattice(Generator):
    """A square lattice. Each node's column and row are its attributes `x` and `y`."""

    side: Annotated[int, Field(ge=2, le=3000)] = 30
    """The number of nodes along a side."""

    def generate(self, seed: int) -> Graph:
        grid = np.arange(self.side**2).reshape(self.side, self.side)
        y, x = np.divmod(grid.ravel().astype(float), self.side)
        sources = np.append(grid[:, :-1], grid[:-1])
        targets = np.append(grid[:, 1:], grid[1:])
        return Graph.from_links(grid.size, sources, targets, attributes={"x": x, "y": y})

    def rough_links(self) -> float:
        return 2 * self.side**2


class Tree(Generator):
    """A tree that is balanced, or grown at random."""

    nodes: Annotated[int, Field(ge=2, le=10_000_000)] = 1000
    children: PositiveInt | None = None
    """Fill the tree level by level with this many; else a node joins a random earlier one."""

    def generate(self, seed: int) -> Graph:
        later = np.arange(1, self.nodes)
        if self.children is None:
            return Graph.from_links(self.nodes, later, stream(seed, "tree").integers(later))
        return Graph.from_links(self.nodes, later, (later - 1) // self.children)

    def rough_links(self) -> float:
        return self.nodes


GENERATORS: dict[str, type[Generator]] = {
    "barabasi-albert": BarabasiAlbert,
    "blocks": Blocks,
    "directed-hyperbolic": RandomDirected,
    "erdos-renyi": ErdosRenyi,
    "hyperbolic": RandomHyperbolic,
    "lattice": Lattice,
    "tree": Tree,
}


@feature
def generate_graph(
    nodes: int, *, directed: bool = False, seed: int = 0, options: DirectedOptions
) -> tuple[Graph, AnyMap]:
    """A random hyperbolic graph, with the labels "0", "1", ..., and its true map.

    The last three options need `directed`, which gives each node two points.
    """
    given = options.model_dump(exclude_unset=True)
    if not directed and (sided := given.keys() - HyperbolicOptions.model_fields.keys()):
        raise InputError(f"{option(min(sided))} needs {option('directed', True)}. Add it.")
    generator = RandomDirected if directed else RandomHyperbolic
    return generator(nodes=nodes, **given).graph_and_map(seed)
