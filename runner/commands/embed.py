"""Commands that make maps: `embed` and `place`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.graph_input import GraphFile, read_for_map, reads_graph
from runner.commands.outputs import MAP_OR_GRAPH, Plot, deliver, save_plot
from runner.commands.values import Seed, takes_options
from runner.terminal import remark
from tasks.embedding import hyperbolic
from tasks.embedding.hyperbolic import INFERRED, EmbedOptions
from tasks.embedding.vectors import TRAININGS, Node2VecTraining, node_vectors
from tasks.support.errors import InputError, option
from tasks.support.files import check_table_name
from tasks.support.options import known_name

if TYPE_CHECKING:
    from tasks.geometry.sides import AnyMap
    from tasks.graph.graph import Graph

_SHOWN_COLUMNS = 7

MapOrGraphml = Annotated[
    Path | None,
    MAP_OR_GRAPH,
    typer.Option(help="Write the map here (.csv or .parquet), or with its links (.graphml)."),
]


@reads_graph
@takes_options(EmbedOptions, without=("dim", "seed"))
@takes_options(
    Node2VecTraining, without=("dimensions",), into="training", panel="Node2Vec and DeepWalk"
)
def embed(
    graph: GraphFile,
    *,
    method: Annotated[
        str, typer.Option(help="hyperbolic, node2vec or deepwalk.", metavar="NAME")
    ] = "hyperbolic",
    dim: Annotated[
        str | None,
        typer.Option(
            help="Of a map: 2 (the disk, and the default) to 16, or auto. Of vectors: 128.",
            metavar="D|auto",
        ),
    ] = None,
    options: dict[str, Any],
    training: dict[str, Any],
    start: Annotated[
        Path | None, typer.Option(help="Begin from this map's angles.", metavar="MAP")
    ] = None,
    hidden_degrees: Annotated[
        Path | None,
        typer.Option(
            help="A table of node and hidden_degree (or hidden_degree_out, hidden_degree_in).",
            rich_help_panel=INFERRED.panel,
        ),
    ] = None,
    seed: Seed = 0,
    out: MapOrGraphml = None,
    plot: Plot = None,
) -> None:
    method = known_name(method, ("hyperbolic", *TRAININGS), "method")
    options |= _given(hidden_degrees=hidden_degrees, start=start)
    if method == "hyperbolic":
        _refuse_options(training, method)
        _make_map(graph, out, plot, seed=seed, **options, **_given(dim=dim))
    else:
        _refuse_options(options | _given(plot=plot), method)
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
    if out is not None:
        check_table_name(out)
    table = node_vectors(graph.read(), **options)
    if unplaced := int(table["x1"].isna().sum()):
        remark(f"Unplaced, with empty coordinates: {unplaced:,} that have no link.")
    if out is None and table.shape[1] > _SHOWN_COLUMNS:
        remark(f"Showing {_SHOWN_COLUMNS - 1} of {table.shape[1] - 1} coordinates.")
    deliver(table if out else table.iloc[:, :_SHOWN_COLUMNS], out)


def _make_map(graph: GraphFile, out: Path | None, plot: Path | None, **options: Any) -> None:
    from tasks.embedding.likelihood.parameters import TEMPERATURES
    from tasks.geometry.sides import ends

    network = graph.read()
    if network.weights is not None:
        remark("A map depends on which links there are, and not on their weights.")
    network_map = hyperbolic.embed(network, **options)
    _describe(
        network_map, "lie outside the largest component" if network.link_count else "have no link"
    )
    if "temperature" not in options and ends(network_map)[0].temperature >= TEMPERATURES[-1]:
        remark(
            "That is the highest temperature that is tried, which is a sign of no geometry: the "
            "angles may mean nothing. Test the map with `geodesica fit`."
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
        from tasks.api.graphs import write_graphml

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
