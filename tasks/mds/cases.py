"""An experiment's tables, split into the cases of its sweep."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tasks.protocol.study import Results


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


def by_case(results: Results, merging: Collection[str] = ()) -> Iterator[Case]:
    """One case for each combination of the swept options, apart from those in `merging`."""
    names = [name for name in results.swept if name not in merging]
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
