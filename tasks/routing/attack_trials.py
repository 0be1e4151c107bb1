"""How many simulated attacks each signal catches, with thresholds set on other clean paths."""

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.routing.as_paths import AsPaths, clean_paths
from tasks.routing.attacks import Attack, World, simulate
from tasks.routing.baseline import calibrate_on
from tasks.routing.scoring import checked_as_numbers, scorer_for
from tasks.routing.signals import SIGNALS, detection, signals_of
from tasks.routing.thresholds import fewest_paths
from tasks.routing.topology import Topology
from tasks.support.errors import InputError, option
from tasks.support.randomness import derive_seed, stream
from tasks.support.statistics import auc

BY_LENGTH = "score-by-length"
"""The score under the thresholds of `geodesica routes --baseline`, which allow for path length."""
DEFAULT_SCORE = "default-score"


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
        made = simulate(world, attack, count, derive_seed(seed, attack)).nodes
        if len(made) < count:
            raise InputError(
                f"These routes and this topology allow too few paths of the attack {attack!r}. "
                "Leaks need a topology with relationships, such as CAIDA's; else leave them out "
                f"of {option('attacks')}."
            )
        drawn[attack] = AsPaths(made.offsets, numbers[made.numbers])
    return drawn


def detection_rates(
    topology: Topology,
    network_map: HyperbolicMap,
    drawn: dict[str, AsPaths],
    false_alarms: float,
    seed: int,
) -> pd.DataFrame:
    """A row per attack and signal. Shares are of the paths whose ASes are all on the map.

    `score` is learnt from the calibration paths alone, as the command does from a baseline.
    """
    scorer = scorer_for(topology, network_map)
    tables = {
        name: pd.DataFrame(signals_of(scorer, paths)).dropna() for name, paths in drawn.items()
    }
    calibration, clean = tables["calibration"], tables["held-out"]
    if min(len(calibration), len(clean)) < fewest_paths(false_alarms):
        raise InputError(
            f"Only {len(calibration) + len(clean):,} clean paths are on the map: too few for "
            f"{option('false_alarms')} of {false_alarms:g}. Give more routes, or raise it."
        )
    placed = {name: drawn[name].take(table.index.to_numpy()) for name, table in tables.items()}
    learnt = calibrate_on(scorer, placed["calibration"], false_alarms, seed)
    for name, table in tables.items():
        table[DEFAULT_SCORE] = table["score"]
        table["score"] = (learnt.detector or scorer).score(placed[name]).score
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
