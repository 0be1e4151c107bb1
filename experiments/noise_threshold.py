"""How much noise the geodesic bears, with each pair set against itself on the exact map."""

import numpy as np

from tasks.paths.map_methods import add_noise, near_geodesic
from tasks.protocol.stages import for_each
from tasks.protocol.study import Output, Study
from tasks.studies.paths.link_removal import LinkRemoval
from tasks.support.randomness import derive_seed
from tasks.support.ranking import precision_at


class Noisy(LinkRemoval):
    noise: float = 0.0
    """Uniform noise on the coordinates, as a share of the circle and of the disk's radius."""
    kept: float = 0.5
    """The share of the exact map's precision that `surplus` is counted from."""


def precision(network_map, truth):
    source, target, true = truth["source"][0], truth["target"][0], truth["node"]
    scores, true = near_geodesic(network_map, source, target), true[true >= 0]
    scores[[source, target]] = np.nan
    return precision_at(len(true), scores[true], np.delete(scores, true)) if len(true) else np.nan


def surplus(pair, truth, network_map, noise, kept, seed):
    exact = precision(network_map, truth)
    noisy = precision(add_noise(network_map, noise, derive_seed(seed, pair)), truth)
    return {"exact": exact, "surplus": noisy - kept * exact}


def outputs(case):
    given = {"truth": case.truth_stage(), "network_map": case.map_stage()}
    given |= {"noise": case.noise, "kept": case.kept, "seed": case.seed_for("noise")}
    yield Output(for_each(case.pair_count, surplus, **given), counted_as="trial")


STUDY = Study("At what noise is only this share of the precision kept?", Noisy, outputs)
