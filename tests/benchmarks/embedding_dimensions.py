"""Maps in more dimensions: held-out links, the chosen dimension, true distances, and scale.

python -m tests.benchmarks.embedding_dimensions links|blur FOLDER [--splits N] [--dim D]
python -m tests.benchmarks.embedding_dimensions auto|scale
python -m tests.benchmarks.embedding_dimensions distances --nodes N --dim D [--peer NAME=COMMAND]...

FOLDER holds SEAL's NAME.mat and NAME_split_K.mat. In a command, {edges} is a plain edge list. It
writes either {out}.inf_coord, as D-Mercator does, or {out}: rows of a node, a point and a weight,
as WEmbed does.
"""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.io import loadmat
from scipy.stats import spearmanr

from tasks.embedding.hyperbolic import embed, sample_maps
from tasks.geometry.map_files import load_map
from tasks.geometry.sides import true_map
from tasks.graph.graph import Graph
from tasks.sources.generate import generate_graph
from tasks.support.ranking import auc
from tasks.support.threads import limit_threads
from tests.benchmarks.timing import command_seconds, timed


def splits(given):
    for name in "USAir", "NS", "PB", "Yeast", "Celegans", "Power", "Router", "Ecoli":
        nodes = loadmat(given.folder / f"{name}.mat")["net"].shape[0]
        for number in range(1, given.splits + 1):
            split = loadmat(given.folder / f"{name}_split_{number}.mat")
            seen, *tests = (
                split[part].astype(int).T - 1 for part in ("train_pos", "test_pos", "test_neg")
            )
            yield name, Graph.from_links(nodes, *seen), tests


def links(given):
    for name, graph, tests in splits(given):
        found, seconds = timed(embed, graph, dim=given.dim)
        yield {
            "case": name,
            "dim": found.dim,
            "seconds": seconds,
            "auc": 100 * auc(*(found.link_probability(*each) for each in tests)),
            "auc_by_distance": 100 * auc(*(-found.distance(*each) for each in tests)),
        }


def blur(given):
    def mean_auc(maps, tests):
        return 100 * auc(*(sum(each.link_probability(*pairs) for each in maps) for pairs in tests))

    for _, graph, tests in splits(given):
        best = embed(graph, components="largest")
        drawn = sample_maps(graph, chains=8, samples=1, components="largest")
        tests = [pairs[:, best.placed[pairs].all(axis=0)] for pairs in tests]
        kinds = {"bare law": [replace(best, blur=None)], "blurred": [best], "8 chains": drawn}
        yield from ({"case": name, "auc": mean_auc(maps, tests)} for name, maps in kinds.items())


def auto(given):
    for dim in 2, 3, 5:
        for seed, (nodes, temperature) in enumerate([(500, 0.5), (2000, 0.3), (2000, 0.7)]):
            graph = generate_graph(nodes, dim=dim, temperature=temperature, seed=seed + 1)[0]
            case = f"{dim} dimensions, {nodes} nodes, T {temperature}"
            yield {"case": case, "dim": embed(graph, dim="auto").dim}


def scale(given):
    for nodes in 10_000, 10_000, 100_000, 10_000, 10_000:
        graph = generate_graph(nodes, dim=4)[0]
        yield {"case": nodes, "seconds": timed(embed, graph, dim=4)[1]}


def distances(given):
    graph = generate_graph(given.nodes, dim=int(given.dim))[0]
    graph = graph.subgraph(graph.largest_component())
    truth, graph = true_map(graph), Graph.from_links(graph.node_count, *graph.links())
    a, b = np.triu_indices(graph.node_count, 1)

    def row(name, seconds, lengths):
        return {
            "case": name,
            "seconds": seconds,
            "rho": spearmanr(lengths, truth.distance(a, b))[0],
        }

    found, seconds = timed(embed, graph, dim=given.dim)
    yield row("Geodesica", seconds, found.distance(a, b))
    for name, command in (peer.split("=", 1) for peer in given.peer):
        with TemporaryDirectory() as folder:
            edges, out = Path(folder, "graph.edges"), Path(folder, "map")
            np.savetxt(edges, np.column_stack(graph.links()), fmt="%d")
            seconds = command_seconds(shlex.split(command.format(edges=edges, out=out)))
            if out.exists():
                rows = pd.read_csv(out, sep="[ ,]", header=None, index_col=0, engine="python")
                *axes, weight = rows.sort_index().to_numpy().T
                gaps = np.sqrt(sum((axis[a] - axis[b]) ** 2 for axis in axes))
                yield row(name, seconds, gaps / (weight[a] * weight[b]) ** (1 / len(axes)))
            else:
                yield row(name, seconds, load_map(f"{out}.inf_coord", graph).distance(a, b))


def main():
    cases = {each.__name__: each for each in (links, blur, auto, scale, distances)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", choices=cases)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--dim", default="auto")
    parser.add_argument("--nodes", type=int, default=400)
    parser.add_argument("--peer", action="append", default=[])
    given = parser.parse_args()
    for dim in 2, 3:
        embed(generate_graph(300)[0], dim=dim)
    table = pd.DataFrame(cases[given.cases](given))
    print(table.round(3).to_csv(sep="\t", index=False))
    if table.case.duplicated().any():
        print(table.groupby("case", sort=False).mean().round(2).to_csv(sep="\t"))


if __name__ == "__main__":
    with limit_threads(1):
        main()
