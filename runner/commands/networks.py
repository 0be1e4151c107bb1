"""Commands on networks alone: `info` and `generate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import GRAPH, TABLE, Out, deliver, deliver_graph
from runner.commands.values import Seed, takes_options
from runner.terminal import printable, remark
from tasks.sources.options import DirectedOptions


@reads_graph
def info(
    graph: GraphFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    out: Out = None,
    graphml: Annotated[
        Path | None,
        GRAPH,
        typer.Option(help="Also write the graph, as it was understood, as GraphML."),
    ] = None,
) -> None:
    """Say how a network file was understood, with its size, components, degrees and clustering."""
    import pandas as pd

    from tasks.api.info import graph_info

    reading = graph.read_with_account()
    facts = graph_info(reading)
    if as_json:
        print(json.dumps(asdict(facts), indent=2))
    elif out is None:
        print(printable(repr(facts)))
    if out is not None:
        numbers = {
            name: each for name, each in vars(facts).items() if isinstance(each, int | float)
        }
        deliver(pd.DataFrame([numbers]), out)
    if graphml is not None:
        from tasks.io.graphml import save_graphml

        save_graphml(reading.graph, graphml)
        remark(f"Wrote {graphml}.")


@takes_options(DirectedOptions)
def generate(
    *,
    nodes: Annotated[int, typer.Option(help="The number of nodes.")] = 1000,
    directed: Annotated[bool, typer.Option("--directed", help="Two points a node.")] = False,
    options: dict[str, Any],
    seed: Seed = 0,
    out: Annotated[
        Path | None,
        GRAPH,
        typer.Option(help="Write the graph here (.csv, .tsv, .parquet or .graphml)."),
    ] = None,
    map_file: Annotated[
        Path | None, TABLE, typer.Option("--map", help="Write the true coordinates here, as a map.")
    ] = None,
) -> None:
    """Generate a random hyperbolic graph with its true coordinates."""
    from tasks.geometry.map_files import save_map
    from tasks.sources.generate import generate_graph

    graph, truth = generate_graph(nodes, directed=directed, seed=seed, **options)
    isolated = int((graph.undirected().degrees == 0).sum())
    remark(f"{nodes:,} nodes ({isolated:,} without a link) and {graph.link_count:,} links.")
    deliver_graph(graph, out)
    if map_file is not None:
        save_map(truth, map_file)
        remark(f"Wrote the true map to {map_file}.")
