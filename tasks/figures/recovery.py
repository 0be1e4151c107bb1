"""Inferred against true angles."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tasks.figures.style import panel_grid, styled
from tasks.geometry.alignment import angle_correlation

_MOST_COLUMNS = 4


@styled()
def recovery_figure(cases: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each side of each titled table of `true` and `inferred` angles."""
    panels = [
        (title, side, rows)
        for title, table in cases.items()
        for side, rows in table.groupby("side", sort=False)
    ]
    figure, axes = panel_grid(len(panels), _MOST_COLUMNS, panel=(2.7, 3.1))
    turns = [0, np.pi, 2 * np.pi], ["0", "π", "2π"]
    for panel, (title, side, rows) in zip(axes, panels, strict=True):
        panel.scatter(rows.true, rows.inferred, 2, linewidths=0, alpha=0.6, rasterized=True)
        correlation = angle_correlation(rows.true, rows.inferred)
        panel.set_title(f"{title}\n{side}: correlation {correlation:.3f}".strip(), fontsize="small")
        panel.set(xlabel="True angle", ylabel="Inferred angle", aspect="equal")
        panel.set_xticks(*turns)
        panel.set_yticks(*turns)
    return figure
