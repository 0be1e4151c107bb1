"""The embedder's CPU time on one core, beside peers given as commands.

python -m tests.benchmarks.embedding_speed GRAPH [--missing Q] [--dim D] [--peer NAME=COMMAND]...

In a command, {edges} is a plain edge list, {out} a scratch name, and {seed} the seed. With --cap,
a peer is stopped at X times our time, which gives a lower bound. A directed GRAPH (--directed) is
also embedded without its directions. --commands times the whole embed command, also as the first
one after installing, which compiles the kernels.
"""

import argparse
import math
import os
import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tasks.embedding.hyperbolic import embed
from tasks.io.read import read_graph
from tasks.support.threads import limit_threads
from tests.benchmarks.timing import timed


def call_seconds(graph, given, seed):
    return timed(embed, graph, dim=given.dim, missing=given.missing, seed=seed)[1]


def command_seconds(command, cap=None):
    """The command's CPU time on one core, and whether it reached the cap."""

    def limit():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if cap:
            resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(cap), math.ceil(cap) + 1))

    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, check=False)
    capped = bool(cap) and done.returncode == -signal.SIGXCPU
    if done.returncode and not capped:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stderr[-2000:]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, capped


def show(name, seconds, ours, capped=False):
    bound = "more than " if capped else ""
    each = ", ".join(f"{value:.2f}" for value in seconds)
    print(f"{name}: {bound}{np.mean(seconds):.2f} s ({each}), {bound}", end="")
    print(f"{np.mean(seconds) / ours:.2f} times the embedding call", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("--directed", action="store_true")
    parser.add_argument("--where", action="append", default=[])
    parser.add_argument("--missing", type=float, default=0.0)
    parser.add_argument("--dim", default="2")
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--commands", action="store_true")
    parser.add_argument("--cap", type=float)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    graph = read_graph(given.graph, directed=given.directed, where=given.where)
    plain, seeds = graph.undirected(), range(given.seeds)
    call_seconds(plain, given, 0)
    calls = [call_seconds(plain, given, seed) for seed in seeds]
    ours = np.mean(calls)
    print(f"{graph.node_count} nodes, {graph.link_count} links")
    show("embedding call", calls, ours)
    if graph.directed:
        show("directed call", [call_seconds(graph, given, seed) for seed in seeds], ours)
    with TemporaryDirectory() as folder:
        edges, out = Path(folder, "graph.edges"), Path(folder, "map")
        np.savetxt(edges, np.column_stack(plain.links()), fmt="%d")
        if given.commands:
            whole = [sys.executable, "-m", "runner", "embed", str(edges), "--out", f"{out}.csv"]
            show("whole command", [command_seconds(whole)[0] for _ in seeds], ours)
            first = command_seconds(["env", f"NUMBA_CACHE_DIR={folder}/kernels", *whole])
            show("first command", first[:1], ours)
        for name, command in (peer.split("=", 1) for peer in given.peer):
            runs = []
            for seed in seeds:
                filled = command.format(edges=edges, out=out, seed=seed + 1)
                runs.append(command_seconds(shlex.split(filled), given.cap and given.cap * ours))
                if runs[-1][1]:
                    break
            show(name, [seconds for seconds, _ in runs], ours, runs[-1][1])


if __name__ == "__main__":
    with limit_threads(1):
        main()
