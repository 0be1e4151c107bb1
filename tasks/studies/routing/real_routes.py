"""The verdict on real routes, beside plain rules: hijacks caught, and false alarms."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from tasks.io.read import read_cells
from tasks.protocol.stages import stage
from tasks.protocol.study import Output, Results, Roles, Study, Summary
from tasks.routing.as_paths import as_number, clean_paths
from tasks.routing.baseline import read_clean_routes
from tasks.routing.history import History
from tasks.routing.judge import Judge, Totals
from tasks.routing.options import USUAL_FALSE_ALARMS
from tasks.routing.origins import Origins
from tasks.routing.records import parse_prefix
from tasks.routing.scoring import Scorer
from tasks.routing.topology import UNSEEN
from tasks.sources.graph_source import GraphOption
from tasks.studies.routing.stages import RouteFiles, TopologyOptions, routes_stage, scorer_stage
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Options, Rate
from tasks.support.randomness import stream
from tasks.support.ranking import auc

_MOST_ROUTES = 50_000


class DatedTopology(Options):
    date: date
    """The first day for which it may be used."""
    graph: GraphOption


class RouteHijacks(TopologyOptions):
    topologies: Annotated[tuple[DatedTopology, ...], Field(min_length=1)]
    """Each incident is judged against the last of these before it."""
    incidents: InputFile
    """A table of `incident, category, start_time, hijack_as, hijack_prefix`."""
    routes: InputFile
    """A table of `incident, kind, prefix, path`. The kind `rib` marks the earlier routes."""


class RouteFalseAlarms(TopologyOptions):
    graph: GraphOption
    """The topology."""
    routes: RouteFiles
    """Clean routes: a file or a list of files, in any format of `geodesica routes`."""
    held_out: Rate = 0.0
    """The share of prefixes, and of the other routes, that a baseline of the rest does not see.
    With 0 there is no baseline, and each distinct path counts once."""


def hijack_outputs(case: RouteHijacks) -> Iterator[Output]:
    dated = sorted(case.topologies, key=lambda each: each.date)
    dates = [str(each.date) for each in dated]
    starts = _table(case.incidents, ["incident", "start_time"])
    if len(early := starts[starts["start_time"] < dates[0]]):
        raise InputError(
            f"{case.incidents}: {early['incident'].iloc[0]} starts before the first topology, of "
            f"{dates[0]}. Add an earlier one to 'topologies'."
        )
    for each, since, until in zip(dated, dates, [*dates[1:], str(date.max)], strict=True):
        if len(within := starts[starts["start_time"].between(since, until, "left")]):
            scorer, names = scorer_stage(each.graph, case), within["incident"].tolist()
            files = {"incidents": case.incidents, "routes": case.routes}
            rows = stage(judge_incidents, scorer=scorer, names=names, **files)
            yield Output(rows.costing(seconds=len(within) * 0.3))


def judge_incidents(
    scorer: Scorer, incidents: InputFile, routes: InputFile, names: list[str]
) -> pd.DataFrame:
    """A row per incident. Hijacked routes are the updates for its prefix that pass a hijacker."""
    rows = []
    listed = _table(incidents, ["incident", "category", "hijack_as", "hijack_prefix"])
    announced = _table(routes, ["incident", "kind", "prefix", "path"])
    for name, category, hijackers, prefix in listed[listed["incident"].isin(names)].to_numpy():
        own = announced[announced["incident"] == name]
        earlier, during = (
            own[(own["kind"] == "rib") == rib].reset_index() for rib in (True, False)
        )
        culprits = {as_number(word) for word in hijackers.split(",")}
        passes = [bool(culprits & set(map(as_number, path.split()))) for path in during["path"]]
        hijacked = (during["prefix"] == prefix) & np.array(passes, bool)
        if not hijacked.any():
            raise InputError(f"{routes} has no update of {name} for {prefix} through {hijackers}.")
        alone = _verdicts(Judge(History(scorer)), during[hijacked].assign(prefix=""))
        row = {"incident": name, "category": category, "routes": int(hijacked.sum())}
        row |= _shares(scorer, alone)
        if len(earlier):
            judge = _learnt(scorer, earlier, 0)
            alarms = _verdicts(judge, during)["verdict"] == "suspicious"
            row["with_history"] = alarms[hijacked].mean()
            row["others_flagged"] = alarms[~hijacked].mean()
            row["any_new_origin"] = _new_origins(earlier, during[hijacked]).mean()
            bad, good = (_on_the_map(scorer, each) for each in (during[hijacked], earlier))
            row |= {f"{key}_auc": auc(bad[key], good[key]) for key in ("stretch", "length")}
        rows.append(row)
    return pd.DataFrame(rows)


def false_alarm_outputs(case: RouteFalseAlarms) -> Iterator[Output]:
    scorer, seed = scorer_stage(case.graph, case), case.seed_for("holding out")
    routes = routes_stage(case.routes, prefixes=True)
    rows = stage(false_alarms, scorer=scorer, routes=routes, held_out=case.held_out, seed=seed)
    yield Output(rows.costing(seconds=20 if case.held_out else 1))


def false_alarms(scorer: Scorer, routes: pd.DataFrame, held_out: float, seed: int) -> pd.DataFrame:
    """A row for each way to judge clean routes, with the shares that each rule flags."""
    rng = stream(seed, "routes")
    if not held_out:
        whole = _verdicts(Judge(History(scorer)), routes).sort_values("verdict", key=_calm_last)
        alone = _verdicts(Judge(History(scorer)), routes.assign(prefix=""))
        judged = {"path alone": alone, "path and input": whole}
        return pd.DataFrame(
            {"judged": name, **_shares(scorer, table.drop_duplicates("path"))}
            for name, table in judged.items()
        )
    codes, prefixes = pd.factorize(routes["prefix"])
    new = (rng.random(len(prefixes)) < held_out)[codes]
    kept = ~new & (rng.random(len(routes)) >= held_out)
    baseline, rows = routes[kept], []
    judge = _learnt(scorer, baseline, seed)
    known = ~kept & np.isin(codes, codes[kept])
    for name, chosen in {"own routes": kept, "known prefixes": known, "new prefixes": new}.items():
        if len(at := np.sort(rng.permutation(np.flatnonzero(chosen))[:_MOST_ROUTES])):
            table = _verdicts(judge, routes.iloc[at])
            strict = _new_origins(baseline, table).mean()
            rows.append({"judged": name, **_shares(scorer, table), "any_new_origin": strict})
    return pd.DataFrame(rows)


def present_hijacks(results: Results) -> Iterator[Summary]:
    keys = [*results.swept, "category"]
    table = results.main.drop(columns="replicate").groupby([*keys, "incident"], dropna=False)
    incidents = table.mean(numeric_only=True)
    means = incidents.drop(columns="routes").groupby(keys, dropna=False).mean().reset_index()
    yield Summary("Shares of the hijacked routes that are flagged, as means over incidents", means)
    yield Summary("Each incident", incidents.reset_index())


def _table(file: InputFile, columns: list[str]) -> pd.DataFrame:
    cells = read_cells(file.local(), header=True)
    rows = cells.rows[[cells.name_of(name) for name in columns]].set_axis(columns, axis="columns")
    return rows.astype("str").fillna("")


def _learnt(scorer: Scorer, routes: pd.DataFrame, seed: int) -> Judge:
    clean = read_clean_routes(scorer, routes, USUAL_FALSE_ALARMS)
    return clean.learn(USUAL_FALSE_ALARMS, seed).judge


def _verdicts(judge: Judge, routes: pd.DataFrame) -> pd.DataFrame:
    return judge.judge(routes[["path", "prefix"]].reset_index(drop=True), Totals())


def _calm_last(verdicts: pd.Series) -> pd.Series:
    return verdicts != "suspicious"


def _shares(scorer: Scorer, verdicts: pd.DataFrame) -> dict[str, float]:
    paths = clean_paths(verdicts["path"], scorer.numbers).paths
    scores, hops = scorer.score(paths), paths.links()
    unseen = hops[scores.relation[hops] == UNSEEN]
    # An observer has links that nobody else sees, so the rule is fairer without its own.
    unseen = np.setdiff1d(unseen, paths.offsets)
    return {
        "flagged": (verdicts["verdict"] == "suspicious").mean(),
        "unscorable": (verdicts["verdict"] == "unscorable").mean(),
        "any_unseen_link": len(np.unique(paths.owners[unseen])) / len(paths),
        "any_unknown_as": paths.highest(scores.nodes < 0).mean(),
    }


def _new_origins(earlier: pd.DataFrame, routes: pd.DataFrame) -> np.ndarray:
    """The plain rule: the innermost known prefix around a route's has other origins."""

    def claims(table: pd.DataFrame) -> Iterator[tuple[str, int]]:
        origins = clean_paths(table["path"]).paths.origins.tolist()
        return zip((parse_prefix(text) or "" for text in table["prefix"]), origins, strict=True)

    known = Origins("the earlier routes")
    for prefix, origin in set(claims(earlier)):
        if prefix:
            known.add(prefix, origin)
    return np.array([bool(known.objection(*claim, claim[1])) for claim in claims(routes)])


def _on_the_map(scorer: Scorer, routes: pd.DataFrame) -> pd.DataFrame:
    """The signals of the distinct paths. Unknown ASes are left out, so that each has a stretch."""
    paths = clean_paths(routes["path"].drop_duplicates(), scorer.numbers).paths
    stretch = scorer.score(paths.keep_hops(scorer.nodes(paths.numbers) >= 0)).stretch
    return pd.DataFrame({"stretch": stretch, "length": paths.lengths}).dropna()


HIJACKS = Study(
    "How many routes of real hijacks are flagged?", RouteHijacks, hijack_outputs, present_hijacks,
    Roles(groups=("category",), units=("incident",), notes=("routes",)),
)  # fmt: skip
FALSE_ALARMS = Study(
    "How many clean routes are flagged?", RouteFalseAlarms, false_alarm_outputs,
    roles=Roles(groups=("judged",)),
)  # fmt: skip
