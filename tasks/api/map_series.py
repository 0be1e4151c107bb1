"""Maps of one network over time, aligned so that its nodes can be followed."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.sides import AnyMap, disk_of
from tasks.map_analysis.trajectories import align_in_turn, series_tables
from tasks.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class MapSeries:
    maps: Mapping[Hashable, AnyMap]
    trajectories: pd.DataFrame
    steps: pd.DataFrame

    def __repr__(self) -> str:
        first, *_, last = self.maps
        nodes = self.trajectories.node.nunique()
        return f"<MapSeries: {len(self.maps)} maps from {first} to {last}, {nodes:,} nodes>"

    def draw(self) -> "Figure":
        """The followed nodes: their trails on the last map, and their ranks over time."""
        from tasks.figures.series import trajectories_figure

        return trajectories_figure(self.trajectories)


def align_series(maps: Mapping[Hashable, MapLike], *, follow: Sequence[Hashable] = ()) -> MapSeries:
    """Align `{time: map, ...}`, in that order, each onto the one before. Nodes may come and go.

    The result has `draw()`, which shows the nodes of `follow` or else the most popular, and:

    - `maps`: the aligned maps, by time.
    - `trajectories`: by `time` and `node`, the coordinates, `core`, and `rank` by popularity.
    - `steps`: by `time`, the angles' `correlation` with the map before, and the median
      `angle_shift` in radians.
    """
    if not isinstance(maps, Mapping) or len(maps) < 2:
        raise InputError("A series needs 2 maps or more, given as {time: map, ...}.")
    loaded = [disk_of(load_map(each), "A series of maps") for each in maps.values()]
    aligned = [loaded[0], *(each.map for each in align_in_turn(loaded))]
    tables = series_tables(list(maps), loaded, follow)
    return MapSeries(dict(zip(maps, aligned, strict=True)), **tables)
