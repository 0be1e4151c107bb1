"""The stretch of legitimate and hijacked paths in a real incident (Kitsak et al. 2023, Fig. 4)."""

from collections.abc import Iterator
from typing import Annotated

import pandas as pd
from pydantic import AfterValidator, Field

from tasks.figures.routes import distribution_figure, path_figure
from tasks.protocol.stages import stage
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.routing.incident import example_hops, incident_paths
from tasks.routing.origins import read_origins
from tasks.routing.signals import SIGNALS
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import with_named_gaps
from tasks.studies.routing.stages import RouteFiles, TopologyOptions, routes_stage, topology_stages
from tasks.support.options import Rate
from tasks.support.statistics import auc


def _checked(origins: dict[str, list[int]]) -> dict[str, list[int]]:
    read_origins(origins)
    return origins


class RouteIncident(TopologyOptions):
    graph: GraphOption
    """A topology from before the incident."""
    routes: RouteFiles
    """The routes announced during the incident."""
    before: RouteFiles | None = None
    """Earlier routes. If given, paths through a culprit are compared before and during."""
    culprits: Annotated[tuple[int, ...], Field(min_length=1)]
    """The ASes that hijacked or leaked."""
    origins: Annotated[dict[str, list[int]], AfterValidator(_checked)] = Field(default_factory=dict)
    """The rightful origins of prefixes, as `PREFIX: [AS, ...]`."""
    missing: Rate = 0.0
    """The share of links that the map and the signals do not see."""


def outputs(case: RouteIncident) -> Iterator[Output]:
    _, seen, network_map = topology_stages(case.graph, case.missing, case)
    paths = stage(
        incident_paths,
        topology=seen,
        network_map=network_map,
        routes=routes_stage(case.routes, prefixes=True),
        before=routes_stage(case.before, prefixes=True) if case.before else None,
        culprits=list(case.culprits),
        origins=case.origins,
    ).costing(seconds=1)
    yield Output(paths)
    if case.replicate == 0:
        yield Output(
            stage(example_hops, topology=seen, network_map=network_map, paths=paths), "hops"
        )


def present(results: Results) -> Iterator[Summary | Picture]:
    table, keys = with_named_gaps(results.main, results.swept), [*results.swept, "replicate"]
    runs = table.groupby(keys, sort=False)
    separation = (
        runs.apply(_separation).reset_index().groupby([*results.swept, "signal"], sort=False)
    )
    caption = "Medians of each signal, and its AUC: 0.5 is chance, and less points the wrong way"
    yield Summary(caption, separation[["legitimate", "hijacked", "auc"]].mean().reset_index())
    flags = table.assign(
        scored=table["stretch"].notna(), over_threshold=table["verdict"] == "suspicious"
    )
    shares = flags.groupby([*results.swept, "hijacked"])[
        ["scored", "over_threshold", "wrong_origin"]
    ]
    caption = "Shares of paths: scored, over the default threshold, and with a wrong origin"
    yield Summary(caption, shares.mean().reset_index())

    first = next(iter(runs))[1]
    groups = {"legitimate": first[~first["hijacked"]], "hijacked": first[first["hijacked"]]}
    caption = "Stretch and score of the distinct paths, on the first case's map (Fig. 4d)."
    yield Picture("stretch", caption, distribution_figure(groups))
    hops = next(iter(results.tables["hops"].groupby(keys, sort=False, dropna=False)))[1]
    roles = dict(list(hops.groupby("role", sort=False)))
    background = roles.pop("map")
    caption = "The paths of median stretch against their geodesics (Fig. 4b, c)."
    yield Picture("paths", caption, path_figure(roles, background))


def _separation(paths: pd.DataFrame) -> pd.DataFrame:
    scored = paths.dropna(subset="stretch")
    good, bad = scored[~scored["hijacked"]], scored[scored["hijacked"]]
    rows = [
        (good[name].median(), bad[name].median(), auc(bad[name], good[name])) for name in SIGNALS
    ]
    return pd.DataFrame(rows, pd.Index(SIGNALS, name="signal"), ["legitimate", "hijacked", "auc"])


STUDY = Study("Do hijacked paths stray from the geodesic?", RouteIncident, outputs, present)
