"""The embedder on generated graphs: inferred temperature, and cost up to a million nodes.

python -m tests.benchmarks.embedding_generated temperature|scale [--seeds N]
"""

import argparse
import resource

import pandas as pd

from tasks.api.graphs import remove_links
from tasks.embedding.hyperbolic import embed
from tasks.geometry.alignment import angle_correlation
from tasks.geometry.sides import largest_component_of
from tasks.sources.generators.hyperbolic import RandomHyperbolic
from tasks.support.threads import limit_threads
from tests.benchmarks.timing import timed


def measure(nodes, temperature, missing, seed):
    model = RandomHyperbolic(nodes=nodes, mean_degree=10, exponent=2.5, temperature=temperature)
    graph = model.generate(seed)
    seen = remove_links(graph, missing, seed=seed) if missing else graph
    network_map, seconds = timed(embed, seen, missing=missing, seed=seed)
    return {
        "nodes": nodes,
        "temperature": temperature,
        "missing": missing,
        "links": graph.link_count,
        "seconds": seconds,
        "inferred": network_map.temperature,
        "exponent": network_map.exponent,
        "angles": angle_correlation(
            largest_component_of(network_map).theta, graph.attributes["theta"]
        ),
        "peak_GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
    }


CASES = {
    "temperature": [(5000, t / 10, missing) for t in range(2, 9) for missing in (0.0, 0.5)],
    "scale": [(nodes, 0.5, 0.0) for nodes in (10_000, 100_000, 1_000_000)],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", choices=CASES)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    measure(1000, 0.5, 0.0, 0)
    rows = [measure(*case, seed) for case in CASES[given.cases] for seed in range(given.seeds)]
    table = pd.DataFrame(rows).assign(error=lambda t: (t.inferred - t.temperature).abs())
    groups = table.groupby(["nodes", "temperature", "missing"])
    worst = groups.agg({"error": "max", "peak_GB": "max"})
    print(groups.mean().assign(**worst).round(3).to_csv(sep="\t"))


if __name__ == "__main__":
    with limit_threads(1):
        main()
