"""An experiment's tables, split into the cases of its sweep, as every study presents them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tasks.protocol.study import Picture, Results
from tasks.support.feature import MOST_PICTURED

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Files that go with a graph: they tell no cases apart that the graph does not.
_COMPANIONS = ("coordinates", "gene_table")


@dataclass(frozen=True)
class Case:
    number: int
    values: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    @property
    def title(self) -> str:
        return ", ".join(
            str(value) if name == "graph" else f"{name} {value}"
            for name, value in self.values.items()
            if not pd.isna(value)
        )

    def first_replicate(self) -> "Case":
        tables = {name: table[table["replicate"] == 0] for name, table in self.tables.items()}
        return replace(self, tables=tables)

    def picture(self, name: str, caption: str, figure: "Figure") -> Picture:
        """A picture whose name and caption say which case it shows."""
        if not self.title:
            return Picture(name, caption, figure)
        words = re.findall(r"[a-z0-9]+", self.title.lower())
        name = "-".join([name, str(self.number), *words])[:80]
        return Picture(name, f"{self.title}. {caption}", figure)


def by_case(results: Results) -> Iterator[Case]:
    """One case for each combination of the swept options."""
    implied = _COMPANIONS if "graph" in results.swept else ()
    names = [name for name in results.swept if name not in implied]
    combinations = results.main[names].drop_duplicates().to_dict("records") if names else [{}]
    for number, values in enumerate(combinations, 1):
        tables = dict(results.tables)
        for name, value in values.items():
            tables = {
                part: table[table[name].isna() if pd.isna(value) else table[name] == value]
                for part, table in tables.items()
                if name in table
            }
        yield Case(number, values, tables)


def by_replicate(results: Results) -> Iterator[Case]:
    """As `by_case`, with each replicate as a case of its own if there are several."""
    apart = ["replicate"] if results.main["replicate"].nunique() > 1 else []
    return by_case(replace(results, swept=(*results.swept, *apart)))


def pictured(results: Results) -> Iterator[Case]:
    """What gets a picture of its own: the first replicate of the first `MOST_PICTURED` cases."""
    return map(Case.first_replicate, islice(by_case(results), MOST_PICTURED))


def with_named_gaps(table: pd.DataFrame, swept: Iterable[str]) -> pd.DataFrame:
    """A swept option that a case leaves out reads "none", since pandas would drop such rows."""
    gaps = {name: table[name] for name in swept if table[name].hasnans}
    return table.assign(**{name: each.astype(object).fillna("none") for name, each in gaps.items()})


def mean_over_replicates(results: Results, table: str, *by: str) -> pd.DataFrame:
    """A table's numbers, averaged within each case and each value of `by`."""
    rows, keys = results.tables[table], [*results.swept, *by]
    if "replicate" not in by:
        rows = rows.drop(columns="replicate")
    grouped = rows.groupby(keys or np.zeros(len(rows)), sort=False, dropna=False)
    means = grouped.mean(numeric_only=True)
    if "p_value" in means:
        # A mean of p-values is no p-value. The largest is small only if each of them is.
        means = means.assign(p_value=grouped["p_value"].max())
        means = means.rename(columns={"p_value": "largest_p_value"})
    return means.reset_index(drop=not keys)
