"""What the studies of maps show of each case: means of all replicates, pictures of the first."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import pandas as pd

from tasks.protocol.study import Picture, Results
from tasks.sweep_cases import Case, by_case

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PICTURED = 12


def first_replicates(results: Results) -> Iterator[Case]:
    """The rows of each case's first replicate, for the first `MOST_PICTURED` cases."""
    for case in islice(by_case(results), MOST_PICTURED):
        first = case.tables[""].replicate.min()
        tables = {name: table[table.replicate == first] for name, table in case.tables.items()}
        yield Case(case.values, tables)


def picture_of(case: Case, name: str, caption: str, figure: "Figure") -> Picture:
    """A picture whose name and caption say which case it shows."""
    name = "-".join([name, *re.findall(r"[a-z0-9]+", case.title.lower())])[:100]
    return Picture(name, f"{case.title}. {caption}" if case.title else caption, figure)


def mean_over_replicates(results: Results, table: str, *by: str) -> pd.DataFrame:
    """A table's numbers, averaged within each case and each value of `by`."""
    rows, keys = results.tables[table].drop(columns="replicate"), [*results.swept, *by]
    if not keys:
        return rows.mean(numeric_only=True).to_frame().T
    return rows.groupby(keys, sort=False, dropna=False).mean(numeric_only=True).reset_index()
