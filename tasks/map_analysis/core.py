"""Core and periphery: the inner half of the disk's radius, and the rest."""

import numpy as np
import pandas as pd

from tasks.geometry.sides import AnyMap, ends, placed_anywhere
from tasks.graph.graph import Graph


def in_core(network_map: AnyMap) -> np.ndarray:
    """Whether each node lies within half the radius, where pairs tend to link at any angle.

    A directed map is judged by the mean of a node's two radii.
    """
    tails, heads = ends(network_map)
    return tails.r + heads.r <= tails.radius


def core_summary(network_map: AnyMap, graph: Graph | None = None) -> dict[str, float]:
    """The core's size and, with a graph in the map's order, the link density of each block."""
    core, placed = in_core(network_map), placed_anywhere(network_map)
    inner, outer = int(core.sum()), int((placed & ~core).sum())
    summary = {"placed": inner + outer, "core": inner, "core_share": inner / (inner + outer)}
    if graph is None:
        return summary
    sources, targets = graph.links()
    ends_in_core = (core[sources].astype(int) + core[targets])[placed[sources] & placed[targets]]
    links = np.bincount(ends_in_core, minlength=3) * (1 if graph.directed else 2)
    density = pd.Series(links) / [outer * (outer - 1), 2 * inner * outer, inner * (inner - 1)]
    return summary | {
        "core_density": density[2],
        "between_density": density[1],
        "periphery_density": density[0],
    }
