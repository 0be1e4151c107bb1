"""How the cases of a sweep are laid out in a table or a figure."""

from dataclasses import dataclass

import pandas as pd

MEASURES = {
    "precision": "Precision",
    "average_precision": "Average precision",
    "removals": "Removals to disconnect",
}
BASELINES = ("network", "network-degree")


@dataclass(frozen=True)
class Arrangement:
    """Which swept option runs along a table or an axis, and which others part the panels."""

    along: str
    panels: list[str]

    @property
    def keys(self) -> list[str]:
        return [*self.panels, self.along]


def shown(value: object) -> str:
    """A swept value as a heading."""
    if pd.isna(value):
        return "none"
    return f"{value:g}" if isinstance(value, float) else str(value)
