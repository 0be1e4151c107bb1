"""How good a map is: path-node precision, link prediction and greedy routing."""

import numpy as np

from tasks.geometry.hyperbolic import geodesic_distance
from tasks.geometry.sampling import has_links, sample_links
from tasks.geometry.sides import with_model
from tasks.paths.trials import draw_trials
from tasks.paths.truth import draw_pair
from tasks.support.statistics import average_precision, precision_at

RANKED_PAIRS = 1_000_000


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


def link_precision(network_map, seen, removed):
    """Average precision of the removed links among all unlinked pairs, nearest first.

    Only the nearest million pairs or more are ranked; a link beyond them counts as 0.
    """
    lengths = network_map.distance(*removed.links())
    cut = np.nanquantile(lengths, 0.25)
    while len((near := sample_links(with_model(network_map, cut, 0), 0)).words) < RANKED_PAIRS:
        if cut > np.nanmax(lengths):
            break
        cut += 1
    ends = near.sources, near.targets
    apart = ~has_links(seen, *ends) & ~has_links(removed, *ends)
    others = network_map.distance(near.sources[apart], near.targets[apart])
    return average_precision(np.where(lengths < cut, -lengths, np.nan), -others)


def greedy_success(network_map, graph, pairs, seed):
    """The share of packets that arrive by always hopping to the neighbour nearest the target.

    One that comes back to a node is lost.
    """
    random, core = np.random.default_rng(seed), graph.largest_component()
    arrived = 0
    for node, target in (random.choice(core, 2, replace=False) for _ in range(pairs)):
        visited = set()
        while node != target and node not in visited:
            visited.add(node)
            around = graph.neighbours(node)
            nearest = around[np.argmin(network_map.distance(around, target))]
            node = target if target in around else nearest
        arrived += node == target
    return arrived / pairs
