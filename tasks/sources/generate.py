"""Generating a random hyperbolic graph."""

from typing import Any

from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph
from tasks.sources.generators.directed_hyperbolic import RandomDirected
from tasks.sources.generators.hyperbolic import RandomHyperbolic


def generate_graph(
    nodes: int, *, directed: bool = False, seed: int = 0, **options: Any
) -> tuple[Graph, AnyMap]:
    """A random hyperbolic graph, with the labels "0", "1", ..., and its true map.

    - `mean_degree` (10): links a node; outgoing ones, if directed.
    - `exponent` (2.5): of the power law of degrees, above 1.
    - `temperature` (0.5): from 0, most clustered, to below 1.
    - `dim` (2): of the hyperbolic space, up to 16.
    - If directed: `exponent_in`, and how far a node's two points agree, from 0 (the default) to
      1: `angle_agreement` and `popularity_agreement`.
    """
    generator = RandomDirected if directed else RandomHyperbolic
    return generator(nodes=nodes, **options).graph_and_map(seed)
