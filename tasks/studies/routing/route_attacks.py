"""Forged links and route leaks simulated on real BGP paths, and the signals that catch them."""

from collections.abc import Iterator
from typing import Annotated, get_args

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from tasks.figures.plot import Plot
from tasks.protocol.stages import stage
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary
from tasks.routing.as_paths import AsPaths, clean_paths
from tasks.routing.attacks import Attack, World, simulate
from tasks.routing.baseline import learn_from
from tasks.routing.detector import fewest_paths
from tasks.routing.history import History
from tasks.routing.scoring import Scorer, checked_as_numbers
from tasks.routing.topology import Topology
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import with_named_gaps
from tasks.studies.plain_report import usual_pictures
from tasks.studies.routing.stages import (
    SIGNALS,
    RouteFiles,
    TopologyOptions,
    detection,
    routes_stage,
    scorer_stage,
    signals_of,
    topology_stage,
)
from tasks.support.errors import InputError, option
from tasks.support.options import Rate
from tasks.support.randomness import derive_seed, stream
from tasks.support.ranking import auc
from tasks.support.statistics import summarise

BY_LENGTH = "score-by-length"
"""The score under the thresholds of `geodesica routes --baseline`, which allow for path length."""
DEFAULT_SCORE = "default-score"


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
    drawn = stage(
        draw_paths,
        topology=topology_stage(case.graph, case),
        routes=routes_stage(case.routes, prefixes=False),
        attacks=list(dict.fromkeys(case.attacks)),
        count=case.paths,
        seed=case.seed_for("attacks"),
    ).costing(seconds=1 + case.paths * len(case.attacks) * 5e-5)
    rates = stage(
        detection_rates,
        scorer=scorer_stage(case.graph, case, case.missing),
        drawn=drawn,
        false_alarms=case.false_alarms,
        seed=case.seed_for("learning"),
    )
    yield Output(rates.costing(seconds=12))


def draw_paths(
    topology: Topology, routes: pd.DataFrame, attacks: list[Attack], count: int, seed: int
) -> dict[str, AsPaths]:
    """Clean paths for `calibration`, `held-out` ones, and each attack on the held-out ones.

    Paths to one origin resemble each other, so the halves are split by origin.
    """
    numbers = checked_as_numbers(topology.graph.labels)
    usable = np.flatnonzero(numbers >= 0)
    index = pd.Index(numbers[usable])
    cleaned = clean_paths(routes["path"], index)
    paths = cleaned.paths
    absent = np.bincount(paths.owners[index.get_indexer(paths.numbers) < 0], minlength=len(paths))
    keep = (cleaned.faults == "") & (absent == 0) & ~paths.texts().duplicated().to_numpy()
    paths = paths.take(np.flatnonzero(keep))
    nodes = AsPaths(paths.offsets, usable[index.get_indexer(paths.numbers)])
    held = (stream(seed, "halves").random(len(numbers)) < 0.5)[nodes.origins]
    if not held.any():
        raise InputError("No route runs within the topology. Check that the two belong together.")
    world = World.of(topology.graph, topology.relations(), nodes.take(np.flatnonzero(held)))
    drawn = {
        "calibration": paths.take(np.flatnonzero(~held)),
        "held-out": paths.take(np.flatnonzero(held)),
    }
    for attack in attacks:
        made = simulate(world, attack, count, derive_seed(seed, attack)).paths
        if len(made) < count:
            raise InputError(
                f"These routes and this topology allow too few paths of the attack {attack!r}. "
                "Leaks need a topology with relationships, such as CAIDA's; else leave them out "
                f"of {option('attacks')}."
            )
        drawn[attack] = made
    return drawn


def detection_rates(
    scorer: Scorer, drawn: dict[str, AsPaths], false_alarms: float, seed: int
) -> pd.DataFrame:
    """A row per attack and signal. Paths through an AS that damage took off the map are left out.

    `score` is learnt from the calibration paths alone, as the command does from a baseline.
    """
    placed = {}
    for name, paths in drawn.items():
        lost = np.isin(paths.numbers, scorer.numbers) & (scorer.nodes(paths.numbers) < 0)
        placed[name] = paths.take(np.flatnonzero(paths.highest(lost) == 0))
    # A path without a stretch is one that stretch does not catch.
    tables = {
        name: pd.DataFrame(signals_of(scorer, paths)).fillna(0) for name, paths in placed.items()
    }
    calibration, clean = tables["calibration"], tables["held-out"]
    if min(len(calibration), len(clean)) < fewest_paths(false_alarms):
        raise InputError(
            f"Only {len(calibration) + len(clean):,} clean paths are on the map: too few for "
            f"{option('false_alarms')} of {false_alarms:g}. Give more routes, or raise it."
        )
    known = placed["calibration"]
    history = History(scorer, np.unique(known.link_keys(known.links())))
    learnt = learn_from(history, known, false_alarms, seed).judge
    for name, table in tables.items():
        table[DEFAULT_SCORE] = table["score"]
        table["score"] = learnt.weigh(placed[name])[0].score
    del tables["calibration"], tables["held-out"]

    def flagged(table: pd.DataFrame, signal: str) -> float:
        if signal == BY_LENGTH:
            return float((table["score"] > learnt.thresholds.at(table["length"])).mean())
        return detection(calibration[signal], table[signal], false_alarms)

    rows = [
        {
            "attack": attack,
            "signal": signal,
            "caught": flagged(table, signal),
            "false_alarm_rate": flagged(clean, signal),
            "auc": auc(table[signal], clean[signal]) if signal in table else np.nan,
            "scorable": len(table) / len(drawn[attack]),
            "clean_paths": len(clean),
        }
        for attack, table in tables.items()
        for signal in (SIGNALS[0], BY_LENGTH, DEFAULT_SCORE, *SIGNALS[1:])
    ]
    return pd.DataFrame(rows)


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
    labels = {"caught": "Share of attacks caught"}
    plot = Plot(x="signal", y=("caught",), panels=("attack",), labels=labels, name="caught")
    note = "At the chosen false-alarm rate, among paths that damage leaves on the map."
    yield from usual_pictures(results, results.summary, plot, note)


STUDY = Study(
    "Which signals catch forged links and route leaks?",
    RouteAttacks,
    outputs,
    present,
    Roles(groups=("attack", "signal")),
)
