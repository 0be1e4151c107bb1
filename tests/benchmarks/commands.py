"""The CPU seconds of every command on a network, and of its Python function, on six kinds of one.

python -m tests.benchmarks.commands [--scale 0.1] [--only embed,fit] [--graphs star] [--no-commands]

A function gets the graph and the map in memory, and does not draw unless that is its job.
`--scale` multiplies the numbers of nodes. A command is stopped after five CPU minutes.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pandas as pd

import geodesica as g
from tasks.support.threads import limit_threads
from tests.benchmarks.timing import command_seconds, timed

# Nodes, and what gives the two ends of the links among so many.
NETWORKS = {
    "tiny": (40, lambda n: g.generate_graph(max(n, 40), seed=7)[0].links()),
    "usual": (5_000, lambda n: g.generate_graph(n, seed=7)[0].links()),
    "large": (100_000, lambda n: g.generate_graph(n, seed=7)[0].links()),
    "chain": (20_000, lambda n: (np.arange(n - 1), np.arange(1, n))),
    "star": (10_000, lambda n: (np.zeros(n - 1, int), np.arange(1, n))),
    "dense": (1_000, lambda n: np.triu(np.random.default_rng(7).random((n, n)) < 0.3, 1).nonzero()),
}
JOBS = {
    "info {links}": lambda x: g.graph_info(x.links),
    "generate --nodes {nodes} --out {out}.csv": lambda x: g.generate_graph(x.nodes),
    "embed {links} --out {out}.csv": lambda x: g.embed(x.graph),
    "embed {links} --dim 4 --out {out}.csv": lambda x: g.embed(x.graph, dim=4),
    "embed {links} --method node2vec --out {out}.csv": lambda x: g.node_vectors(x.graph),
    "place {new} --map {map_file}": lambda x: g.place_nodes(x.map, x.new),
    "explore {links} --map {map_file} --out {out}.html": lambda x: g.explore(x.graph, x.map),
    "fit {links}": lambda x: g.fit_report(x.graph),
    "links {map_file} {a} {b}": lambda x: g.link_table(x.map, [(x.a, x.b)]),
    "align {map_file} {map_file}": lambda x: g.align_maps(x.map, x.map),
    "draw {map_file} --graph {links} --out {out}.png": lambda x: g.draw_map(x.map, x.graph).savefig(
        f"{x.out}.png"
    ),
    "import-map {bare} --graph {links} --out {out}.csv": lambda x: g.import_map(x.bare, x.graph),
    "analyse {map_file} --graph {links}": lambda x: g.analyse_map(x.map, graph=x.graph),
    "backbone {flows} --weight flow": lambda x: g.backbone(x.flows, weight="flow"),
    "predict {links}": lambda x: g.missing_links(x.graph),
    "paths {links} {a} {b}": lambda x: g.fit_paths(x.graph).between(x.a, x.b),
    "check-paths {links}": lambda x: g.check_methods(x.graph),
    "relevance {links} {a} {b}": lambda x: g.path_relevance(x.graph, [(x.a, x.b)]),
    "routes {links} {routes}": lambda x: g.check_routes(x.graph, x.routes),
    "topology {routes}": lambda x: g.links_in_routes(x.routes),
    "pathway {links} {genes}": lambda x: g.find_pathway(x.graph, x.genes),
    "mds {links}": lambda x: g.travel_time_map(x.graph, hops=True),
    "embeddable {links}": lambda x: g.embeddability(x.graph, hops=True),
}


def inputs(folder, ends):
    """The files of one network, and what the functions take in their place."""
    names = "links", "flows", "new", "map_file", "bare", "routes", "genes"
    x = SimpleNamespace(out=folder / "out", **{name: folder / f"{name}.csv" for name in names})
    links = pd.DataFrame(np.column_stack(ends) + 1, columns=["source", "target"])
    links.to_csv(x.links, index=False)
    links.assign(flow=np.random.default_rng(7).pareto(1, len(links))).to_csv(x.flows, index=False)
    links.head(20).assign(target=lambda rows: rows.index + 10**7).to_csv(x.new, index=False)
    links.head(1000).to_csv(x.routes, sep=" ", header=False, index=False)
    x.graph = g.read_graph(x.links)
    x.map, x.nodes = g.embed(x.graph), x.graph.node_count
    g.save_map(x.map, x.map_file)
    g.map_table(x.map)[["node", "r", "theta"]].to_csv(x.bare, index=False)
    connected = x.graph.labels[x.graph.largest_component()]
    x.a, x.b = connected[1], connected[-1]
    x.genes.write_text("\n".join(map(str, connected[1:11])))
    return x


def seconds(command, x, whole):
    try:
        with limit_threads(1):
            found = f"{timed(JOBS[command], x)[1]:.2f}"
    except g.InputError:
        return "refused"
    words = [sys.executable, "-m", "runner", *command.format(**vars(x)).split()]
    return f"{command_seconds(words, 300):.1f} / {found}" if whole else found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--only", default="")
    parser.add_argument("--graphs", default=",".join(NETWORKS))
    parser.add_argument("--no-commands", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        networks = {}
        for name in ["tiny", *given.graphs.split(",")]:
            (own := Path(folder, name)).mkdir(exist_ok=True)
            nodes, links = NETWORKS[name]
            networks[name] = inputs(own, links(int(nodes * given.scale)))
        print(" " * 24, *(f"{name} {x.nodes}".rjust(14) for name, x in networks.items()))
        for command in JOBS:
            if not given.only or command.split()[0] in given.only.split(","):
                seconds(command, networks["tiny"], whole=False)  # loads the kernels
                name = command.replace(" {links}", "").split(" {")[0].split(" --out")[0]
                row = (seconds(command, x, not given.no_commands) for x in networks.values())
                print(name.ljust(24), *(cell.rjust(14) for cell in row), flush=True)


if __name__ == "__main__":
    main()
