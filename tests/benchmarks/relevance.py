"""Path relevance beside two igraph searches on a ready-thinned graph, per trial, on one core.

python -m tests.benchmarks.relevance [GRAPH] [--directed] [--removal Q] [--pairs N]
"""

import argparse
from time import process_time

import numpy as np

from tasks.graph.bundled import BUNDLED
from tasks.graph.damage import remove_links
from tasks.graph.reading.read import read_graph
from tasks.paths.relevance import path_relevance
from tasks.paths.trials import thin
from tasks.threads import limit_threads

TRIALS = 1024
PEER_PAIRS = 200


def seconds(function, *arguments, **options):
    start = process_time()
    function(*arguments, **options)
    return process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", default=BUNDLED["as-22july06"])
    parser.add_argument("--directed", action="store_true")
    parser.add_argument("--removal", type=float, default=0.5)
    parser.add_argument("--pairs", type=int, default=1000)
    given = parser.parse_args()
    graph = read_graph(given.graph, directed=given.directed)
    core = graph.largest_component(strong=given.directed)
    sources, targets = np.random.default_rng(0).choice(core, (2, given.pairs))

    network = remove_links(graph, given.removal).to_igraph()

    def two_searches():
        for source, target in zip(sources[:PEER_PAIRS], targets, strict=False):
            network.distances(source, mode="out")
            network.distances(target, mode="in")

    trials = thin(graph, trials=TRIALS, removal=given.removal)
    trials.relevance(sources[0], targets[0])
    pairs = list(zip(graph.labels[sources], graph.labels[targets], strict=True))
    peer = seconds(two_searches) / min(PEER_PAIRS, given.pairs)
    searches = seconds(trials.count_on_paths, sources, targets)
    with limit_threads(1):
        whole = seconds(path_relevance, graph, pairs, trials=TRIALS, removal=given.removal)

    print(f"{graph}, {given.pairs:,} pairs, {TRIALS:,} trials, removal {given.removal:g}")
    print(f"{'igraph, two searches':<40}{peer * 1e6:10.2f} us a trial")
    for name, total in [("searches alone", searches), ("with thinning and the table", whole)]:
        each = total / given.pairs / TRIALS
        print(f"{'Geodesica, ' + name:<40}{each * 1e6:10.2f} us a trial {peer / each:8,.0f}x")


if __name__ == "__main__":
    main()
