"""Decoding MRT against bgpdump, scoring against a numpy loop, memory, and a baseline's cost.

python -m tests.benchmarks.routes

Needs GEODESICA_DATA. Times are CPU times on one thread.
"""

import bz2
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tasks.api.routes import stream_routes
from tasks.embedding.hyperbolic import embed
from tasks.geometry.map_files import save_map
from tasks.io.table_files import write_tables
from tasks.routing.as_paths import clean_paths
from tasks.routing.baseline import load_baseline, read_clean_routes, save_baseline
from tasks.routing.scoring import scorer_for
from tasks.routing.topology import read_topology
from tests.benchmarks.reading import peak_gigabytes
from tests.benchmarks.timing import timed
from tests.routing.internet import read_routes
from tests.routing.oracle import score_of, stretch_of

DATA = Path(os.environ["GEODESICA_DATA"])
TOPOLOGY = DATA / "internet/20161101.as-rel.txt.bz2"
RIB = DATA / "bgp/routeviews.route-views.jinx.ribs.1401487200.bz2"


def decoding():
    routes, ours = timed(read_routes, RIB)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["bgpdump", "-m", RIB], stdout=subprocess.DEVNULL, check=True)
    peer = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{len(routes):,} routes from MRT in {ours:.1f} s; bgpdump -m takes {peer:.1f} s")
    return routes


def learning(scorer):
    clean, reading = timed(read_clean_routes, scorer, RIB, 0.01)
    learnt, seconds = timed(clean.learn, 0.01, seed=0)
    print(f"Reading and learning from {len(clean.paths):,} paths takes {reading + seconds:.1f} s")
    _, seconds = timed(learnt.judge.weigh, clean.paths)
    print(f"The learnt score takes {seconds / len(clean.paths) * 1e6:.0f} us a path")
    with tempfile.TemporaryDirectory() as folder:
        save_baseline(learnt, file := Path(folder, "saved"))
        _, seconds = timed(load_baseline, file, scorer.topology)
        print(f"Saved, it takes {file.stat().st_size / 1e6:.0f} MB, and {seconds:.1f} s to load")


def compare(scorer, texts, name):
    paths = clean_paths(texts, scorer.numbers).paths
    paths = paths.take(np.flatnonzero(~np.isnan(scorer.score(paths).stretch)))
    scores, ours = timed(scorer.score, paths, repeats=7)
    chosen = np.random.default_rng(1).choice(len(paths), 3000, replace=False)
    nodes = [scorer.nodes(paths[path]) for path in chosen]
    graph, relations = scorer.topology.graph, scorer.relations
    both, loop = timed(
        lambda: [score_of(graph, relations, scorer.map, each) for each in nodes], repeats=2
    )
    _, short_loop = timed(lambda: [stretch_of(scorer.map, each) for each in nodes], repeats=2)
    np.testing.assert_allclose(both, np.column_stack([scores.stretch, scores.score])[chosen], 1e-6)
    ours, loop, short_loop = ours / len(paths), loop / len(nodes), short_loop / len(nodes)
    print(
        f"{len(paths):,} {name}: {ours * 1e6:.2f} us a path; numpy loop {loop * 1e6:.0f} us "
        f"({loop / ours:.0f} times), or {short_loop * 1e6:.0f} us for stretch alone "
        f"({short_loop / ours:.0f} times)"
    )


def check_file(routes, map_file):
    stream = stream_routes(TOPOLOGY, routes, network_map=map_file)
    _, seconds = timed(write_tables, stream, Path(map_file).with_name("verdicts.parquet"))
    count = stream.totals.verdicts.total()
    print(f"{count:,} routes, from MRT to Parquet: {seconds:.1f} s, {peak_gigabytes():.2f} GB")


def main():
    topology = read_topology(TOPOLOGY)[0]
    scorer = scorer_for(topology, embed(topology.graph))
    routes = decoding()
    learning(scorer)
    compare(scorer, routes["path"], "routes")
    compare(scorer, routes["path"].drop_duplicates(), "distinct paths")
    records = bz2.decompress(RIB.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        save_map(scorer.map, Path(folder, "map.csv"))
        for copies in (1, 5):
            with Path(folder, "routes.mrt").open("wb") as file:
                file.writelines([records] * copies)
            child = [sys.executable, "-m", __spec__.name, file.name, Path(folder, "map.csv")]
            subprocess.run(child, check=True)


if __name__ == "__main__":
    check_file(*sys.argv[1:]) if sys.argv[1:] else main()
