"""Forged links and route leaks simulated on real BGP paths, and the signals that catch them."""

from collections.abc import Iterator
from typing import Annotated, get_args

from pydantic import Field, PositiveInt

from tasks.figures.routes import detection_figure
from tasks.protocol.stages import stage
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.routing.attack_trials import detection_rates, draw_paths
from tasks.routing.attacks import Attack
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import with_named_gaps
from tasks.studies.routing.stages import RouteFiles, TopologyOptions, routes_stage, topology_stages
from tasks.support.options import Rate
from tasks.support.statistics import summarise


class RouteAttacks(TopologyOptions):
    graph: GraphOption
    """The topology. Leaks need its relationships, as in CAIDA's files."""
    routes: RouteFiles
    """Clean routes: a file or a list of files, in any format of `geodesica routes`."""
    attacks: Annotated[tuple[Attack, ...], Field(min_length=1)] = get_args(Attack)
    paths: PositiveInt = 5000
    """How many paths to simulate for each attack."""
    missing: Rate = 0.0
    """The share of links that the map and the signals do not see."""
    false_alarms: Annotated[float, Field(gt=0, lt=1)] = 0.01


def outputs(case: RouteAttacks) -> Iterator[Output]:
    whole, seen, network_map = topology_stages(case.graph, case.missing, case)
    drawn = stage(
        draw_paths,
        topology=whole,
        routes=routes_stage(case.routes, prefixes=False),
        attacks=list(dict.fromkeys(case.attacks)),
        count=case.paths,
        seed=case.seed_for("attacks"),
    ).costing(seconds=1 + case.paths * len(case.attacks) * 5e-5)
    rates = stage(
        detection_rates,
        topology=seen,
        network_map=network_map,
        drawn=drawn,
        false_alarms=case.false_alarms,
        seed=case.seed_for("learning"),
    )
    yield Output(rates.costing(seconds=12))


def present(results: Results) -> Iterator[Summary | Picture]:
    table, swept = with_named_gaps(results.main, results.swept), list(results.swept)
    caught = summarise(table, "caught", [*swept, "attack", "signal"])
    wide = caught.pivot_table("mean", [*swept, "attack"], "signal", sort=False)
    caption = "The share of attacks caught, with thresholds set on other clean paths"
    yield Summary(caption, wide.rename_axis(columns=None).reset_index())
    checks = table.groupby([*swept, "signal"], sort=False)[["false_alarm_rate", "scorable"]].mean()
    caption = "False alarms on held-out clean paths, and the share of attacks that can be scored"
    yield Summary(caption, checks.reset_index())
    yield Summary("The shares caught, with 95% intervals over replicates", caught)
    cases = [", ".join(f"{key} {row[key]}" for key in swept) for _, row in caught.iterrows()]
    caption = "Attacks caught at the chosen false-alarm rate, among paths that are on the map."
    yield Picture("caught", caption, detection_figure(caught.assign(case=cases)))


STUDY = Study("Which signals catch forged links and route leaks?", RouteAttacks, outputs, present)
