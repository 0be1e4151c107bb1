"""The embedder's maps beside peers' maps, on networks that lost half their links.

python -m tests.benchmarks.embedding_quality INPUTS [--maps FOLDER] [--seeds N] [--pairs N]

INPUTS holds the edge lists NAME.edges.gz and NAME_half.edges.gz and, if true coordinates are
known, NAME.truth.gz (node r theta). A peer's map is FOLDER/PEER__INPUT.tsv.gz (node r theta).
"""

import argparse
from pathlib import Path

import pandas as pd

from tasks.embedding.hyperbolic import AS_IN_PAPERS, embed
from tasks.geometry.alignment import angle_correlation
from tasks.geometry.map_import import import_map
from tasks.geometry.sampling import has_links
from tasks.geometry.sides import on_labels
from tasks.graph.damage import on_nodes_of
from tasks.io.read import read_graph
from tasks.support.threads import limit_threads
from tests.embedding.scores import greedy_success, link_precision, path_precision, true_paths


def read_points(path, labels):
    return on_labels(import_map(path, layout="r"), labels)


def maps_of(name, graph, missing, given):
    for seed in range(given.seeds):
        yield (
            embed(graph, missing=missing, seed=seed, **AS_IN_PAPERS),
            {"input": name, "embedder": "ours"},
        )
    for path in sorted(given.maps.glob(f"*__{name}.tsv.gz")) if given.maps else []:
        yield read_points(path, graph.labels), {"input": name, "embedder": path.name.split("__")[0]}


def half_rows(name, given):
    full = read_graph(given.inputs / f"{name}.edges.gz")
    seen = on_nodes_of(read_graph(given.inputs / f"{name}_half.edges.gz"), full)
    sources, targets = full.links()
    inside = (seen.degrees[sources] > 0) & (seen.degrees[targets] > 0)
    removed = full.keep_links(inside & ~has_links(seen, sources, targets))
    truths, truth_file = true_paths(full, seen, given.pairs, 0), given.inputs / f"{name}.truth.gz"
    for network_map, row in maps_of(f"{name}_half", seen, 0.5, given):
        row["precision"] = path_precision(network_map, truths)
        row["AP"] = link_precision(network_map, seen, removed)
        if truth_file.exists():
            true_theta = read_points(truth_file, full.labels).theta
            row["angles"] = angle_correlation(network_map.theta, true_theta)
        yield row


def routing_rows(name, given):
    graph = read_graph(given.inputs / f"{name}.edges.gz")
    for network_map, row in maps_of(name, graph, 0.0, given):
        yield row | {"greedy": greedy_success(network_map, graph, 2 * given.pairs, 0)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=Path)
    parser.add_argument("--maps", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--pairs", type=int, default=3000)
    parser.add_argument("--route", default="as", help="the complete network to route on")
    given = parser.parse_args()
    names = [path.name.split("_half")[0] for path in sorted(given.inputs.glob("*_half.edges.gz"))]
    rows = [row for name in names for row in half_rows(name, given)]
    table = pd.DataFrame([*rows, *routing_rows(given.route, given)])
    groups = table.groupby(["input", "embedder"], sort=False)
    half_range = (groups.max() - groups.min()) / 2
    print(groups.mean().join(half_range.add_suffix("_half_range")).round(3).to_csv(sep="\t"))


if __name__ == "__main__":
    with limit_threads(1):
        main()
