"""The `explore` command."""

from pathlib import Path
from typing import Annotated

import typer

from runner.commands.console import save_page
from runner.commands.graph_input import GraphFile, read_for_map, reads_graph
from runner.commands.outputs import PAGE
from runner.commands.values import Seed


@reads_graph
def explore(
    graph: GraphFile,
    out: Annotated[Path, PAGE, typer.Option(help="The .html page to write, replacing it.")],
    map_file: Annotated[
        Path | None, typer.Option("--map", help="A saved map, instead of embedding.")
    ] = None,
    node_data: Annotated[
        Path | None, typer.Option(help="A table with a row for each node, or JSON groups.")
    ] = None,
    colour: Annotated[
        str | None, typer.Option(help="The column to colour by at first.", metavar="NAME")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Write a page on which to zoom, search and ask about paths. It works offline."""
    from tasks.api import explore as exploring
    from tasks.geometry.map_files import load_map

    network_map = load_map(map_file) if map_file else None
    page = exploring.explore(
        read_for_map(graph, network_map),
        map_file,
        node_data=node_data,
        colour=colour,
        title=graph.path.name,
        seed=seed,
    )
    save_page(page, out)


COMMANDS = [explore]
