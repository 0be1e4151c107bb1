"""Commands on saved maps: `links`, `align`, `draw`, `explore` and `import-map`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from runner.commands.graph_input import (
    GraphFile,
    MapFile,
    PairsFile,
    Source,
    Target,
    asked_pairs,
    may_read_graph,
    read_for_map,
    reads_graph,
)
from runner.commands.outputs import (
    FIGURE,
    MAP,
    PAGE,
    TABLE,
    Out,
    deliver,
    save_page,
    save_plot,
    show,
)
from runner.commands.values import Seed, names_in, takes_options
from runner.terminal import remark
from tasks.io.options import ImportOptions

MapOut = Annotated[Path | None, MAP, typer.Option(help="Write the map here (.csv or .parquet).")]


def links(
    map_file: MapFile,
    source: Source = None,
    target: Target = None,
    pairs: PairsFile = None,
    out: Out = None,
) -> None:
    """Give the hyperbolic distance and the link probability of pairs of nodes on a map."""
    from tasks.api.graphs import link_table
    from tasks.geometry.map_files import load_map
    from tasks.geometry.sides import has_link_law

    asked = asked_pairs(source, target, pairs)
    network_map = load_map(map_file)
    table = link_table(network_map, asked)
    if unplaced := int(table.distance.isna().sum()):
        remark(f"{unplaced:,} of {len(table):,} pairs have an unplaced end, and no distance.")
    if not has_link_law(network_map):
        remark(
            f"{map_file} has no radius and temperature, so there are no probabilities. "
            "'geodesica import-map' takes them, or fits them to the graph."
        )
    deliver(table, out)


def align(
    map_file: MapFile,
    reference: Annotated[Path, typer.Argument(help="The map to turn it onto.")],
    out: MapOut = None,
    shifts: Annotated[
        Path | None, TABLE, typer.Option(help="Write here how far each node still differs.")
    ] = None,
) -> None:
    """Turn, and if need be mirror, a map onto another, and say how well their angles agree."""
    import pandas as pd

    from tasks.geometry.alignment import align_maps, change
    from tasks.geometry.map_files import save_map

    found = align_maps(map_file, reference)
    turn = {"shared": len(found.shifts), "rotation": found.rotation, "reflected": found.reflected}
    show(pd.DataFrame([turn | change(found)]))
    if out is not None:
        save_map(found.map, out)
        remark(f"Wrote the aligned map to {out}.")
    if shifts is not None:
        deliver(found.shifts, shifts)


@may_read_graph
def draw(
    graph: GraphFile | None,
    map_file: MapFile,
    out: Annotated[
        Path, FIGURE, typer.Option("--out", "--plot", help="A .png, .pdf or .svg to write.")
    ],
    highlight: Annotated[str, typer.Option(help="Nodes to mark and name.", metavar="A,B")] = "",
    path: Annotated[str, typer.Option(help="A path to draw, hop by hop.", metavar="A,B")] = "",
    groups: Annotated[
        Path | None, typer.Option(help="A table of nodes and their groups, to colour them.")
    ] = None,
    hubs: Annotated[int, typer.Option(min=0, help="How many innermost nodes to name.")] = 10,
) -> None:
    """Draw a map in the disk, with links as geodesics if the graph is given."""
    from tasks.figures.maps import draw_map
    from tasks.geometry.map_files import load_map

    network_map = load_map(map_file)
    figure = draw_map(
        network_map,
        read_for_map(graph, network_map) if graph else None,
        highlight=names_in(highlight),
        path=names_in(path),
        groups=groups,
        hubs=hubs,
    )
    save_plot(figure, out)


@may_read_graph
@takes_options(ImportOptions)
def import_map(
    graph: GraphFile | None,
    file: Annotated[
        Path,
        typer.Argument(help="(D-)Mercator's .inf_coord, 'node kappa theta' or 'node r theta'."),
    ],
    options: dict[str, Any],
    out: MapOut = None,
) -> None:
    """Convert another tool's map. Parameters that it lacks are given, or fitted to the graph."""
    from tasks.geometry import map_import
    from tasks.geometry.map_files import map_table

    network_map = map_import.import_map(file, graph.read() if graph else None, **options)
    deliver(map_table(network_map), out)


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
    from tasks.figures.explorer import page
    from tasks.geometry.map_files import load_map

    network_map = load_map(map_file) if map_file else None
    made = page.explore(
        read_for_map(graph, network_map),
        map_file,
        node_data=node_data,
        colour=colour,
        title=graph.path.name,
        seed=seed,
    )
    save_page(made, out)
