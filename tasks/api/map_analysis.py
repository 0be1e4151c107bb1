"""What maps say: of their nodes, of a network's change over time, and beside the true angles."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field

from tasks.support.errors import InputError
from tasks.support.feature import (
    PLOT,
    Drawing,
    FeatureOptions,
    File,
    Reads,
    Result,
    Table,
    Tables,
    feature,
    first_of_each,
)

if TYPE_CHECKING:
    from pandas import DataFrame

    from tasks.geometry.map_files import MapLike
    from tasks.geometry.sides import AnyMap
    from tasks.io.read import GraphLike


class AnalysisOptions(FeatureOptions):
    attributes: tuple[str, ...] = ()
    """Columns of numbers to correlate with the radii."""
    position: tuple[str, ...] = ()
    """Columns that place a node: latitude and longitude, or Euclidean coordinates."""
    groups: str | None = None
    """The column of known groups, to compare with the sectors."""
    sectors: Annotated[int, Field(ge=2, le=360)] = 10
    """Into how many equal sectors to cut the disk."""

    def cost(self, links: float) -> dict[str, Any]:
        return {"seconds": 0.5}


@dataclass(frozen=True, eq=False)
class MapAnalysis(Result):
    core: "DataFrame"
    nodes: "DataFrame"
    sectors: "DataFrame"
    cuts: "DataFrame"
    correlations: "DataFrame"
    pairs: "DataFrame"

    TABLES = (
        Table("core", "Core and periphery"),
        Table("nodes"),
        Table(
            "sectors",
            "The best sectors",
            by=("angle", "distance"),
            shown=(
                "sector_count",
                "sector_index",
                "mutual_information",
                "shuffled_information",
                "largest_p_value",
            ),
        ),
        Table("cuts"),
        Table(
            "correlations",
            "Radii against attributes, and map distances against positions",
            by=("attribute", "coordinate"),
            kept=lambda case: case.attributes or case.position,
        ),
        Table("pairs", kept=lambda case: case.position),
    )
    FILES: ClassVar = {
        "out": File("nodes", "Write each node's core and sector here."),
        "plot": PLOT,
    }

    def __repr__(self) -> str:
        filled = ", ".join(name for name, table in vars(self).items() if len(table))
        core, placed = self.core["core"][0], self.core["placed"][0]
        return f"<MapAnalysis: {core:,} of {placed:,} nodes in the core; tables {filled}>"

    def printed(self) -> list["str | DataFrame"]:
        return [table for table in (self.core, self.sectors, self.correlations) if len(table)]

    @classmethod
    def figures(cls, tables: Tables, title: str) -> Iterator[Drawing]:
        from tasks.figures.analysis import cuts_figure, relations_figure, sectors_figure

        caption = "The map with its best sectors by angular distance. Core nodes are ringed."
        yield Drawing("map", caption, sectors_figure(tables["nodes"], tables["sectors"]))
        caption = "The sector index as the cut turns; 0 means no closer inside than outside."
        yield Drawing("cuts", caption, cuts_figure(tables["cuts"]))
        if len(tables.get("correlations", ())):
            caption = "Each correlation's data, with medians in ten groups of equal size."
            figure = relations_figure(tables["correlations"], tables["nodes"], tables.get("pairs"))
            yield Drawing("relations", caption, figure)


@feature
def analyse_map(
    network_map: Annotated["MapLike", Reads("A saved map, or another tool's.", metavar="MAP")],
    node_data: Annotated[Any, Reads("A table with a row for each node, or JSON groups.")] = None,
    *,
    graph: "GraphLike" = None,
    options: AnalysisOptions,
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
    from tasks.geometry.map_files import load_map, map_with_graph
    from tasks.geometry.sides import disk_of
    from tasks.map_analysis.node_data import read_node_data
    from tasks.map_analysis.tables import analysis_tables

    if graph is None:
        network_map = load_map(network_map)
    else:
        network_map, graph = map_with_graph(network_map, graph)
    network_map = disk_of(network_map, "Analysing a map")
    known = None if node_data is None else read_node_data(node_data)
    return MapAnalysis(**analysis_tables(network_map, known, graph, **dict(options)))


@dataclass(frozen=True, eq=False)
class MapSeries(Result):
    maps: Mapping[Hashable, "AnyMap"]
    trajectories: "DataFrame"
    steps: "DataFrame"

    TABLES = (Table("steps", "Change from one time to the next"), Table("trajectories"))

    def __repr__(self) -> str:
        first, *_, last = self.maps
        nodes = self.trajectories.node.nunique()
        return f"<MapSeries: {len(self.maps)} maps from {first} to {last}, {nodes:,} nodes>"

    @classmethod
    def figures(cls, tables: Tables, title: str) -> Iterator[Drawing]:
        from tasks.figures.analysis import trajectories_figure

        caption = "Aligned places over time, the last one large; and ranks by popularity."
        yield Drawing("trajectories", caption, trajectories_figure(tables["trajectories"]))


def align_series(
    maps: Mapping[Hashable, "MapLike"], *, follow: Sequence[Hashable] = ()
) -> MapSeries:
    """Align `{time: map, ...}`, in that order, each onto the one before. Nodes may come and go.

    The result has `draw()`, which shows the nodes of `follow` or else the most popular, and:

    - `maps`: the aligned maps, by time.
    - `trajectories`: by `time` and `node`, the coordinates, `core`, and `rank` by popularity.
    - `steps`: by `time`, the angles' `correlation` with the map before, and the median
      `angle_shift` in radians.
    """
    from tasks.geometry.map_files import load_map
    from tasks.geometry.sides import disk_of
    from tasks.map_analysis.trajectories import align_in_turn, series_tables

    if not isinstance(maps, Mapping) or len(maps) < 2:
        raise InputError("A series needs 2 maps or more, given as {time: map, ...}.")
    loaded = [disk_of(load_map(each), "A series of maps") for each in maps.values()]
    aligned = [loaded[0], *(each.map for each in align_in_turn(loaded))]
    tables = series_tables(list(maps), loaded, follow)
    return MapSeries(dict(zip(maps, aligned, strict=True)), **tables)


@dataclass(frozen=True, eq=False)
class AngleRecovery(Result):
    scores: "DataFrame"
    nodes: "DataFrame"

    TABLES = (
        Table("scores", "Recovered coordinates", by=("side",), lowest="angle_correlation"),
        Table("nodes", kept=lambda case: case.replicate == 0),
    )

    @classmethod
    def comparisons(cls, cases: Mapping[str, Sequence[Tables]]) -> Iterator[Drawing]:
        from tasks.figures.fit import recovery_figure

        caption = "Inferred against true angles in the first replicate, after one common turn."
        yield Drawing("angles", caption, recovery_figure(first_of_each(cases, "nodes")))


def angle_recovery(network_map: "MapLike", graph: "GraphLike") -> AngleRecovery:
    """Set a map against the true coordinates, which a generated graph has as its attributes.

    The result has `draw()`; `scores`, with the correlations of angles and radii on each side; and
    `nodes`, with the true and the inferred angles of the first 5,000, after one common turn.
    """
    from tasks.geometry.alignment import compare_with_truth
    from tasks.geometry.map_files import map_with_graph

    network_map, graph = map_with_graph(network_map, graph)
    return AngleRecovery(**compare_with_truth(graph, network_map))
