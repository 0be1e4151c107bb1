"""The curve from which a backbone's threshold is chosen."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from tasks.figures.style import BACKGROUND, new_figure, styled


@styled()
def backbone_figure(curves: Mapping[str, pd.DataFrame]) -> Figure:
    """Each titled `backbone_curve`, with its chosen point."""
    figure, (axes,) = new_figure(panel=(5, 4.2))
    axes.plot([0, 1], [0, 1], color=BACKGROUND, linewidth=0.8)
    for title, curve in curves.items():
        best = curve[curve.chosen].iloc[0]
        label = f" {title} from {best.threshold:,.6g}"
        (line,) = axes.plot(curve.link_share, curve.node_share, label=label)
        axes.plot(best.link_share, best.node_share, "o", color=line.get_color())
    axes.set(xlabel="Share of links kept", ylabel="Share of nodes that keep a link")
    axes.legend(loc="lower right", title="Weights kept")
    return figure
