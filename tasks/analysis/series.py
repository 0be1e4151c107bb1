"""Maps of one network over time, aligned so that its nodes can be followed."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tasks.analysis.core import in_core
from tasks.errors import InputError
from tasks.geometry.alignment import Alignment, align_maps
from tasks.geometry.sides import AnyMap, coordinates, ends, sides
from tasks.graph.graph import positions_of

FOLLOWED = 8


@dataclass(frozen=True)
class MapSeries:
    maps: Mapping[Hashable, AnyMap]
    """Each map, turned onto the one before it."""
    trajectories: pd.DataFrame
    """By `time` and `node`: coordinates, `core`, and the rank by popularity on each side."""
    steps: pd.DataFrame
    """By `time`: the angle `correlation` with the map before, and the median `angle_shift`."""


def align_series(maps: Mapping[Hashable, AnyMap]) -> MapSeries:
    """Align maps, given in order of time, each onto the one before. Nodes may come and go."""
    if len(maps) < 2:
        raise InputError(f"A series needs at least 2 maps, not {len(maps)}.")
    (first, previous), *later = maps.items()
    aligned, steps = {first: previous}, []
    for time, network_map in later:
        alignment = align_maps(network_map, previous)
        aligned[time] = previous = alignment.map
        steps.append({"time": time, **change(alignment)})
    tables = [_positions(time, network_map) for time, network_map in aligned.items()]
    return MapSeries(aligned, pd.concat(tables, ignore_index=True), pd.DataFrame(steps))


def follow_nodes(times: list[str], maps: list[AnyMap], follow: list[str]) -> MapSeries:
    """`align_series`, marking as `followed` the named nodes, or else the most popular."""
    series = align_series(dict(zip(times, maps, strict=True)))
    table = series.trajectories
    ranks = table.filter(like="rank").mean(axis=1).groupby(table.node, sort=False).mean()
    chosen = (
        ranks.index[positions_of(follow, ranks.index)]
        if follow
        else ranks.nsmallest(FOLLOWED).index
    )
    return MapSeries({}, table.assign(followed=table.node.isin(chosen)), series.steps)


def rerun_noise(first: AnyMap, second: AnyMap) -> pd.DataFrame:
    """The `change` between two maps of one graph: the floor under any change over time."""
    return pd.DataFrame([change(align_maps(second, first))])


def change(alignment: Alignment) -> dict[str, float]:
    """How far two aligned maps still differ."""
    shifts = alignment.shifts.filter(like="angle_shift").to_numpy()
    return {"correlation": alignment.correlation, "angle_shift": float(np.nanmedian(shifts))}


def _positions(time: Hashable, network_map: AnyMap) -> pd.DataFrame:
    table = pd.DataFrame({"time": time, "node": network_map.labels, **coordinates(network_map)})
    for suffix in sides(network_map):
        table[f"rank{suffix}"] = table[f"r{suffix}"].rank(method="min").astype("Int64")
    return table.assign(core=in_core(network_map), disk_radius=ends(network_map)[0].radius)
