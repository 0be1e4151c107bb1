"""The random hyperbolic graph generator beside NetworKit's, in CPU time on one thread.

python -m tests.benchmarks.generator [NODES]
"""

import sys

import networkit

from tasks.sources.generate import generate_graph
from tests.benchmarks.timing import timed


def main(nodes):
    networkit.setNumberOfThreads(1)
    networkit.setSeed(1, False)
    generate_graph(100)
    print(f"{nodes:,} nodes, mean degree 10 asked: seconds (mean degree found)")
    for exponent, temperature in (2.5, 0), (2.5, 0.5):
        (graph, _), ours = timed(generate_graph, nodes, exponent=exponent, temperature=temperature)
        generator = networkit.generators.HyperbolicGenerator(nodes, 10, exponent, temperature)
        peer, theirs = timed(generator.generate)
        print(
            f"exponent {exponent}, T {temperature}: ours {ours:.2f} ({graph.degrees.mean():.2f}), "
            f"NetworKit {theirs:.2f} ({2 * peer.numberOfEdges() / nodes:.2f}), "
            f"ratio {theirs / ours:.1f}",
        )
    (graph, _), ours = timed(generate_graph, 1_000_000)
    print(f"1,000,000 nodes, exponent 2.5, T 0.5: ours {ours:.2f} ({graph.degrees.mean():.2f})")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
