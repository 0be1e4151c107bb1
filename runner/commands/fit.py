"""The `fit` command."""

from pathlib import Path
from typing import Annotated, Any, cast

import typer

from runner.commands.console import deliver, save_plot, show
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.map_input import Dim, OneMode, read_for_map
from runner.commands.outputs import TABLE, Plot
from runner.commands.values import Seed


@reads_graph
def fit(
    graph: GraphFile,
    map_file: Annotated[
        Path | None, typer.Option("--map", help="Test this map instead of making one.")
    ] = None,
    missing: Annotated[
        float | None, typer.Option(help="The share of links that the graph lacks.", metavar="Q")
    ] = None,
    dim: Dim = "2",
    one_mode: OneMode = False,
    held_out: Annotated[float, typer.Option(help="The share of links hidden at a time.")] = 0.1,
    samples: Annotated[int, typer.Option(help="How many networks to draw from the map.")] = 10,
    seed: Seed = 0,
    out: Annotated[
        Path | None, TABLE, typer.Option(help="Write the verdict and its figures here, as one row.")
    ] = None,
    plot: Plot = None,
) -> None:
    """Say whether a network is geometric: does a map explain more than its degrees do?"""
    from tasks.api.fit_report import fit_report
    from tasks.geometry.map_files import load_map

    given = load_map(map_file) if map_file else None
    report = fit_report(
        read_for_map(graph, given),
        given,
        missing=missing,
        dim=cast(Any, dim),
        one_mode=one_mode,
        held_out=held_out,
        samples=samples,
        seed=seed,
    )
    print(report, end="\n\n")
    show(report.prediction)
    print()
    show(report.structure)
    if out is not None:
        deliver(report.summary, out)
    if plot is not None:
        save_plot(report.draw(), plot)


COMMANDS = [fit]
