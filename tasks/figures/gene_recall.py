"""How many hidden genes each method finds."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tasks.figures.methods import method_colours
from tasks.figures.style import panel_grid, styled


@styled()
def recall_figure(summaries: dict[str, pd.DataFrame]) -> Figure:
    figure, panels = panel_grid(len(summaries), 2, panel=(5.2, 2.5))
    highest = max(pd.concat(summaries.values())[["recall", "high"]].max().max(), 0.01)
    for axes, (title, rows) in zip(panels, summaries.items(), strict=True):
        margin = np.nan_to_num(100 * (rows["high"] - rows["recall"]))
        colours = rows["method"].map(method_colours(sorted(rows["method"])))
        bars = axes.barh(rows["method"], 100 * rows["recall"], xerr=margin, color=colours)
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.invert_yaxis()
        axes.set(title=title, xlabel="Hidden genes found (%)", xlim=(0, 115 * highest))
    return figure
