"""Travel-time maps and the embeddability test."""

from pathlib import Path
from typing import Annotated

import typer

from runner.commands.console import deliver, save_plot, show
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import TABLE, Out, Plot
from runner.commands.pair_input import Hops
from runner.commands.values import Seed
from runner.terminal import remark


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
    from tasks.api.travel_time import travel_time_map

    result = travel_time_map(
        graph.source,
        dim=dim,
        method=method,
        landmarks=landmarks,
        coordinates=coordinates,
        hops=hops,
        seed=seed,
        **graph.read_options(),
    )
    remark(str(result))
    deliver(result.table(), out)
    if plot is not None:
        save_plot(result.draw(), plot)


@reads_graph
def embeddable(
    graph: GraphFile,
    tolerance: Annotated[
        float, typer.Option(help="Eigenvalues within this share of the largest count as 0.")
    ] = 1e-9,
    sample: Annotated[int, typer.Option(help="Test this many nodes of a larger network.")] = 3000,
    hops: Hops = False,
    seed: Seed = 0,
    out: Annotated[Path | None, TABLE, typer.Option(help="Write the Gram spectrum here.")] = None,
    plot: Plot = None,
) -> None:
    """Test whether shortest-path distances fit exactly in a Euclidean space."""
    from tasks.api.embeddability import embeddability

    result = embeddability(
        graph.source,
        tolerance=tolerance,
        sample=sample,
        hops=hops,
        seed=seed,
        **graph.read_options(),
    )
    remark(result.metric.summary())
    print(result.verdict)
    if len(result.witness):
        print(f"The distances among these {len(result.witness)} nodes already rule it out:")
        show(result.witness.reset_index(names="node", allow_duplicates=True))
    if out is not None:
        deliver(result.table(), out)
    if plot is not None:
        save_plot(result.draw(), plot)


COMMANDS = [mds, embeddable]
