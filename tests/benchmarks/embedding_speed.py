"""The embedder's wall and CPU time on one thread and on all, beside peers given as commands.

python -m tests.benchmarks.embedding_speed GRAPH [--method node2vec] [--peer NAME=COMMAND]...

Wall times need an idle machine. A directed GRAPH (--directed) is also embedded without its
directions. --commands times the whole embed command, and --first the first one after installing,
which compiles the kernels. In a peer's command, {edges} is a plain edge list and {out} a scratch
name. A peer runs once. With --cap it is stopped after so many CPU seconds, for a lower bound.
"""

import argparse
import shlex
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from tasks.embedding.hyperbolic import embed
from tasks.embedding.vectors import embed_walks
from tasks.io.read import read_graph
from tasks.support.threads import limit_threads, thread_count
from tests.benchmarks.timing import command_seconds, timed


def show(name, cpu_seconds, runs, beside=None):
    """Print the mean times of `cpu_seconds(seed)`, and return the wall time."""
    start = perf_counter()
    cpu = np.mean([cpu_seconds(seed) for seed in range(runs)])
    wall = (perf_counter() - start) / runs
    ratio = f", {wall / beside[1]:.2f} times {beside[0]}" if beside else ""
    print(f"{name}: {wall:.2f} s of wall time{ratio}; {cpu:.2f} CPU seconds", flush=True)
    return name, wall


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("--directed", action="store_true")
    parser.add_argument("--where", action="append", default=[])
    parser.add_argument("--method", default="hyperbolic")
    parser.add_argument("--missing", type=float, default=0.0)
    parser.add_argument("--dim", default="2")
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--commands", action="store_true")
    parser.add_argument("--first", action="store_true")
    parser.add_argument("--cap", type=int)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    graph = read_graph(given.graph, directed=given.directed, where=given.where)
    plain, runs = graph.undirected(), given.seeds
    print(f"{graph.node_count:,} nodes, {graph.link_count:,} links, {thread_count()} cores")
    if given.method == "hyperbolic":
        call = warm_up = partial(embed, dim=given.dim, missing=given.missing)
    else:
        call = partial(embed_walks, method=given.method)
        warm_up = partial(call, walks=1, length=2)
    warm_up(plain)

    def call_seconds(seed, graph=plain):
        return timed(call, graph, seed=seed)[1]

    ours = show("the call", call_seconds, runs)
    with limit_threads(1):
        show("the call on one thread", call_seconds, runs, ours)
    if graph.directed:
        show("the directed call", partial(call_seconds, graph=graph), runs, ours)
    with TemporaryDirectory() as folder:
        edges, out = Path(folder, "graph.edges"), Path(folder, "map")
        np.savetxt(edges, np.column_stack(plain.links()), fmt="%d")
        whole = [sys.executable, "-m", "runner", "embed", edges, "--method", given.method]
        whole += ["--out", f"{out}.csv"]
        if given.commands:
            ours = show("the whole command", lambda _: command_seconds(whole), runs, ours)
        if given.first:
            first = ["env", f"NUMBA_CACHE_DIR={folder}/kernels", *whole]
            show("the first command", lambda _: command_seconds(first), 1, ours)
        for name, command in (peer.split("=", 1) for peer in given.peer):
            words = shlex.split(command.format(edges=edges, out=out))
            show(name, lambda _, words=words: command_seconds(words, given.cap), 1, ours)


if __name__ == "__main__":
    main()
