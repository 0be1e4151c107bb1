"""How good a map is: the precision of the path nodes near its geodesics."""

import numpy as np

from tasks.paths.evaluation import draw_pair
from tasks.paths.trials import draw_trials
from tasks.support.ranking import precision_at
from tests.geometry.formulas import geodesic_distance


def true_paths(full, seen, pairs, seed):
    """Random pairs of the seen graph's largest component, each with its true path nodes."""
    trials, core = draw_trials(full, seed=seed), seen.largest_component()
    return [draw_pair(item, trials, core, 0.05, seed) for item in range(pairs)]


def path_precision(network_map, truths):
    nodes = np.flatnonzero(network_map.placed)
    points, score = network_map.point(nodes), np.full(len(network_map.labels), np.nan)
    found = []
    for truth in truths:
        ends = [truth["source"], truth["target"]]
        score[nodes] = -geodesic_distance(*map(network_map.point, ends), points)
        score[ends] = np.nan
        true, k = score[truth["node"]], len(truth["node"])
        score[truth["node"]] = np.nan
        found.append(precision_at(k, true, -np.partition(-score, k)[: k + 1]))
    return float(np.mean(found))
