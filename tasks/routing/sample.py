"""The few routes worth showing from a stream of any length."""

from dataclasses import dataclass

import pandas as pd

from tasks.errors import InputError


@dataclass
class Sample:
    size: int
    first: pd.DataFrame | None = None
    worst: pd.DataFrame | None = None

    def add(self, table: pd.DataFrame) -> pd.DataFrame:
        """Take note of a table of verdicts, and pass it on."""
        self.first = pd.concat([self.first, table.head(self.size + 1)], ignore_index=True).head(
            self.size + 1
        )
        both = pd.concat([self.worst, table]).sort_values("score", ascending=False, kind="stable")
        # One faulty hop is in many routes; its worst stands for them all.
        both = both[~both["hop"].where(both["hop"] != "", both["path"]).duplicated().to_numpy()]
        alarms = both["verdict"] == "suspicious"
        self.worst = pd.concat([both[alarms], both[~alarms]], ignore_index=True).head(self.size)
        return table

    def shown(self) -> pd.DataFrame:
        """All routes in their order if they are few, else the most suspicious."""
        assert self.first is not None and self.worst is not None
        return self.first if len(self.first) <= self.size else self.worst

    def extremes(self) -> pd.DataFrame:
        """The most suspicious route that has a stretch, after an ordinary one if there is any."""
        assert self.first is not None and self.worst is not None
        worst = self.worst.dropna(subset="stretch").head(1)
        ordinary = self.first[
            (self.first["verdict"] == "ok") & ~self.first["path"].isin(worst["path"])
        ]
        chosen = pd.concat([ordinary.sort_values("stretch").iloc[len(ordinary) // 2 :][:1], worst])
        if chosen.empty:
            raise InputError("No route could be scored, so there is none to draw.")
        return chosen
