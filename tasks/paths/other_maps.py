"""Maps that the embedder did not make as they are: the true one, and noisy ones."""

from dataclasses import replace

import numpy as np

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, bare_map, sides, with_sides
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.randomness import stream


def true_map(graph: Graph) -> AnyMap:
    """The coordinates from which the graph was generated."""
    suffixes = ["_out", "_in"] if graph.directed else [""]
    if any(name + end not in graph.attributes for name in ("r", "theta") for end in suffixes):
        raise InputError(
            "The graph has no true coordinates. Use a generated one, such as "
            "{generator: hyperbolic, nodes: 5000}."
        )
    return with_sides(
        bare_map(graph, graph.attributes["r" + end], graph.attributes["theta" + end])
        for end in suffixes
    )


def add_noise(network_map: AnyMap, noise: float, seed: int) -> AnyMap:
    """Add `noise` times 2 pi X to each angle and `noise` times R Y to each radius.

    X and Y are uniform on [0, 1], as in Fig. 6 of Kitsak et al. (2023).
    """
    rng = stream(seed, "noise")

    def shaken(side: HyperbolicMap) -> HyperbolicMap:
        x, y = noise * rng.random((2, len(side.r)))
        rim = side.radius if np.isfinite(side.radius) else np.nanmax(side.r)
        return replace(side, r=side.r + rim * y, theta=(side.theta + 2 * np.pi * x) % (2 * np.pi))

    return with_sides(map(shaken, sides(network_map).values()))
