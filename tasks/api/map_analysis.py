"""Every analysis of one map, in one call."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from tasks.geometry.map_files import MapLike, load_map, map_with_graph
from tasks.geometry.sides import disk_of
from tasks.io.read import GraphLike
from tasks.map_analysis.node_files import read_node_data
from tasks.map_analysis.tables import Questions, analysis_tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class MapAnalysis:
    core: pd.DataFrame
    nodes: pd.DataFrame
    sectors: pd.DataFrame
    cuts: pd.DataFrame
    correlations: pd.DataFrame
    pairs: pd.DataFrame

    def __repr__(self) -> str:
        filled = ", ".join(name for name, table in vars(self).items() if len(table))
        core, placed = self.core["core"][0], self.core["placed"][0]
        return f"<MapAnalysis: {core:,} of {placed:,} nodes in the core; tables {filled}>"

    def draw(self) -> "Figure":
        """Each side's disk with its best sectors and its core, coloured by group."""
        from tasks.figures.analysis import sectors_figure

        return sectors_figure(self.nodes, self.sectors)


def analyse_map(
    network_map: MapLike,
    node_data: Any = None,
    *,
    graph: GraphLike = None,
    attributes: Any = (),
    position: Any = (),
    groups: str | None = None,
    sectors: int = 10,
    seed: int = 0,
) -> MapAnalysis:
    """Find a map's core and its best `sectors`, and set it against what is known of its nodes.

    `node_data` is a DataFrame with the labels in its column `node` or its index, a file,
    or a dict such as `{"path": "gdp.csv", "where": "year=2006"}` with a campaign's keys. Its
    columns, and the attributes of `graph`, can be named as `attributes` (numbers to correlate
    with the radii), `position` (latitude and longitude, or Euclidean) and `groups`.

    The result has `draw()`, and these tables. Angles are in radians.

    - `core`: one row with the core's size and, given the graph, link densities.
    - `nodes`: each node's coordinates, `core`, `sector`, `group` and attributes.
    - `sectors`: for each angle and kind of distance, the best cut's `start`, `sector_index` and
      `mutual_information` with the groups. `cuts` has the index of every cut.
    - `correlations`: `pearson` and `spearman` of radii with attributes, and of distances on the
      map with those between positions. `pairs` is a sample of those distances.
    """
    asked = Questions(attributes=attributes, position=position, groups=groups, sectors=sectors)
    if graph is None:
        network_map = load_map(network_map)
    else:
        network_map, graph = map_with_graph(network_map, graph)
    network_map = disk_of(network_map, "Analysing a map")
    known = None if node_data is None else read_node_data(node_data)
    return MapAnalysis(**analysis_tables(network_map, known, graph, asked, seed))
