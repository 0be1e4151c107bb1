"""The stretch of legitimate and hijacked paths in a real incident (Kitsak et al. 2023, Fig. 4)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from tasks.figures.routes import distribution_figure, path_figure
from tasks.protocol.stages import stage
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.routing.as_paths import clean_paths
from tasks.routing.events import background_of, hops_of
from tasks.routing.history import History
from tasks.routing.judge import Judge, Totals
from tasks.routing.origins import read_origins
from tasks.routing.scoring import Scorer
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import with_named_gaps
from tasks.studies.routing.stages import (
    SIGNALS,
    RouteFiles,
    TopologyOptions,
    routes_stage,
    scorer_stage,
    signals_of,
)
from tasks.support.errors import InputError
from tasks.support.options import Rate
from tasks.support.ranking import auc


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
    scorer = scorer_stage(case.graph, case, case.missing)
    paths = stage(
        incident_paths,
        scorer=scorer,
        routes=routes_stage(case.routes, prefixes=True),
        before=routes_stage(case.before, prefixes=True) if case.before else None,
        culprits=list(case.culprits),
        origins=case.origins,
    ).costing(seconds=1)
    yield Output(paths)
    if case.replicate == 0:
        yield Output(stage(example_hops, scorer=scorer, paths=paths), "hops")


def incident_paths(
    scorer: Scorer,
    routes: pd.DataFrame,
    before: pd.DataFrame | None,
    culprits: list[int],
    origins: dict[str, list[int]],
) -> pd.DataFrame:
    """A row per distinct path, `hijacked` or not, with its signals and verdicts.

    Without routes from `before`, the paths through a culprit are compared with the others.
    With them, only paths through a culprit count, and those not seen before are hijacked.
    """
    earlier = routes.head(0) if before is None else before
    routes = pd.concat([earlier, routes], ignore_index=True)
    paths = clean_paths(routes["path"], scorer.numbers).paths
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
    judged = Judge(History(scorer), origins=read_origins(origins)).judge(claims, Totals())
    routes["wrong_origin"] = judged["reason"].str.startswith("wrong origin")
    table = routes.groupby("path", as_index=False)[["hijacked", "wrong_origin"]].max()
    alone = Judge(History(scorer)).judge(table[["path"]].assign(prefix=""), Totals())
    signals = pd.DataFrame(signals_of(scorer, clean_paths(table["path"], scorer.numbers).paths))
    signals.loc[alone["score"].isna()] = np.nan
    return table.join(signals).join(alone[["verdict", "reason"]])


def example_hops(scorer: Scorer, paths: pd.DataFrame) -> pd.DataFrame:
    """The hops of a legitimate and a hijacked path of median stretch, and ASes behind them."""
    parts = []
    for hijacked, group in paths.dropna(subset="stretch").groupby("hijacked"):
        path = group.sort_values(["stretch", "path"])["path"].iloc[len(group) // 2]
        parts.append(hops_of(scorer, path).assign(role="hijacked" if hijacked else "legitimate"))
    return pd.concat([*parts, background_of(scorer.map).assign(role="map")], ignore_index=True)


def present(results: Results) -> Iterator[Summary | Picture]:
    table, keys = with_named_gaps(results.main, results.swept), [*results.swept, "replicate"]
    runs = table.groupby(keys, sort=False)
    separation = (
        runs.apply(_separation).reset_index().groupby([*results.swept, "signal"], sort=False)
    )
    caption = "Medians of each signal, and its AUC: 0.5 is chance, and less points the wrong way"
    yield Summary(caption, separation[["legitimate", "hijacked", "auc"]].mean().reset_index())
    flags = table.assign(
        scored=table["score"].notna(), over_threshold=table["verdict"] == "suspicious"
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
