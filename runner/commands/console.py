"""Handing over a command's results: printed, or written to the files that were named."""

from pathlib import Path
from typing import TYPE_CHECKING

from runner.terminal import printable, remark
from tasks.support.errors import plural

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from tasks.figures.explorer.page import Page
    from tasks.graph.graph import Graph

SHOWN_ROWS = 20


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
