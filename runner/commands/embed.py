"""Commands that make maps: `embed` and `place`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.console import Plot, Seed, deliver, remark
from runner.commands.graph_input import GraphFile, reads_graph
from tasks.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from tasks.geometry.sides import AnyMap
    from tasks.graph.graph import Graph

MapOrGraphml = Annotated[
    Path | None,
    typer.Option(help="Write the map here (.csv or .parquet), or with its links (.graphml)."),
]


def _override(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Inferred unless given")


@reads_graph
def embed(
    graph: GraphFile,
    missing: Annotated[float, typer.Option(help="The share of links that were not seen.")] = 0.0,
    out: MapOrGraphml = None,
    plot: Plot = None,
    start: Annotated[
        Path | None, typer.Option(help="Begin from this map's angles.", metavar="MAP")
    ] = None,
    seed: Seed = 0,
    temperature: Annotated[float | None, _override("From 0 to 1.")] = None,
    exponent: Annotated[float | None, _override("Of the hidden degrees' power law.")] = None,
    exponent_in: Annotated[float | None, _override("The same, for incoming links.")] = None,
    radius: Annotated[float | None, _override("Of the disk; it shifts every r.")] = None,
    hidden_degrees: Annotated[
        Path | None,
        _override("A table of node and hidden_degree (or hidden_degree_out, hidden_degree_in)."),
    ] = None,
) -> None:
    """Map a network into the hyperbolic disk; with --directed, two points for each node."""
    from tasks.embedding.any_graph import embed_graph
    from tasks.geometry.map_files import load_map

    network = graph.read()
    if network.weights is not None:
        remark("A map depends on which links there are, and not on their weights.")
    options: dict[str, Any] = {"temperature": temperature, "exponent": exponent, "radius": radius}
    if exponent_in is not None:
        if not network.directed:
            raise InputError("--exponent-in is for a directed map. Add --directed.")
        options["exponent_in"] = exponent_in
    if hidden_degrees is not None:
        options |= _hidden_degree_options(hidden_degrees, network.directed)
    begin = load_map(start) if start else None
    network_map = embed_graph(network, missing=missing, start=begin, seed=seed, **options)
    _describe(
        network_map, "lie outside the largest component" if network.link_count else "have no link"
    )
    _deliver(network_map, network, out, plot)


@reads_graph
def place(
    graph: GraphFile,
    map_file: Annotated[Path, typer.Option("--map", help="The map to add to.", metavar="MAP")],
    out: MapOrGraphml = None,
    plot: Plot = None,
    seed: Seed = 0,
) -> None:
    """Add a graph's new nodes to a map, whose own nodes do not move."""
    from tasks.embedding.placement import place_nodes
    from tasks.geometry.map_files import load_map
    from tasks.geometry.maps import DirectedMap
    from tasks.geometry.sides import placed_anywhere

    before = load_map(map_file)
    network = graph.read(**({"directed": True} if isinstance(before, DirectedMap) else {}))
    after = place_nodes(before, network, seed=seed)
    added = placed_anywhere(after).sum() - placed_anywhere(before).sum()
    remark(f"Added {added:,} {'node' if added == 1 else 'nodes'}.")
    _describe(after, "have no chain of links to the map")
    _deliver(after, network, out, plot)


def _hidden_degree_options(path: Path, directed: bool) -> dict[str, "pd.Series"]:
    from tasks.embedding.hidden_degrees import read_hidden_degrees

    if not directed:
        return {"hidden_degrees": read_hidden_degrees(path, "hidden_degree")}
    return {
        "hidden_degrees": read_hidden_degrees(path, "hidden_degree_out"),
        "hidden_degrees_in": read_hidden_degrees(path, "hidden_degree_in"),
    }


def _describe(network_map: "AnyMap", why_unplaced: str) -> None:
    from tasks.geometry.sides import ends, placed_anywhere

    placed, model = placed_anywhere(network_map), ends(network_map)[0]
    if placed.any():
        remark(
            f"Placed {placed.sum():,} of {len(placed):,} nodes: "
            f"temperature {model.temperature:.2f}, disk radius {model.radius:.1f}."
        )
    if not placed.all():
        names = ", ".join(map(str, network_map.labels[~placed][:5]))
        remark(
            f"Unplaced, with empty coordinates: {(~placed).sum():,} that {why_unplaced} "
            f"({names}{', ...' if (~placed).sum() > 5 else ''})."
        )


def _deliver(network_map: "AnyMap", graph: "Graph", out: Path | None, plot: Path | None) -> None:
    from tasks.embedding.export import export_map
    from tasks.embedding.hidden_degrees import hidden_degrees
    from tasks.geometry.map_files import map_table
    from tasks.geometry.sides import placed_anywhere

    if out is not None and out.suffix.lower() == ".graphml":
        export_map(network_map, graph, out)
        remark(f"Wrote {out}.")
    else:
        table = map_table(network_map).join(hidden_degrees(network_map), on="node")
        shown = table.filter(regex="^(node|r|theta|uncertainty|hidden_degree)(_out|_in)?$")
        deliver(table if out else shown, out)
    if plot is not None and not placed_anywhere(network_map).any():
        remark(f"No node is placed, so {plot} was not drawn.")
    elif plot is not None:
        from tasks.figures.maps import draw_map
        from tasks.figures.style import save_figure

        save_figure(draw_map(network_map, graph), plot)
        remark(f"Wrote {plot}.")


COMMANDS = [embed, place]
