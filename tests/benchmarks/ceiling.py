"""How near `completion` comes to what no method can beat, on generated graphs.

The true coordinates give the exact chances of the missing links. The ceiling ranks nodes by their
votes in networks that are completed with those.

python -m tests.benchmarks.ceiling [--pairs N] [--graphs N]
"""

import argparse

import numpy as np

from tasks.api.graphs import remove_links
from tasks.geometry.sampling import sample_unseen_links
from tasks.graph.graph import Graph
from tasks.paths.evaluation import draw_pair
from tasks.paths.ranking import fit_method
from tasks.paths.trials import THRESHOLD, connected_core, draw_trials
from tasks.sources.generate import RandomHyperbolic
from tasks.support.ranking import precision_at
from tasks.support.statistics import mean_interval

NETWORKS = 48
MODELS = {"T 0.3, exponent 2.5": (0.3, 2.5), "T 0.75, exponent 2.1": (0.75, 2.1)}


def ceiling(true_map, observed, missing):
    networks = []
    for seed in range(NETWORKS):
        unseen = sample_unseen_links(true_map, observed, missing, seed)
        links = np.hstack([observed.links(), (unseen.sources, unseen.targets)])
        networks.append(
            draw_trials(Graph.from_links(observed.labels, *links), trials=64, seed=seed)
        )
    return lambda *pair: -sum(np.exp(-each.relevance(*pair) / THRESHOLD) for each in networks)


def precisions(model, missing, seed, pairs):
    full, true_map = model.graph_and_map(seed)
    observed, trials = remove_links(full, missing, seed=seed), draw_trials(full, seed=NETWORKS)
    methods = [
        ceiling(true_map, observed, missing),
        fit_method("completion", observed, missing=missing),
    ]
    core = connected_core(observed)
    for item in range(pairs):
        drawn = draw_pair(item, trials, core, THRESHOLD, seed)
        true, ends = drawn["node"], [drawn["source"], drawn["target"]]
        found = [scores(*ends) for scores in methods]
        yield [
            precision_at(len(true), each[true], np.delete(each, [*true, *ends])) for each in found
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--graphs", type=int, default=2)
    given = parser.parse_args()
    for name, (temperature, exponent) in MODELS.items():
        model = RandomHyperbolic(
            nodes=3000, mean_degree=8, temperature=temperature, exponent=exponent
        )
        for missing in 0.5, 0.9:
            rows = [
                row
                for seed in range(given.graphs)
                for row in precisions(model, missing, seed, given.pairs)
            ]
            best, ours = (mean_interval(column) for column in np.transpose(rows))
            print(
                f"{name}, {missing:.0%} missing: {ours.mean:.3f} ± {ours.high - ours.mean:.3f} "
                f"of {best.mean:.3f}, or {ours.mean / best.mean:.0%}"
            )
