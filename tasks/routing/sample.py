"""The few routes worth showing from a stream of any length."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tasks.support.errors import InputError

SAMPLE_ROWS = 20


@dataclass
class Sample:
    first: pd.DataFrame = field(default_factory=pd.DataFrame)
    worst: pd.DataFrame = field(default_factory=pd.DataFrame)

    def add(self, table: pd.DataFrame) -> None:
        """Take note of a table of verdicts."""
        if len(self.first) <= SAMPLE_ROWS:
            self.first = pd.concat([self.first, table.head(SAMPLE_ROWS + 1)], ignore_index=True)
        self.worst = _worst(pd.concat([self.worst, _worst(table)], ignore_index=True))

    def shown(self) -> pd.DataFrame:
        """All routes in their order if they are few, else the most suspicious."""
        return self.first if len(self.first) <= SAMPLE_ROWS else self.worst

    def extremes(self) -> pd.DataFrame:
        """The most suspicious route that has a stretch, after an ordinary one if there is any."""
        worst = self.worst.dropna(subset="stretch").head(1)
        ordinary = self.first[
            (self.first["verdict"] == "ok") & ~self.first["path"].isin(worst["path"])
        ]
        chosen = pd.concat([ordinary.sort_values("stretch").iloc[len(ordinary) // 2 :][:1], worst])
        if chosen.empty:
            raise InputError("No route could be scored, so there is none to draw.")
        return chosen


def _worst(table: pd.DataFrame) -> pd.DataFrame:
    """Wrong origins, then other alarms, then the rest; each by falling score."""
    alarms = (table["verdict"] == "suspicious").to_numpy()
    hijacks = alarms & table["reason"].str.startswith("wrong origin").to_numpy()
    order = np.lexsort((-table["score"].to_numpy(), ~alarms, ~hijacks))
    # One faulty hop is in many routes; its worst stands for them all.
    suspects = table["hop"].where(table["hop"] != "", table["path"]).factorize()[0]
    return table.take(order[~pd.Index(suspects[order]).duplicated()][:SAMPLE_ROWS])
