"""A map as tables: what a campaign stores, and what the figure is drawn from."""

import numpy as np
import pandas as pd

from tasks.support.randomness import stream
from tasks.travel_time.geography import ground_positions
from tasks.travel_time.layout import Layout
from tasks.travel_time.metric import PathMetric
from tasks.travel_time.quality import Quality

_PAIR_SOURCES, _PAIRS_EACH = 60, 100


def node_table(metric: PathMetric, layout: Layout, quality: Quality) -> pd.DataFrame:
    axes = {f"x{axis}": values for axis, values in enumerate(layout.points.T, 1)}
    table = pd.DataFrame(
        {"node": metric.graph.labels, **axes, "distortion": quality.node_distortion}
    )
    return table.assign(curvature=layout.curvature) if layout.curvature else table


def figure_tables(metric: PathMetric, layout: Layout, quality: Quality) -> dict[str, pd.DataFrame]:
    nodes = node_table(metric, layout, quality)
    if (ground := ground_positions(metric.graph)) is not None:
        nodes = nodes.assign(ground_x=ground[:, 0], ground_y=ground[:, 1])
    return {"nodes": nodes, "links": _streets(metric), "pairs": _random_pairs(metric, layout)}


def _streets(metric: PathMetric) -> pd.DataFrame:
    """Each street once, without the centroids' connectors."""
    labels, (sources, targets) = metric.graph.labels, metric.graph.undirected().links()
    street = ~metric.closed[sources] & ~metric.closed[targets]
    return pd.DataFrame({"source": labels[sources[street]], "target": labels[targets[street]]})


def _random_pairs(metric: PathMetric, layout: Layout) -> pd.DataFrame:
    rng = stream(0, "shepard")
    starts = metric.spread_nodes(_PAIR_SOURCES, rng)
    ends = rng.integers(metric.size, size=(len(starts), _PAIRS_EACH))
    return pd.DataFrame(
        {
            "source": metric.graph.labels[np.repeat(starts, _PAIRS_EACH)],
            "target": metric.graph.labels[ends.ravel()],
            "distance": np.take_along_axis(metric.rows(starts), ends, 1).ravel(),
            "map_distance": np.take_along_axis(layout.rows(starts), ends, 1).ravel(),
        }
    )
