"""Path relevance beside two igraph searches on a ready-thinned graph, per trial, on one core.

python -m tests.benchmarks.relevance [GRAPH] [--directed] [--removal Q] [--pairs N] [--lengths]
"""

import argparse

import numpy as np

from tasks.api.graphs import remove_links
from tasks.io.read import read_graph
from tasks.paths.relevance import path_relevance
from tasks.paths.trials import draw_trials
from tasks.support.threads import limit_threads
from tests.benchmarks.timing import timed
from tests.paths.oracles import with_lengths

TRIALS = 1024
PEER_PAIRS = 200


def arguments(description, rate, pairs):
    """The graph and the other arguments of this benchmark and of `completion`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("graph", nargs="?", default="as-22july06")
    parser.add_argument("--directed", action="store_true")
    parser.add_argument(rate, type=float, default=0.5)
    parser.add_argument("--pairs", type=int, default=pairs)
    parser.add_argument("--lengths", action="store_true", help="uniform random lengths")
    given = parser.parse_args()
    graph = read_graph(given.graph, directed=given.directed)
    return with_lengths(graph, np.linspace(0, 1, 1_000_001)[1:]) if given.lengths else graph, given


def main():
    graph, given = arguments(__doc__, "--removal", pairs=1000)
    core = graph.largest_component(strong=given.directed)
    sources, targets = np.random.default_rng(0).choice(core, (2, given.pairs))

    thinned = remove_links(graph, given.removal)
    network = thinned.to_igraph()
    weights = thinned.link_weights().tolist() if given.lengths else None

    def two_searches():
        for source, target in zip(sources[:PEER_PAIRS], targets, strict=False):
            network.distances(source, mode="out", weights=weights)
            network.distances(target, mode="in", weights=weights)

    trials = draw_trials(graph, trials=TRIALS, removal=given.removal)
    trials.relevance(sources[0], targets[0])
    pairs = list(zip(graph.labels[sources], graph.labels[targets], strict=True))
    peer = timed(two_searches)[1] / min(PEER_PAIRS, given.pairs)
    ends = np.column_stack([sources, targets])
    _, searches = timed(lambda: [trials.count_on_paths(*pair) for pair in ends])
    with limit_threads(1):
        _, whole = timed(path_relevance, graph, pairs, trials=TRIALS, removal=given.removal)

    print(f"{graph}, {given.pairs:,} pairs, {TRIALS:,} trials, removal {given.removal:g}")
    print(f"{'igraph, two searches':<40}{peer * 1e6:10.2f} us a trial")
    for name, total in [("searches alone", searches), ("with the table", whole)]:
        each = total / given.pairs / TRIALS
        print(f"{'Geodesica, ' + name:<40}{each * 1e6:10.2f} us a trial {peer / each:8,.0f}x")


if __name__ == "__main__":
    main()
