"""A command's outputs: the options that name files, the checks on them, and handing over."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.terminal import printable, remark
from tasks.support.errors import InputError, plural
from tasks.support.files import (
    check_figure_name,
    check_graph_name,
    check_graphml_name,
    check_page_name,
    check_table_name,
)

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from tasks.figures.explorer.page import Page
    from tasks.graph.graph import Graph

SHOWN_ROWS = 20


@dataclass(frozen=True)
class Writes:
    """In an option's annotation, marks it as a file to write."""

    check_name: Callable[[Path], None]
    updates: tuple[str, ...] = ()
    """The inputs whose successor it is, and whose place it may therefore take."""


TABLE = Writes(check_table_name)
FIGURE = Writes(check_figure_name)
GRAPH = Writes(check_graph_name)
PAGE = Writes(check_page_name)
MAP = Writes(check_table_name, ("map_file",))
MAP_OR_GRAPH = Writes(check_graph_name, ("map_file", "start"))

Out = Annotated[
    Path | None, TABLE, typer.Option(help="Write every row here (.csv or .parquet), replacing it.")
]
Plot = Annotated[Path | None, FIGURE, typer.Option(help="Draw a figure here (.png, .pdf or .svg).")]
Explore = Annotated[
    Path | None, PAGE, typer.Option(help="Write a page here (.html) to explore the results on.")
]
Graphml = Annotated[
    Path | None,
    Writes(check_graphml_name),
    typer.Option(help="Write the results as a subnetwork here (.graphml), for Cytoscape."),
]


def checks_outputs(command: Callable[..., None]) -> Callable[..., None]:
    """Refuse an output in an unknown format, or one that is an input or another output."""
    marks = {
        name: mark
        for name, parameter in inspect.signature(command).parameters.items()
        for mark in getattr(parameter.annotation, "__metadata__", ())
        if isinstance(mark, Writes)
    }

    @wraps(command)
    def checked(**given: Any) -> None:
        outputs: set[Path] = set()
        for name, mark in marks.items():
            if (output := given[name]) is None:
                continue
            mark.check_name(output)
            if output.resolve() in outputs:
                raise InputError(f"Two options would write {output}. Give each its own file.")
            outputs.add(output.resolve())
            for source in given.keys() - marks.keys() - set(mark.updates):
                _refuse_replacing(given[source], output)
        command(**given)

    return checked


def _refuse_replacing(given: Any, output: Path) -> None:
    for each in given if isinstance(given, list) else [given]:
        # Unlike `Path.is_file`, `isfile` takes any text.
        names_file = isinstance(each, str | Path) and os.path.isfile(each)  # noqa: PTH113
        if names_file and output.exists() and output.samefile(each):
            raise InputError(f"Writing {output} would replace the input {each}. Name another file.")


def show(table: "pd.DataFrame", most: int = SHOWN_ROWS) -> None:
    """Print the first rows of a table."""
    if table.empty:
        print(printable(" ".join(map(str, table.columns))))
    else:
        text = table.head(most).to_string(index=False, na_rep="", float_format="{:.4g}".format)
        print(printable(text))


def deliver(table: "pd.DataFrame", out: Path | None, most: int = SHOWN_ROWS) -> None:
    """Write the table to `out`, or else print its first rows."""
    from tasks.io.table_files import write_table

    if out is not None:
        write_table(table, out)
        remark(f"Wrote {len(table):,} {plural('row', len(table))} to {out}.")
        return
    show(table, most)
    if len(table) > most:
        remark(f"Showing {most} of {len(table):,} rows; --out FILE.csv writes them all.")


def deliver_graph(graph: "Graph", out: Path | None) -> None:
    from tasks.io.graphml import link_rows, write_graph

    if out is None:
        deliver(link_rows(graph), None)
    else:
        write_graph(graph, out)
        remark(f"Wrote {out}.")


def save_page(page: "Page", path: Path) -> None:
    page.save(path)
    remark(f"Wrote {path}. Open it in a browser.")


def save_plot(figure: "Figure", path: Path) -> None:
    from tasks.figures.style import save_figure

    save_figure(figure, path)
    remark(f"Wrote {path}.")
