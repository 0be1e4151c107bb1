"""What the one-off commands share: common options, results on stdout, remarks on stderr."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tasks.files import figure_path

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ROWS = 20

Out = Annotated[
    Path | None, typer.Option(help="Write every row here (.csv or .parquet), replacing the file.")
]
Plot = Annotated[
    Path | None, typer.Option(help="Draw a figure here (.png, .pdf or .svg).", callback=figure_path)
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]


def remark(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a label cannot drive the terminal."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text
    )


def show(table: "pd.DataFrame", most: int = SHOWN_ROWS) -> None:
    """Print the first rows of a table."""
    if table.empty:
        print(printable(" ".join(map(str, table.columns))))
    else:
        text = table.head(most).to_string(index=False, na_rep="", float_format="{:.4g}".format)
        print(printable(text))


def deliver(table: "pd.DataFrame", out: Path | None, most: int = SHOWN_ROWS) -> None:
    """Write the table to `out`, or else print its first rows."""
    from tasks.table_files import write_table

    if out is not None:
        write_table(table, out)
        remark(f"Wrote {len(table):,} row{'s' * (len(table) != 1)} to {out}.")
        return
    show(table, most)
    if len(table) > most:
        remark(f"Showing {most} of {len(table):,} rows; --out FILE.csv writes them all.")
