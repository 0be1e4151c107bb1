"""What is worth showing from a stream of any length: its alarms by cause, and a few routes."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.routing.as_paths import clean_paths
from tasks.routing.judge import NEW_NEIGHBOUR
from tasks.routing.scoring import Scorer
from tasks.support.errors import InputError

SHOWN = 20
_BACKGROUND_NODES = 20_000
_COLUMNS = ["first_time", "routes", "prefixes", "peers", "hop", "reason"]
_COLUMNS += ["score", "prefix", "path", "cause"]
# Alarms about paths have the rank 0.
_GRAVITY = {"wrong origin": 2, "conflicting origins": 1, "related origins": -1, NEW_NEIGHBOUR: -2}


@dataclass
class Events:
    """`worst` has the worst route of each cause, and `first` and `highest` a few of any verdict."""

    first: pd.DataFrame = field(default_factory=pd.DataFrame)
    highest: pd.DataFrame = field(default_factory=pd.DataFrame)
    worst: pd.DataFrame = field(default_factory=pd.DataFrame)
    _prefixes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    _peers: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, table: pd.DataFrame) -> None:
        """Take note of a table of verdicts."""
        if len(self.first) <= SHOWN:
            self.first = pd.concat([self.first, table.head(SHOWN + 1)], ignore_index=True)
        drawable = pd.concat([self.highest, table.dropna(subset="stretch")], ignore_index=True)
        self.highest = drawable.drop_duplicates("path").nlargest(SHOWN, "score")
        alarms = table[table["verdict"] == "suspicious"]
        if alarms.empty and len(self.worst.columns):
            return
        peers = alarms["path"].str.extract(r"([0-9][0-9.]*)")[0]
        for cause, prefix, peer in zip(alarms["cause"], alarms["prefix"], peers, strict=True):
            self._prefixes[cause].add(prefix)
            self._peers[cause].add(peer)
        rows = pd.concat([self.worst, alarms.assign(routes=1, first_time=alarms["time"])])
        causes = rows.groupby("cause")
        rows["routes"] = causes["routes"].transform("sum")
        rows["first_time"] = causes["first_time"].transform("min")
        rows = rows.sort_values("score", ascending=False, kind="stable")
        self.worst = rows.drop_duplicates("cause", ignore_index=True)

    def table(self) -> pd.DataFrame:
        """A row for each cause, the gravest first, with the `reason` of its worst route."""
        if self.first.empty:
            return pd.DataFrame(columns=_COLUMNS)
        return self._ranked()[_COLUMNS]

    def routes(self) -> pd.DataFrame:
        """The most suspicious routes that can be drawn: those of the events, and then others."""
        if self.first.empty:
            raise InputError("No route has been read, so there is none to show.")
        routes = pd.concat([self._ranked()[self.first.columns], self.highest], ignore_index=True)
        return routes.dropna(subset="stretch").drop_duplicates("path").head(SHOWN)

    def extremes(self) -> pd.DataFrame:
        """The most suspicious route that can be drawn, after an ordinary one if there is any."""
        worst, first = self.routes().head(1), self.first.dropna(subset="stretch")
        if worst.empty:
            raise InputError("No route lies wholly on the map, so there is none to draw.")
        ordinary = first[(first["verdict"] == "ok") & ~first["path"].isin(worst["path"])]
        return pd.concat([ordinary.sort_values("stretch").iloc[len(ordinary) // 2 :][:1], worst])

    def _ranked(self) -> pd.DataFrame:
        """Origins by their reach, then paths by their scores, then what is seldom an attack."""
        events, causes = self.worst.copy(), self.worst["cause"]
        events["prefixes"] = [len(self._prefixes[cause] - {""}) for cause in causes]
        events["peers"] = [len(self._peers[cause]) for cause in causes]
        kinds = causes.str.replace(r"[ 0-9]+$", "", regex=True)
        own = kinds == NEW_NEIGHBOUR
        links = causes[own].str.removeprefix(f"{NEW_NEIGHBOUR} ")
        events.loc[own, "hop"] = links
        events.loc[own, "reason"] = [
            "{}: the observer AS{} hears routes from AS{}, which is new to it".format(
                NEW_NEIGHBOUR, *link.split()
            )
            for link in links
        ]
        events["gravity"] = kinds.map(_GRAVITY).fillna(0)
        excess = events["score"] / events["threshold"]
        events["weight"] = excess.mask(events["gravity"] > 0, events["prefixes"])
        keys = ["gravity", "weight", "routes", "cause"]
        return events.sort_values(keys, ascending=False, ignore_index=True)


def hops_of(scorer: Scorer, path: str) -> pd.DataFrame:
    """`node, r, theta, distance` for each AS of a path that can be scored, and its `stretch`."""
    paths = clean_paths(pd.Series([path]), scorer.numbers).paths
    scores = scorer.score(paths)
    r, theta = scorer.map.point(scores.nodes)
    # The score's formula holds far from the geodesic. For the ends, which lie on it, it gives ln 2.
    scores.detour[[0, -1]] = 0
    hops = {"node": paths.numbers.astype(str), "r": r, "theta": theta}
    return pd.DataFrame(hops).assign(distance=scores.detour, stretch=scores.stretch[0])


def background_of(network_map: HyperbolicMap) -> pd.DataFrame:
    """The innermost ASes and a sample of the others, to draw behind a path."""
    nodes = np.flatnonzero(network_map.placed)
    nodes = nodes[np.argsort(network_map.r[nodes], kind="stable")]
    inner = _BACKGROUND_NODES // 4
    nodes = np.append(nodes[:inner], nodes[inner :: len(nodes) // _BACKGROUND_NODES + 1])
    r, theta = network_map.point(nodes)
    return pd.DataFrame({"node": network_map.labels[nodes].astype("str"), "r": r, "theta": theta})
