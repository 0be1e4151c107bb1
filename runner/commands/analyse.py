"""The `analyse` and `backbone` commands."""

from pathlib import Path
from typing import Annotated

import typer

from runner.commands.console import deliver, deliver_graph, save_plot, show
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.map_input import MapFile, may_read_graph, read_for_map
from runner.commands.outputs import GRAPH, TABLE, Plot
from runner.commands.values import Seed, names_in
from runner.terminal import remark


@may_read_graph
def analyse(
    graph: GraphFile | None,
    map_file: MapFile,
    node_data: Annotated[
        Path | None, typer.Option(help="A table with a row for each node, or JSON groups.")
    ] = None,
    attributes: Annotated[
        str, typer.Option(help="Columns of numbers to correlate with the radii.", metavar="A,B")
    ] = "",
    position: Annotated[
        str, typer.Option(help="Columns that place a node, such as lat,lon.", metavar="A,B")
    ] = "",
    groups: Annotated[
        str | None, typer.Option(help="The column of known groups.", metavar="NAME")
    ] = None,
    sectors: Annotated[int, typer.Option(help="Into how many to cut the disk.")] = 10,
    seed: Seed = 0,
    out: Annotated[
        Path | None, TABLE, typer.Option(help="Write each node's core and sector here.")
    ] = None,
    plot: Plot = None,
) -> None:
    """Find a map's core and best sectors, and set it against what is known of its nodes."""
    from tasks.api.map_analysis import analyse_map
    from tasks.geometry.map_files import load_map

    network_map = load_map(map_file)
    analysis = analyse_map(
        network_map,
        node_data,
        graph=read_for_map(graph, network_map) if graph else None,
        attributes=names_in(attributes),
        position=names_in(position),
        groups=groups,
        sectors=sectors,
        seed=seed,
    )
    show(analysis.core)
    for table in (analysis.sectors, analysis.correlations):
        if len(table):
            print()
            show(table, len(table))
    if out is not None:
        deliver(analysis.nodes, out)
    if plot is not None:
        save_plot(analysis.draw(), plot)


@reads_graph
def backbone(
    graph: GraphFile,
    threshold: Annotated[float | None, typer.Option(help="The least weight to keep.")] = None,
    share: Annotated[float | None, typer.Option(help="The share of links to keep.")] = None,
    out: Annotated[
        Path | None,
        GRAPH,
        typer.Option(help="Write the backbone here (.csv, .parquet or .graphml)."),
    ] = None,
    curve: Annotated[Path | None, TABLE, typer.Option(help="Write the curve here.")] = None,
    plot: Plot = None,
) -> None:
    """Drop a weighted network's lightest links, by default so that most nodes keep one."""
    from tasks.api import backbone as cutting

    network = graph.read()
    found = cutting.backbone(network, threshold=threshold, share=share)
    kept = found.graph
    linked = int((kept.undirected().degrees > 0).sum())
    remark(
        f"Kept {kept.link_count:,} of {network.link_count:,} links, "
        f"among {linked:,} of {network.node_count:,} nodes."
    )
    deliver_graph(kept, out)
    if curve is not None:
        deliver(found.curve, curve)
    if plot is not None:
        save_plot(found.draw(), plot)


COMMANDS = [analyse, backbone]
