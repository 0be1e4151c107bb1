"""Splitting an experiment's tables by case, for figures that show one network each."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from tasks.protocol.study import Results

MOST_PICTURED = 12


@dataclass(frozen=True)
class Case:
    title: str
    tables: Mapping[str, pd.DataFrame]

    def named(self, picture: str) -> str:
        return "-".join([picture, *re.findall(r"[a-z0-9]+", self.title.lower())])[:100]

    def captioned(self, caption: str) -> str:
        return f"{self.title}. {caption}" if self.title else caption


def case_titles(table: pd.DataFrame, swept: tuple[str, ...]) -> pd.Series:
    """Each row's case in words; a graph goes by its label alone."""
    parts = [
        ("" if key == "graph" else f"{key.rpartition('.')[2]} ") + table[key].astype("str")
        for key in swept
    ]
    titles = [", ".join(filter(pd.notna, row)) for row in zip(*parts, strict=True)]
    return pd.Series(titles or "", table.index, dtype="str")


def first_replicates(results: Results) -> Iterator[Case]:
    """The rows of each case's first replicate, for the first `MOST_PICTURED` cases."""
    titles = {name: case_titles(table, results.swept) for name, table in results.tables.items()}
    for title in titles[""].unique()[:MOST_PICTURED]:
        first = results.main.replicate[titles[""] == title].min()
        yield Case(
            title,
            {
                name: table[(titles[name] == title) & (table.replicate == first)]
                for name, table in results.tables.items()
            },
        )


def mean_over_replicates(results: Results, table: str, *by: str) -> pd.DataFrame:
    """A table's numbers, averaged within each case and each value of `by`."""
    rows, keys = results.tables[table].drop(columns="replicate"), [*results.swept, *by]
    if not keys:
        return rows.mean(numeric_only=True).to_frame().T
    return rows.groupby(keys, sort=False, dropna=False).mean(numeric_only=True).reset_index()
