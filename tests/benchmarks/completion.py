"""What a pair costs once `completion` is fitted, beside its 1,024-trial path relevance.

python -m tests.benchmarks.completion [GRAPH] [--directed] [--missing Q] [--pairs N]
"""

import argparse
from time import process_time

import numpy as np

from tasks.graph.bundled import BUNDLED
from tasks.graph.damage import remove_links
from tasks.graph.reading.read import read_graph
from tasks.paths.answers.finder import fit_paths
from tasks.paths.ranking import fit_method
from tasks.paths.trials import thin
from tasks.paths.truth import connected_core
from tasks.threads import limit_threads
from tests.benchmarks.relevance import seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", default=BUNDLED["as-22july06"])
    parser.add_argument("--directed", action="store_true")
    parser.add_argument("--missing", type=float, default=0.5)
    parser.add_argument("--pairs", type=int, default=500)
    given = parser.parse_args()
    full = read_graph(given.graph, directed=given.directed)
    observed = remove_links(full, given.missing)
    pairs = np.random.default_rng(0).choice(connected_core(observed), (given.pairs, 2))
    labels = [tuple(full.labels[pair]) for pair in pairs]

    fit_method("completion", remove_links(full, 0.97), missing=0.5)(*pairs[0])  # loads the kernels
    start = process_time()
    finder = fit_paths(observed, missing=given.missing)
    print(f"{full}, {given.missing:.0%} missing: fitted in {process_time() - start:.1f} s")
    whole, seen = thin(full), thin(observed)
    timed = {
        "relevance, full graph": lambda: [whole.relevance(*pair)[0] for pair in pairs],
        "relevance, observed graph": lambda: [seen.relevance(*pair)[0] for pair in pairs],
        "completion, every score": lambda: [finder.scores(*pair)[0] for pair in pairs],
        "completion, answer table": lambda: finder.answer(labels),
    }
    costs = {name: min(seconds(work) for _ in range(2)) for name, work in timed.items()}
    for name, cost in costs.items():
        ratio = cost / costs["relevance, full graph"]
        print(f"{name:<28}{cost / given.pairs * 1e3:7.2f} ms a pair {ratio:6.2f}x")


if __name__ == "__main__":
    with limit_threads(1):
        main()
