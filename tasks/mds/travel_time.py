"""A network's travel-time map, with the measures of how faithful it is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tasks.mds.geography import ground_positions
from tasks.mds.layout import Layout
from tasks.mds.lengths import with_lengths
from tasks.mds.methods import fit_layout
from tasks.mds.metric import Asymmetry, PathMetric, asymmetry, path_metric
from tasks.mds.quality import Quality, measure
from tasks.randomness import stream


@dataclass(frozen=True, eq=False)
class TravelTimeMap:
    metric: PathMetric
    layout: Layout
    quality: Quality
    asymmetry: Asymmetry
    left_out: pd.Index
    """The nodes outside the largest component, which are not on the map."""

    def table(self) -> pd.DataFrame:
        """`node, x1 ... xD, distortion`, and `curvature` if the map is hyperbolic.

        The nodes that were left out come last, with empty cells.
        """
        if self.left_out.empty:
            return self._mapped()
        return pd.concat([self._mapped(), self.left_out.to_frame(name="node")], ignore_index=True)

    def _mapped(self) -> pd.DataFrame:
        axes = {f"x{axis}": values for axis, values in enumerate(self.layout.points.T, 1)}
        table = pd.DataFrame(
            {"node": self.metric.graph.labels, **axes, "distortion": self.quality.node_distortion}
        )
        return table.assign(curvature=self.layout.curvature) if self.layout.curvature else table

    def table_with_ground(self) -> pd.DataFrame:
        """The mapped nodes, with `ground_x` and `ground_y` if the network has coordinates."""
        ground = ground_positions(self.metric.graph)
        if ground is None:
            return self._mapped()
        return self._mapped().assign(ground_x=ground[:, 0], ground_y=ground[:, 1])

    def links(self) -> pd.DataFrame:
        """`source, target`: each street once, without the centroids' connectors."""
        graph, closed = self.metric.graph.undirected(), self.metric.closed
        sources, targets = graph.links()
        street = ~closed[sources] & ~closed[targets]
        return pd.DataFrame(
            {"source": graph.labels[sources[street]], "target": graph.labels[targets[street]]}
        )

    def sample_pairs(self, seed: int = 0, sources: int = 60, each: int = 100) -> pd.DataFrame:
        """`source, target, distance, map_distance` for random pairs: a Shepard plot's data."""
        rng = stream(seed, "shepard")
        starts = self.metric.spread_nodes(sources, rng)
        ends = rng.integers(self.metric.size, size=(len(starts), each))
        labels = self.metric.graph.labels
        return pd.DataFrame(
            {
                "source": labels[np.repeat(starts, each)],
                "target": labels[ends.ravel()],
                "distance": np.take_along_axis(self.metric.rows(starts), ends, 1).ravel(),
                "map_distance": np.take_along_axis(self.layout.rows(starts), ends, 1).ravel(),
            }
        )


def travel_time_map(
    graph: Any,
    *,
    dim: int = 2,
    method: str = "stress",
    landmarks: int | None = None,
    seed: int = 0,
) -> TravelTimeMap:
    """Place the nodes so that straight lines are as long as shortest paths, as far as can be.

    `method` is `stress`, `classical`, `landmark` or `hyperbolic`. Distances are sums of the
    graph's weights, or hops if it has none; in a directed graph, the mean of there and back.
    Only the largest component is mapped, and no route passes through a zone centroid.
    A file or a NetworkX graph may stand for a `Graph`, and is read with its own lengths.
    """
    graph = with_lengths(graph)
    metric = path_metric(graph)
    layout = fit_layout(metric, method, dim, landmarks, seed)
    return describe_layout(metric, layout, graph.labels.delete(metric.nodes), seed)


def describe_layout(
    metric: PathMetric, layout: Layout, left_out: pd.Index, seed: int
) -> TravelTimeMap:
    one_way = asymmetry(metric, stream(seed, "asymmetry"))
    return TravelTimeMap(metric, layout, measure(metric, layout, seed), one_way, left_out)
