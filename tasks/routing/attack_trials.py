"""How many simulated attacks each signal catches, with thresholds set on other clean paths."""

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.routing.as_paths import AsPaths, clean_paths
from tasks.routing.attacks import Attack, World, simulate
from tasks.routing.scoring import checked_as_numbers, scorer_for
from tasks.routing.signals import SIGNALS, detection, signals_of
from tasks.routing.thresholds import calibrate, fewest_paths
from tasks.routing.topology import Topology
from tasks.support.errors import InputError
from tasks.support.randomness import stream
from tasks.support.statistics import auc

BY_LENGTH = "score-by-length"
"""The score under the thresholds of `geodesica routes --baseline`, which allow for path length."""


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
    real = [tuple(nodes[path].tolist()) for path in np.flatnonzero(held).tolist()]
    world = World.of(topology.graph, topology.relations(), real)
    drawn = {
        "calibration": paths.take(np.flatnonzero(~held)),
        "held-out": paths.take(np.flatnonzero(held)),
    }
    for attack in attacks:
        made = AsPaths.of(simulate(world, attack, count, stream(seed, attack)))
        drawn[attack] = AsPaths(made.offsets, numbers[made.numbers])
    return drawn


def detection_rates(
    topology: Topology, network_map: HyperbolicMap, drawn: dict[str, AsPaths], false_alarms: float
) -> pd.DataFrame:
    """A row per attack and signal. Shares are of the paths whose ASes are all on the map."""
    scorer = scorer_for(topology, network_map)
    tables = {
        name: pd.DataFrame(signals_of(scorer, paths)).dropna() for name, paths in drawn.items()
    }
    calibration, clean = tables.pop("calibration"), tables.pop("held-out")
    if min(len(calibration), len(clean)) < fewest_paths(false_alarms):
        raise InputError(
            f"Only {len(calibration) + len(clean):,} clean paths are on the map: too few for "
            f"'false_alarms' of {false_alarms:g}. Give more routes, or raise it."
        )
    thresholds = calibrate(
        calibration["score"].to_numpy(), calibration["length"].to_numpy(), false_alarms
    )

    def flagged(table: pd.DataFrame, signal: str) -> float:
        if signal == BY_LENGTH:
            return float((table["score"] > thresholds.at(table["length"])).mean())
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
        for signal in (SIGNALS[0], BY_LENGTH, *SIGNALS[1:])
    ]
    return pd.DataFrame(rows)
