"""Every signal on the routes of a real incident, and where to draw two of its paths."""

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.routing.judge import Judge, Totals, score_texts
from tasks.routing.origins import read_origins
from tasks.routing.scoring import Scorer, scorer_for
from tasks.routing.signals import signals_of
from tasks.routing.topology import Topology
from tasks.support.errors import InputError

_BACKGROUND_NODES = 20_000


def incident_paths(
    topology: Topology,
    network_map: HyperbolicMap,
    routes: pd.DataFrame,
    before: pd.DataFrame | None,
    culprits: list[int],
    origins: dict[str, list[int]],
) -> pd.DataFrame:
    """A row per distinct path, `hijacked` or not, with its signals and verdicts.

    Without routes from `before`, the paths through a culprit are compared with the others.
    With them, only paths through a culprit count, and those not seen before are hijacked.
    """
    scorer = scorer_for(topology, network_map)
    earlier = routes.head(0) if before is None else before
    routes = pd.concat([earlier, routes], ignore_index=True)
    paths = score_texts(scorer, routes["path"])[0].paths
    through = np.bincount(paths.owners[np.isin(paths.numbers, culprits)], minlength=len(paths)) > 0
    routes["path"] = paths.texts()
    routes["hijacked"] = through & ~routes["path"].isin(routes["path"][: len(earlier)])
    routes = routes[(paths.lengths > 0) & (through | (before is None))].reset_index(drop=True)
    if routes["hijacked"].nunique() < 2:
        raise InputError(
            f"With the culprits {culprits}, the paths are not split into legitimate and hijacked "
            "ones. Check 'culprits', 'routes' and 'before'."
        )
    claims = routes[["path", "prefix"]]
    judged = Judge(scorer, origins=(read_origins(origins),)).judge(claims, Totals())
    routes["wrong_origin"] = judged["reason"].str.startswith("wrong origin")
    table = routes.groupby("path", as_index=False)[["hijacked", "wrong_origin"]].max()
    alone = Judge(scorer).judge(table[["path"]], Totals())
    signals = pd.DataFrame(signals_of(scorer, score_texts(scorer, table["path"])[0].paths))
    signals.loc[alone["stretch"].isna()] = np.nan
    return table.join(signals).join(alone[["verdict", "reason"]])


def example_hops(
    topology: Topology, network_map: HyperbolicMap, paths: pd.DataFrame
) -> pd.DataFrame:
    """The hops of a legitimate and a hijacked path of median stretch, and ASes behind them."""
    scorer = scorer_for(topology, network_map)
    parts = []
    for hijacked, group in paths.dropna(subset="stretch").groupby("hijacked"):
        path = group.sort_values(["stretch", "path"])["path"].iloc[len(group) // 2]
        parts.append(hops_of(scorer, path).assign(role="hijacked" if hijacked else "legitimate"))
    return pd.concat([*parts, background_of(scorer.map).assign(role="map")], ignore_index=True)


def hops_of(scorer: Scorer, path: str) -> pd.DataFrame:
    """`node, r, theta, distance` for each AS of a path that can be scored, and its `stretch`."""
    cleaned, scores = score_texts(scorer, pd.Series([path]))
    r, theta = scorer.map.point(scores.nodes)
    hops = {"node": cleaned.paths.numbers.astype(str), "r": r, "theta": theta}
    return pd.DataFrame(hops).assign(distance=scores.detour, stretch=scores.stretch[0])


def background_of(network_map: HyperbolicMap) -> pd.DataFrame:
    nodes = np.flatnonzero(network_map.placed)
    nodes = nodes[np.argsort(network_map.r[nodes], kind="stable")]
    inner = _BACKGROUND_NODES // 4
    nodes = np.append(nodes[:inner], nodes[inner :: len(nodes) // _BACKGROUND_NODES + 1])
    r, theta = network_map.point(nodes)
    return pd.DataFrame({"node": network_map.labels[nodes].astype("str"), "r": r, "theta": theta})
