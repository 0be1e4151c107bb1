"""The `fit` command."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from runner.commands.console import Plot, Seed, deliver, remark, show
from runner.commands.graph_input import GraphFile, reads_graph


@reads_graph
def fit(
    graph: GraphFile,
    map_file: Annotated[
        Path | None, typer.Option("--map", help="Test this map instead of making one.")
    ] = None,
    missing: Annotated[
        float | None, typer.Option(help="The share of links that the graph lacks.", metavar="Q")
    ] = None,
    held_out: Annotated[float, typer.Option(help="The share of links hidden at a time.")] = 0.1,
    samples: Annotated[int, typer.Option(help="How many networks to draw from the map.")] = 10,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="Write the verdict and its figures here, as one row.")
    ] = None,
    plot: Plot = None,
) -> None:
    """Say whether a network is geometric: does a map explain more than its degrees do?"""
    from tasks.geometry.map_files import load_map
    from tasks.geometry.maps import DirectedMap
    from tasks.validation.report import fit_report

    directed_map = map_file is not None and isinstance(load_map(map_file), DirectedMap)
    network = graph.read(directed=graph.options["directed"] or directed_map)
    given = load_map(map_file, network) if map_file else None
    report = fit_report(
        network, given, missing=missing, held_out=held_out, samples=samples, seed=seed
    )
    print(f"Verdict: {report.verdict}.", textwrap.fill(report.reason, 88), "", sep="\n")
    show(report.prediction)
    print()
    show(report.structure)
    if unplaced := network.node_count - report.summary.placed[0]:
        remark(
            f"{unplaced:,} of {network.node_count:,} nodes are not on the map, and take no part."
        )
    if out is not None:
        deliver(report.summary, out)
    if plot is not None:
        from tasks.figures.fit import fit_figure
        from tasks.figures.style import save_figure

        tables = report.prediction, report.probability, report.distributions
        save_figure(fit_figure(*tables, f"{graph.path.name}: {report.verdict}"), plot)
        remark(f"Wrote {plot}.")


COMMANDS = [fit]
