"""The results of `paths`, `pathway` and `routes`, as the page shows them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tasks.figures.explorer.page import Finding
from tasks.pathways.findings import Findings
from tasks.routing.events import hops_of
from tasks.routing.scoring import Scorer

MOST_PAIRS = 200


def pair_finding(rows: pd.DataFrame, links: pd.DataFrame) -> Finding:
    """From one pair's rows of an answer, and its rows of routes."""
    source, target = rows["source"].iloc[0], rows["target"].iloc[0]
    first = ["rank", "node", "probability"]
    return Finding(
        f"{source} to {target}",
        "The table gives each node's probability of lying on a short path in the complete network. "
        "A route's support is how often it is the shortest way through them in completed networks.",
        rows[[*first, *rows.columns.drop([*first, "source", "target"])]],
        "probability",
        ends=[source, target],
        routes=[route for _, route in links.groupby("route")],
    )


def pathway_finding(found: Findings) -> Finding:
    given, line, geodesic = found.genes["node"].dropna().unique(), found.geodesic, None
    if line is not None:
        reach = np.arccosh(max(np.cosh(np.nanmax(found.maps[0].r)) * np.sin(line.spread), 1))
        geodesic = line.point_at(np.array([-reach, reach]))
    return Finding(
        "pathway",
        f"{len(given):,} given genes with their interactions, and {len(found.candidates):,} "
        "candidates.",
        found.candidates.dropna(axis="columns", how="all" if len(found.candidates) else "any"),
        "candidate",
        given=list(given),
        geodesic=geodesic,
    )


def route_findings(scorer: Scorer, routes: pd.DataFrame) -> Iterator[Finding]:
    """One for each row of verdicts that has a stretch."""
    for route in routes.dropna(subset="stretch").drop_duplicates(["path", "verdict"]).itertuples():
        hops = hops_of(scorer, route.path)
        nodes = list(scorer.map.labels[scorer.nodes(hops["node"].to_numpy(np.int64))])
        yield Finding(
            f"{route.verdict}: {route.path}",
            f"Score {route.score:.1f}, stretch {route.stretch:.2f}. {route.reason}",
            pd.DataFrame({"node": nodes, "distance_to_geodesic": hops["distance"]}),
            "AS on the route",
            ends=[nodes[0], nodes[-1]],
        )
