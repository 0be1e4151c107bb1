"""Where nodes lie on the aligned maps of one network over time."""

from collections.abc import Hashable, Sequence

import pandas as pd

from tasks.geometry.alignment import Alignment, align_maps, change
from tasks.geometry.sides import AnyMap, coordinates, ends, sides
from tasks.graph.graph import positions_of
from tasks.map_analysis.tables import in_core

FOLLOWED = 8


def align_in_turn(maps: Sequence[AnyMap]) -> list[Alignment]:
    """Each map after the first, aligned onto the aligned one before it."""
    alignments, previous = [], maps[0]
    for network_map in maps[1:]:
        alignments.append(align_maps(network_map, previous))
        previous = alignments[-1].map
    return alignments


def series_tables(
    times: Sequence[Hashable], maps: Sequence[AnyMap], follow: Sequence[Hashable]
) -> dict[str, pd.DataFrame]:
    """`trajectories` and `steps`. The named nodes are `followed`, or else the most popular."""
    alignments = align_in_turn(maps)
    aligned = [maps[0], *(each.map for each in alignments)]
    table = pd.concat(map(_positions, times, aligned), ignore_index=True)
    ranks = table.filter(like="rank").mean(axis=1).groupby(table.node, sort=False).mean()
    named = ranks.index[positions_of(follow, ranks.index)]
    chosen = named if len(named) else ranks.nsmallest(FOLLOWED).index
    steps = [
        {"time": time, **change(each)} for time, each in zip(times[1:], alignments, strict=True)
    ]
    return {
        "trajectories": table.assign(followed=table.node.isin(chosen)),
        "steps": pd.DataFrame(steps),
    }


def rerun_noise(first: AnyMap, second: AnyMap) -> pd.DataFrame:
    """The `change` between two maps of one graph: the floor under any change over time."""
    return pd.DataFrame([change(align_maps(second, first))])


def _positions(time: Hashable, network_map: AnyMap) -> pd.DataFrame:
    table = pd.DataFrame({"time": time, "node": network_map.labels, **coordinates(network_map)})
    for suffix in sides(network_map):
        table[f"rank{suffix}"] = table[f"r{suffix}"].rank(method="min").astype("Int64")
    return table.assign(core=in_core(network_map), disk_radius=ends(network_map)[0].radius)
