"""Figures of the A* and geometry-fit studies: one panel for each case's summary."""

import pandas as pd
from matplotlib.figure import Figure

from tasks.figures.style import PALETTE, panel_grid, styled

_HEURISTIC_COLOURS = {
    "dijkstra": PALETTE[6],
    "straight-line": PALETTE[4],
    "embedding-scaled": PALETTE[5],
    "embedding": PALETTE[0],
    "landmarks": PALETTE[2],
}


@styled()
def settled_figure(summaries: dict[str, pd.DataFrame]) -> Figure:
    figure, panels = panel_grid(len(summaries), 2, panel=(5.2, 2.8))
    for axes, (title, rows) in zip(panels, summaries.items(), strict=True):
        names = rows["heuristic"] + rows["numbers_per_node"].map(" ({} numbers)".format)
        colours = rows["heuristic"].map(_HEURISTIC_COLOURS)
        bars = axes.barh(names, 100 * rows["of_dijkstra"], color=colours)
        axes.bar_label(bars, fmt="%.0f", padding=2)
        axes.invert_yaxis()
        axes.set(title=title, xlabel="Settled nodes (% of Dijkstra's)", xlim=(0, 110))
    return figure


@styled()
def stress_figure(summaries: dict[str, pd.DataFrame]) -> Figure:
    figure, panels = panel_grid(len(summaries), 3, panel=(3.5, 2.7))
    for axes, (title, rows) in zip(panels, summaries.items(), strict=True):
        for geometry, marker in (("euclidean", "o"), ("hyperbolic", "s")):
            axes.plot(rows["dim"], rows[geometry], marker=marker, markersize=4, label=geometry)
        axes.set(title=title, xlabel="Dimensions", ylabel="Stress", xticks=rows["dim"])
        axes.set_ylim(0, 1.1 * max(rows["euclidean"].max(), 1e-3))
    panels[0].legend()
    return figure
