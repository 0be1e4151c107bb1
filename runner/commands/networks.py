"""Commands on networks alone: `info` and `generate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import GRAPH, TABLE, Out, deliver, deliver_graph
from runner.commands.values import Seed
from runner.terminal import printable, remark
from tasks.support.errors import InputError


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


def _directed_only(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="With --directed")


def generate(
    nodes: Annotated[int, typer.Option(help="The number of nodes.")] = 1000,
    mean_degree: Annotated[float, typer.Option(help="Links a node; outgoing, if directed.")] = 10,
    exponent: Annotated[float, typer.Option(help="Of the power law of degrees, above 1.")] = 2.5,
    temperature: Annotated[float, typer.Option(help="From 0, most clustered, to below 1.")] = 0.5,
    dim: Annotated[int, typer.Option(help="Of the hyperbolic space; 2 is the disk.")] = 2,
    communities: Annotated[int | None, typer.Option(help="Gather the angles in so many.")] = None,
    directed: Annotated[bool, typer.Option("--directed", help="Two points a node.")] = False,
    exponent_in: Annotated[float | None, _directed_only("Of the in-degrees.")] = None,
    angle_agreement: Annotated[
        float | None, _directed_only("Of a node's two angles: 0 (default) to 1, equal.")
    ] = None,
    popularity_agreement: Annotated[
        float | None, _directed_only("Of a node's two radii: 0 (default) to 1.")
    ] = None,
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

    sided = {
        "exponent_in": exponent_in,
        "angle_agreement": angle_agreement,
        "popularity_agreement": popularity_agreement,
    }
    given = {name: value for name, value in sided.items() if value is not None}
    if given and not directed:
        raise InputError(f"--{next(iter(given)).replace('_', '-')} needs --directed. Add it.")
    model = {"mean_degree": mean_degree, "exponent": exponent, "temperature": temperature}
    model |= {"communities": communities} if communities is not None else {}
    graph, truth = generate_graph(nodes, dim=dim, directed=directed, seed=seed, **model, **given)
    isolated = int((graph.undirected().degrees == 0).sum())
    remark(f"{nodes:,} nodes ({isolated:,} without a link) and {graph.link_count:,} links.")
    deliver_graph(graph, out)
    if map_file is not None:
        save_map(truth, map_file)
        remark(f"Wrote the true map to {map_file}.")
