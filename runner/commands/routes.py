"""Checking BGP routes, and building a topology from them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from runner.commands.console import deliver, save_page, save_plot
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import TABLE, Explore, Out, Plot
from runner.commands.values import Seed
from runner.terminal import printable, remark

if TYPE_CHECKING:
    import pandas as pd

RouteFiles = Annotated[
    list[Path],
    typer.Argument(
        help="Files or folders of AS paths, MRT, RIPEstat JSON, or the output of bgpdump -m, "
        "bgpreader, pybgpstream or bgpkit-parser; - is stdin. Or paths in quotes, such as "
        "'3356 15169'."
    ),
]


@reads_graph
def routes(
    graph: GraphFile,
    paths: RouteFiles,
    map_file: Annotated[Path | None, typer.Option("--map", help="A saved map of GRAPH.")] = None,
    baseline: Annotated[
        list[Path] | None, typer.Option(help="Clean routes, to learn the score and origins from.")
    ] = None,
    false_alarms: Annotated[
        float | None, typer.Option(help="The share of clean paths to flag (default: 0.01).")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="Flag default scores above this.")] = None,
    origins: Annotated[
        Path | None, typer.Option(help="A table of prefix, origin; or an RPKI export.")
    ] = None,
    allow: Annotated[
        Path | None, typer.Option(help="ASes, links, paths and origins that raise no alarm.")
    ] = None,
    missing: Annotated[float, typer.Option(help="The share of links that GRAPH lacks.")] = 0.0,
    seed: Seed = 0,
    out: Annotated[
        Path | None,
        TABLE,
        typer.Option(help="Write every row here (.csv or .parquet); - is stdout."),
    ] = None,
    plot: Plot = None,
    explore: Explore = None,
) -> None:
    """Check BGP routes against a topology, a RIB or a saved map of the Internet."""
    from tasks.api.routes import stream_routes
    from tasks.io.table_files import csv_text, write_tables
    from tasks.routing.sample import SAMPLE_ROWS

    stream = stream_routes(
        graph.source,
        _files_or_paths(paths),
        network_map=map_file,
        baseline=baseline or None,
        false_alarms=false_alarms,
        threshold=threshold,
        origins=origins,
        allow=allow,
        missing=missing,
        seed=seed,
        **graph.read_options(),
    )
    if out is None:
        for _ in stream.tables():
            pass
        _show(stream.sample.shown())
    elif str(out) == "-":
        for place, table in enumerate(stream.tables()):
            print(printable(csv_text(table, header=place == 0)), end="", flush=True)
    else:
        write_tables(stream.tables(), out)
    stream.totals.require_a_verdict()
    remark(str(stream.totals))
    count = stream.totals.verdicts.total()
    if out is None and count > SAMPLE_ROWS:
        remark("Showing alarms first, one route for each hop; --out FILE.csv writes every row.")
    elif out is not None and str(out) != "-":
        remark(f"Wrote {count:,} rows to {out}.")
    if plot is not None:
        save_plot(stream.draw(), plot)
    if explore is not None:
        save_page(stream.explore(), explore)


def topology(paths: RouteFiles, out: Out = None) -> None:
    """List the AS links in a RIB or other routes: a topology for those who have no other."""
    from tasks.routing.topology import links_in_routes

    deliver(links_in_routes(_files_or_paths(paths)), out)


def _files_or_paths(arguments: list[Path]) -> list[Path | str]:
    """Only with a space can an argument be an AS path; `20140523` is a file."""
    return [str(each) if " " in str(each) else each for each in arguments]


def _show(table: "pd.DataFrame") -> None:
    """Reasons are sentences, so they stand last, flush left."""
    if table.empty:
        return
    long = table["path"].str.len() > 48
    paths = table["path"].mask(long.to_numpy(), "..." + table["path"].str.slice(-45))
    prefix = ["prefix"] if (table["prefix"] != "").any() else []
    short = table[[*prefix, "path", "stretch", "score", "verdict"]].assign(path=paths.array)
    lines = short.to_string(index=False, na_rep="", float_format="{:.2f}".format).splitlines()
    for line, reason in zip(lines, ["reason", *table["reason"]], strict=False):
        print(printable(f"{line}  {reason}".rstrip()))


COMMANDS = [routes, topology]
