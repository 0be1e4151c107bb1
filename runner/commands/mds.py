"""Travel-time maps and the embeddability test."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from runner.commands.console import Out, Plot, Seed, deliver, remark, show
from runner.commands.graph_input import GraphFile, reads_graph

if TYPE_CHECKING:
    import pandas as pd

    from tasks.graph.graph import Graph
    from tasks.mds.travel_time import TravelTimeMap

Hops = Annotated[
    bool,
    typer.Option("--hops", help="Count links, even if the file has times, lengths or weights."),
]


@reads_graph
def mds(
    graph: GraphFile,
    dim: Annotated[int, typer.Option(help="The number of dimensions.")] = 2,
    method: Annotated[
        str, typer.Option(help="stress (sparse when large), classical, landmark or hyperbolic.")
    ] = "stress",
    landmarks: Annotated[
        int | None, typer.Option(help="Fit to the distances from this many nodes only.")
    ] = None,
    coordinates: Annotated[
        Path | None, typer.Option(help="A table of node, x, y, to draw the ground beside the map.")
    ] = None,
    hops: Hops = False,
    seed: Seed = 0,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Draw a travel-time map: straight lines as long as shortest paths, as far as can be."""
    from tasks.mds.coordinates_file import with_coordinates
    from tasks.mds.travel_time import travel_time_map

    network, weight = _read(graph, hops)
    if coordinates is not None:
        network = with_coordinates(network, coordinates)
    result = travel_time_map(network, dim=dim, method=method, landmarks=landmarks, seed=seed)
    _describe(result, weight)
    deliver(result.table(), out)
    if plot is not None:
        from tasks.figures.style import save_figure
        from tasks.figures.travel_time import draw_travel_time_map

        save_figure(draw_travel_time_map(result), plot)


@reads_graph
def embeddable(
    graph: GraphFile,
    tolerance: Annotated[
        float, typer.Option(help="Eigenvalues within this share of the largest count as 0.")
    ] = 1e-9,
    sample: Annotated[int, typer.Option(help="Test this many nodes of a larger network.")] = 3000,
    hops: Hops = False,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="Write the Gram spectrum here.")] = None,
    plot: Plot = None,
) -> None:
    """Test whether shortest-path distances fit exactly in a Euclidean space."""
    from tasks.mds.embeddability import embeddability

    network, weight = _read(graph, hops)
    result = embeddability(network, tolerance=tolerance, sample=sample, seed=seed)
    remark(f"Tested the distances in {weight or 'hops'}.")
    _name_left_out(result.left_out)
    print(result.verdict)
    if len(result.witness):
        print(f"No {len(result.witness)} points have the distances of these nodes:")
        show(result.witness.reset_index(names="node", allow_duplicates=True))
    if out is not None:
        deliver(result.spectrum_table(), out)
    if plot is not None:
        from tasks.figures.style import save_figure
        from tasks.figures.travel_time import draw_spectrum

        save_figure(draw_spectrum(result), plot)


def _read(graph: GraphFile, hops: bool) -> tuple["Graph", str | None]:
    from tasks.mds.lengths import read_with_lengths

    transform = graph.transform()
    reading, weight = read_with_lengths(graph.source, hops=hops, **graph.read_options())
    if weight and not graph.options["weight"]:
        remark(f"Taking {weight!r} for the links' lengths; --weight NAME or --hops changes that.")
    if reading.remarks:
        remark(f"{graph.path.name}: {' '.join(reading.remarks)}")
    network = transform.apply(reading.graph) if transform else reading.graph
    return network, None if network.weights is None else weight


def _describe(result: "TravelTimeMap", weight: str | None) -> None:
    metric, quality = result.metric, result.quality
    remark(f"Mapped {metric.size:,} nodes by their distances in {weight or 'hops'}.")
    _name_left_out(result.left_out)
    if metric.closed.any():
        remark(f"No route passes through the {metric.closed.sum():,} zone centroids.")
    if metric.graph.directed:
        remark(
            f"{result.asymmetry.one_way_links:.1%} of links are one-way. The ways there and back "
            f"differ by {result.asymmetry.mean:.1%}; the map shows their mean."
        )
    if result.layout.curvature:
        remark(f"Curvature {result.layout.curvature:.4g}: distances on this map are hyperbolic.")
    exact = quality.sources == metric.size
    remark(
        f"Stress {quality.stress:.4f}, strain {quality.strain:.4f}, distortion "
        f"{quality.distortion:.4f}, over {'all pairs' if exact else f'{quality.sources} sources'}."
    )


def _name_left_out(nodes: "pd.Index") -> None:
    if len(nodes):
        some = ", ".join(map(str, nodes[:5])) + ", ..." * (len(nodes) > 5)
        remark(f"Left out {len(nodes):,} nodes outside the largest component: {some}")


COMMANDS = [mds, embeddable]
