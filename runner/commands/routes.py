"""Checking BGP routes, and building a topology from them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from runner.commands.console import SHOWN_ROWS, Out, Plot, Seed, deliver, printable, remark
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.overwriting import keeps_inputs

if TYPE_CHECKING:
    import pandas as pd

    from tasks.routing.check import RouteStream

RouteFiles = Annotated[
    list[Path],
    typer.Argument(
        help="Files or folders of AS paths, bgpdump -m text, MRT or RIPEstat JSON; - is stdin."
    ),
]


@reads_graph
def routes(
    graph: GraphFile,
    paths: RouteFiles,
    map: Annotated[Path | None, typer.Option(help="A saved map of GRAPH.")] = None,
    baseline: Annotated[
        list[Path] | None, typer.Option(help="Clean routes, for thresholds and origins.")
    ] = None,
    false_alarms: Annotated[
        float | None, typer.Option(help="The share of clean paths to flag (default: 0.01).")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="Flag scores above this.")] = None,
    origins: Annotated[Path | None, typer.Option(help="A table of prefix, origin.")] = None,
    allow: Annotated[
        Path | None, typer.Option(help="ASes, links, paths and origins that raise no alarm.")
    ] = None,
    missing: Annotated[float, typer.Option(help="The share of links that GRAPH lacks.")] = 0.0,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="Write every row here (.csv or .parquet); - is stdout.")
    ] = None,
    plot: Plot = None,
) -> None:
    """Check BGP routes against a topology, a RIB or a saved map of the Internet."""
    from tasks.routing.check import stream_routes
    from tasks.routing.sample import Sample
    from tasks.table_files import csv_text, write_tables

    transformed = graph.options["transform"] is not None
    stream = stream_routes(
        graph.read() if transformed else graph.source,
        paths,
        map=map,
        baseline=baseline or None,
        false_alarms=false_alarms,
        threshold=threshold,
        origins=origins,
        allow=allow,
        missing=missing,
        seed=seed,
        **graph.read_options(),
    )
    sample = Sample(SHOWN_ROWS)
    tables = _with_remarks(stream)
    if plot is not None or out is None:
        tables = (sample.add(table) for table in tables)
    if out is None:
        for _ in tables:
            pass
        _show(sample.shown())
    elif str(out) == "-":
        for place, table in enumerate(tables):
            print(printable(csv_text(table, header=place == 0)), end="", flush=True)
    else:
        write_tables(tables, out)
    remark(str(stream.totals))
    count = stream.totals.verdicts.total()
    if out is None and count > SHOWN_ROWS:
        remark("Showing the worst route through each suspect hop; --out FILE.csv writes every row.")
    elif out is not None and str(out) != "-":
        remark(f"Wrote {count:,} rows to {out}.")
    if plot is not None:
        from tasks.figures.routes import sample_figure
        from tasks.figures.style import save_figure

        save_figure(sample_figure(stream.judge.scorer, sample.extremes()), plot)


@keeps_inputs
def topology(paths: RouteFiles, out: Out = None) -> None:
    """List the AS links in a RIB or other routes: a topology for those who have no other."""
    from tasks.routing.records import Tally
    from tasks.routing.topology import links_in_routes

    tally = Tally()
    links = links_in_routes(paths, tally)
    for each in tally.remarks:
        remark(each)
    deliver(links, out)


def _with_remarks(stream: "RouteStream") -> Iterator["pd.DataFrame"]:
    remarks = stream.totals.remarks
    for table in stream:
        while remarks:
            remark(remarks.pop(0))
        yield table
    for each in remarks:
        remark(each)


def _show(table: "pd.DataFrame") -> None:
    """Reasons are sentences, so they stand last, flush left."""
    if table.empty:
        return
    long = table["path"].str.len() > 48
    paths = table["path"].mask(long.to_numpy(), "..." + table["path"].str.slice(-45))
    short = table[["path", "stretch", "score", "verdict"]].assign(path=paths.array)
    lines = short.to_string(index=False, na_rep="", float_format="{:.2f}".format).splitlines()
    for line, reason in zip(lines, ["reason", *table["reason"]], strict=False):
        print(printable(f"{line}  {reason}".rstrip()))


COMMANDS = [routes, topology]
