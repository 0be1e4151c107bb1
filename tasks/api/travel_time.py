"""A network's travel-time map, with the measures of how faithful it is."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tasks.io.read import GraphLike
from tasks.support.randomness import stream
from tasks.travel_time.coordinates_file import with_coordinates
from tasks.travel_time.layout import Layout
from tasks.travel_time.lengths import read_metric
from tasks.travel_time.methods import LayoutOptions, fit_layout
from tasks.travel_time.metric import Asymmetry, PathMetric, asymmetry
from tasks.travel_time.quality import Quality, measure
from tasks.travel_time.tables import figure_tables, node_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class TravelTimeMap:
    metric: PathMetric
    layout: Layout
    quality: Quality
    asymmetry: Asymmetry

    @property
    def left_out(self) -> pd.Index:
        """The nodes outside the largest component, which are not on the map."""
        return self.metric.left_out

    def table(self) -> pd.DataFrame:
        """`node, x1 ... xD, distortion`, and `curvature` if the map is hyperbolic.

        The nodes that were left out come last, with empty cells.
        """
        mapped = node_table(self.metric, self.layout, self.quality)
        if self.left_out.empty:
            return mapped
        return pd.concat([mapped, self.left_out.to_frame(name="node")], ignore_index=True)

    def draw(self) -> "Figure":
        """The ground beside the map, each node's distortion, a Shepard plot, and any 3D views."""
        from tasks.figures.travel_time import map_figure

        tables = figure_tables(self.metric, self.layout, self.quality)
        return map_figure(**tables, lengths=self.metric.lengths)

    def __repr__(self) -> str:
        lines, quality = [self.metric.summary()], self.quality
        if self.metric.graph.directed:
            lines.append(
                f"{self.asymmetry.one_way_links:.1%} of links are one-way. "
                f"The ways there and back differ by about {self.asymmetry.mean:.0%}."
            )
        if self.layout.curvature:
            lines.append(f"The map is hyperbolic, with curvature {self.layout.curvature:.4g}.")
        pairs = "all pairs" if quality.sources == self.metric.size else f"{quality.sources} sources"
        lines.append(
            f"Stress {quality.stress:.4f}, strain {quality.strain:.4f}, "
            f"distortion {quality.distortion:.4f}, over {pairs}."
        )
        return "\n".join(lines)


def travel_time_map(
    graph: GraphLike,
    *,
    dim: int = 2,
    method: str = "stress",
    landmarks: int | None = None,
    coordinates: str | Path | pd.DataFrame | None = None,
    hops: bool = False,
    seed: int = 0,
    **reading: Any,
) -> TravelTimeMap:
    """Place the nodes so that straight lines are as long as shortest paths, as far as can be.

    graph: a `Graph`, or anything that `read_graph` reads, such as a file or an OSMnx graph.
    dim: the number of dimensions.
    method: `stress`, `classical`, `landmark` or `hyperbolic`.
    landmarks: fit to the distances from this many nodes; by default, as suits the size.
    coordinates: a table of node, x, y to draw the ground from, if the nodes have no `x` and `y`.
    hops: count links, whatever their weights.
    reading: options of `read_graph`. `directed=True` obeys one-way streets. `weight` names the
        lengths; without it, a column plainly named as a time, or else as a distance, is taken.

    The largest component is mapped. The result has `table()`, with coordinates in the unit of
    the lengths; `draw()`; `quality` (`stress`, `strain`, `distortion`, `worst_distortion`);
    `asymmetry` (`one_way_links`, `mean`); and `left_out`, the other nodes.
    """
    options = LayoutOptions(method=method, dim=dim, landmarks=landmarks)
    metric = read_metric(graph, hops=hops, **reading)
    if coordinates is not None:
        metric = with_coordinates(metric, coordinates)
    layout = fit_layout(metric, options.method, options.dim, options.landmarks, seed)
    one_way = asymmetry(metric, stream(seed, "asymmetry"))
    return TravelTimeMap(metric, layout, measure(metric, layout, seed), one_way)
