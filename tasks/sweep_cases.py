"""An experiment's tables, split into the cases of its sweep."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tasks.protocol.study import Results

# Files that go with a graph: they tell no cases apart that the graph does not.
_COMPANIONS = ("coordinates", "gene_table")


@dataclass(frozen=True)
class Case:
    values: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    @property
    def title(self) -> str:
        return ", ".join(
            str(value) if name == "graph" else f"{name} {value}"
            for name, value in self.values.items()
            if not pd.isna(value)
        )


def by_case(results: Results) -> Iterator[Case]:
    """One case for each combination of the swept options."""
    implied = _COMPANIONS if "graph" in results.swept else ()
    names = [name for name in results.swept if name not in implied]
    combinations = results.main[names].drop_duplicates().to_dict("records") if names else [{}]
    for values in combinations:
        tables = dict(results.tables)
        for name, value in values.items():
            tables = {
                part: table[table[name].isna() if pd.isna(value) else table[name] == value]
                for part, table in tables.items()
                if name in table
            }
        yield Case(values, tables)
