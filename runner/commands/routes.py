"""Checking BGP routes, and building a topology from them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import TABLE, Explore, Out, Plot, Writes, deliver, save_page, save_plot
from runner.commands.values import takes_options
from runner.terminal import printable, remark
from tasks.routing.options import RouteOptions
from tasks.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from tasks.api.routes import RouteStream

_ROUTE_FILES = typer.Argument(
    help="Files or folders of AS paths, MRT, RIPEstat or RIS Live JSON, or the output of "
    "bgpdump -m, bgpreader, pybgpstream or bgpkit-parser; - is stdin. Or paths in quotes, such as "
    "'3356 15169'."
)
_ALARM_STATUS = 3


@reads_graph
@takes_options(RouteOptions)
def routes(
    graph: GraphFile,
    paths: Annotated[list[Path] | None, _ROUTE_FILES] = None,
    *,
    map_file: Annotated[Path | None, typer.Option("--map", help="A saved map of GRAPH.")] = None,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(help="Clean routes to learn from, or a saved baseline."),
    ] = None,
    save_baseline: Annotated[
        Path | None, Writes(lambda _: None), typer.Option(help="Write the learnt baseline here.")
    ] = None,
    origins: Annotated[
        Path | None, typer.Option(help="A table of prefix, origin; or an RPKI export.")
    ] = None,
    allow: Annotated[
        Path | None, typer.Option(help="ASes, links, paths and origins that raise no alarm.")
    ] = None,
    options: dict[str, Any],
    out: Annotated[
        Path | None,
        TABLE,
        typer.Option(help="Write every row here (.csv or .parquet); - is stdout."),
    ] = None,
    events: Annotated[
        Path | None, TABLE, typer.Option(help="Write a row for each cause of alarms here.")
    ] = None,
    fail_on_alarm: Annotated[
        bool, typer.Option("--fail-on-alarm", help="Exit with status 3 if a route is suspicious.")
    ] = False,
    plot: Plot = None,
    explore: Explore = None,
) -> None:
    """Check BGP routes against a topology, a RIB or a saved map of the Internet."""
    from tasks.api.routes import stream_routes
    from tasks.io.table_files import csv_text, write_tables

    if not paths and save_baseline is None:
        raise InputError("There are no routes to check. Name their files after the topology.")
    stream = stream_routes(
        graph.source,
        _files_or_paths(paths or []),
        network_map=map_file,
        baseline=baseline or None,
        save_baseline=save_baseline,
        origins=origins,
        allow=allow,
        **options,
        **graph.read_options(),
    )
    if save_baseline is not None:
        remark(f"Wrote {save_baseline}.")
    try:
        if out is None:
            for _ in stream.tables():
                pass
        elif str(out) == "-":
            for place, table in enumerate(stream.tables()):
                print(printable(csv_text(table, header=place == 0)), end="", flush=True)
        else:
            write_tables(stream.tables(), out)
    except KeyboardInterrupt:
        # That is how a live feed ends.
        _report(stream, events, printing=out is None)
        raise
    if not paths:
        return
    stream.totals.require_a_verdict()
    _report(stream, events, printing=out is None)
    if out is not None and str(out) != "-":
        remark(f"Wrote {stream.totals.verdicts.total():,} rows to {out}.")
    if plot is not None:
        save_plot(stream.draw(), plot)
    if explore is not None:
        save_page(stream.explore(), explore)
    if fail_on_alarm and stream.totals.verdicts["suspicious"]:
        raise typer.Exit(_ALARM_STATUS)


def topology(paths: Annotated[list[Path], _ROUTE_FILES], out: Out = None) -> None:
    """List the AS links in a RIB or other routes: a topology for those who have no other."""
    from tasks.routing.topology import links_in_routes

    deliver(links_in_routes(_files_or_paths(paths)), out)


def _files_or_paths(arguments: list[Path]) -> list[Path | str]:
    """Only with a space can an argument be an AS path; `20140523` is a file."""
    return [str(each) if " " in str(each) else each for each in arguments]


def _report(stream: "RouteStream", file: Path | None, *, printing: bool) -> None:
    """Print the events, or the routes themselves if they are few."""
    from tasks.routing.events import SHOWN

    events = stream.events
    remark(str(stream.totals))
    if printing and stream.totals.verdicts.total() <= SHOWN:
        _show(stream.seen.first, ["prefix", "path", "stretch", "score", "verdict"])
    elif printing:
        _show(events.head(SHOWN), ["first_time", "routes", "prefixes", "peers", "prefix", "path"])
        remark(
            f"Showing {min(len(events), SHOWN)} of {len(events):,} events; --events FILE.csv "
            "writes them all, and --out FILE.csv every route."
        )
    if file is not None:
        deliver(events, file)


def _show(table: "pd.DataFrame", columns: list[str]) -> None:
    """Reasons are sentences, so they stand last, flush left. Empty columns are left out."""
    if table.empty:
        return
    short = table[columns].replace("", None).dropna(axis="columns", how="all")
    short["path"] = table["path"].mask(
        table["path"].str.len() > 48, "..." + table["path"].str[-45:]
    )
    if "first_time" in short:
        short["first_time"] = short["first_time"].dt.strftime("%Y-%m-%d %H:%M:%S")
    lines = short.to_string(index=False, na_rep="", float_format="{:.2f}".format).splitlines()
    for line, reason in zip(lines, ["reason", *table["reason"]], strict=False):
        print(printable(f"{line}  {reason}".rstrip()))
