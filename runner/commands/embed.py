"""Commands that make maps: `embed` and `place`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.console import deliver, save_plot
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.map_input import OneMode, read_for_map
from runner.commands.outputs import MAP_OR_GRAPH, Plot
from runner.commands.values import Seed
from runner.terminal import remark
from tasks.support.errors import InputError, option
from tasks.support.files import check_table_name

if TYPE_CHECKING:
    from tasks.geometry.sides import AnyMap
    from tasks.graph.graph import Graph

_SHOWN_COLUMNS = 7

MapOrGraphml = Annotated[
    Path | None,
    MAP_OR_GRAPH,
    typer.Option(help="Write the map here (.csv or .parquet), or with its links (.graphml)."),
]


def _override(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Inferred unless given")


def _training(help_text: str, *flag: str) -> Any:
    return typer.Option(*flag, help=help_text, rich_help_panel="Node2Vec and DeepWalk")


@reads_graph
def embed(
    graph: GraphFile,
    method: Annotated[
        str, typer.Option(help="hyperbolic, node2vec or deepwalk.", metavar="NAME")
    ] = "hyperbolic",
    missing: Annotated[float, typer.Option(help="The share of links that were not seen.")] = 0.0,
    dim: Annotated[
        str | None,
        typer.Option(
            help="Of a map: 2 (the disk, and the default) to 16, or auto. Of vectors: 128.",
            metavar="D|auto",
        ),
    ] = None,
    out: MapOrGraphml = None,
    plot: Plot = None,
    components: Annotated[
        str, typer.Option(help="Which components to place.", metavar="all|largest")
    ] = "all",
    one_mode: OneMode = False,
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
    walks: Annotated[int | None, _training("Walks from each node.")] = None,
    length: Annotated[int | None, _training("Nodes in each walk.")] = None,
    window: Annotated[int | None, _training("Steps to either side that are context.")] = None,
    epochs: Annotated[int | None, _training("Passes over the walks.")] = None,
    learning_rate: Annotated[float | None, _training("At the start of training.")] = None,
    negatives: Annotated[int | None, _training("Noise nodes for each node of a context.")] = None,
    subsampling: Annotated[float | None, _training("Skip visits to hubs, as word2vec.")] = None,
    p: Annotated[float | None, _training("Node2Vec steps back with weight 1 / p.", "--p")] = None,
    q: Annotated[float | None, _training("Node2Vec steps away with weight 1 / q.", "--q")] = None,
) -> None:
    """Map a network into hyperbolic space, or give its nodes Node2Vec or DeepWalk vectors."""
    from tasks.support.options import known_name

    method = known_name(method, ("hyperbolic", "node2vec", "deepwalk"), "method")
    training = _given(walks=walks, length=length, window=window, epochs=epochs, p=p, q=q)
    training |= _given(learning_rate=learning_rate, negatives=negatives, subsampling=subsampling)
    mapping = _given(
        missing=missing or None,
        components=None if components == "all" else components,
        one_mode=one_mode or None,
        temperature=temperature,
        exponent=exponent,
        exponent_in=exponent_in,
        radius=radius,
        hidden_degrees=hidden_degrees,
        start=start,
    )
    if method == "hyperbolic":
        _refuse_options(training, method)
        _make_map(graph, out, plot, dim=dim or "2", seed=seed, **mapping)
    else:
        _refuse_options(mapping | _given(plot=plot), method)
        _make_vectors(graph, out, method=method, seed=seed, **training, **_given(dimensions=dim))


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse_options(given: dict[str, Any], method: str) -> None:
    if given:
        raise InputError(
            f"{option(min(given))} does not apply to the method {method!r}. Leave it out, or "
            f"choose another {option('method')}."
        )


def _make_vectors(graph: GraphFile, out: Path | None, **options: Any) -> None:
    from tasks.embedding.vectors import node_vectors

    if out is not None:
        check_table_name(out)
    table = node_vectors(graph.read(), **options)
    if unplaced := int(table["x1"].isna().sum()):
        remark(f"Unplaced, with empty coordinates: {unplaced:,} that have no link.")
    if out is None and table.shape[1] > _SHOWN_COLUMNS:
        remark(f"Showing {_SHOWN_COLUMNS - 1} of {table.shape[1] - 1} coordinates.")
    deliver(table if out else table.iloc[:, :_SHOWN_COLUMNS], out)


def _make_map(graph: GraphFile, out: Path | None, plot: Path | None, **options: Any) -> None:
    from tasks.embedding import hyperbolic

    network = graph.read()
    if network.weights is not None:
        remark("A map depends on which links there are, and not on their weights.")
    network_map = hyperbolic.embed(network, **options)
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
    from tasks.geometry.sides import placed_anywhere

    before = load_map(map_file)
    network = read_for_map(graph, before)
    after = place_nodes(before, network, seed=seed)
    added = placed_anywhere(after).sum() - placed_anywhere(before).sum()
    remark(f"Added {added:,} {'node' if added == 1 else 'nodes'}.")
    _describe(after, "have no chain of links to the map")
    _deliver(after, network, out, plot)


def _describe(network_map: "AnyMap", why_unplaced: str) -> None:
    from tasks.geometry.sides import ends, placed_anywhere

    placed, model = placed_anywhere(network_map), ends(network_map)[0]
    if placed.any():
        remark(
            f"Placed {placed.sum():,} of {len(placed):,} nodes in {model.dim} dimensions: "
            f"temperature {model.temperature:.2f}, radius {model.radius:.1f}."
        )
    if model.side is not None:
        first, second = (int((model.side == each).sum()) for each in (0, 1))
        remark(f"The map is two-mode: links join a side of {first:,} nodes to one of {second:,}.")
    if model.component is not None and (apart := int((model.component > 0).sum())):
        remark(
            f"Outside the largest component: {apart:,} of the nodes. Their distances to other "
            "components mean nothing."
        )
    if not placed.all():
        names = ", ".join(map(str, network_map.labels[~placed][:5]))
        remark(
            f"Unplaced, with empty coordinates: {(~placed).sum():,} that {why_unplaced} "
            f"({names}{', ...' if (~placed).sum() > 5 else ''})."
        )


def _deliver(network_map: "AnyMap", graph: "Graph", out: Path | None, plot: Path | None) -> None:
    from tasks.geometry.map_files import map_table
    from tasks.geometry.sides import placed_anywhere

    if out is not None and out.suffix.lower() == ".graphml":
        from tasks.geometry.export import write_graphml

        write_graphml(graph, out, network_map)
        remark(f"Wrote {out}.")
    else:
        table = map_table(network_map)
        wanted = r"node|r|theta|x\d+|uncertainty|hidden_degree|component|side"
        shown = table.filter(regex=f"^({wanted})(_out|_in)?$")
        deliver(table if out else shown, out)
    if plot is not None and not placed_anywhere(network_map).any():
        remark(f"No node is placed, so {plot} was not drawn.")
    elif plot is not None and network_map.dim > 2:
        remark(f"Drawing needs the disk, which is --dim 2, so {plot} was not drawn.")
    elif plot is not None:
        from tasks.figures.maps import draw_map

        save_plot(draw_map(network_map, graph), plot)


COMMANDS = [embed, place]
