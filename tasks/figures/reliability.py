"""The reliability plot: stated probabilities against how often they came true."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tasks.figures.style import BACKGROUND, add_legend, new_figure, styled

_TICKS = [0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1]
_MARKERS = "os^Dv"


@styled()
def reliability_figure(curves: Mapping[str, pd.DataFrame]) -> Figure:
    """A line for each table of `probability` and `true`. Most bins lie near 0, hence the scale."""
    figure, (axes,) = new_figure(panel=(5.2, 5.4))
    axes.plot([0, 1], [0, 1], color=BACKGROUND, linewidth=3, label="perfect")
    for number, (name, bins) in enumerate(curves.items()):
        style = {"marker": _MARKERS[number % len(_MARKERS)], "markersize": 4, "linewidth": 1.1}
        axes.plot(np.sqrt(bins["probability"]), np.sqrt(bins["true"]), label=name, **style)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(np.sqrt(_TICKS), [f"{tick:g}" for tick in _TICKS])
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.set(xlabel="Stated probability", ylabel="Share of true path nodes")
    axes.grid(linewidth=0.4, alpha=0.5)
    add_legend(figure)
    return figure
