"""How near an embedding comes to the coordinates that generated its graph."""

import numpy as np
import pandas as pd

from tasks.geometry.alignment import align_maps, angle_correlation
from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.sides import AnyMap, disk_of, sides, true_map
from tasks.graph.graph import Graph

MOST_NODES_LISTED = 5000


def compare_with_truth(graph: Graph, network_map: AnyMap) -> dict[str, pd.DataFrame]:
    """Compare a map with the graph's attributes, after one turn for both sides.

    `scores` has a row for each side, and `nodes` the true and inferred angles of the first nodes.
    """
    network_map = disk_of(network_map, "Comparing angles")
    truth = true_map(graph)
    scores, nodes = [], []
    for suffix, side in sides(align_maps(network_map, truth).map).items():
        name, true = suffix.removeprefix("_") or "undirected", sides(truth)[suffix]
        scores.append(
            {
                "side": name,
                "placed": side.placed.mean(),
                "angle_correlation": angle_correlation(side.theta, true.theta),
                "angle_error": np.nanmedian(angle_between(side.theta, true.theta)),
                "radius_correlation": pd.Series(side.r).corr(pd.Series(true.r)),
                "map_temperature": side.temperature,
            }
        )
        angles = {"side": name, "node": graph.labels, "true": true.theta, "inferred": side.theta}
        nodes.append(pd.DataFrame(angles).dropna().head(MOST_NODES_LISTED))
    return {"scores": pd.DataFrame(scores), "nodes": pd.concat(nodes, ignore_index=True)}
