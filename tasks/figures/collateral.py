"""The harm of removing ranked nodes: to the whole network, and to the pair they were ranked for."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tasks.figures.methods import line_styles
from tasks.figures.style import new_figure, styled
from tasks.support.statistics import summarise


@styled()
def collateral_figure(others: pd.DataFrame, own: pd.DataFrame) -> Figure:
    figure, (network, pair) = new_figure(1, 2)
    for method, style in line_styles(others["method"]).items():
        means = summarise(others[others["method"] == method], "inverse_distance", ["removed"])
        network.plot(means["removed"], means["mean"], label=method, **style)
        band = {"color": style["color"], "alpha": 0.2, "linewidth": 0}
        network.fill_between(means["removed"], means["low"], means["high"], **band)

        rows = own[own["method"] == method]
        hops = rows["hops"].ffill(limit=1)
        pair.step(rows["removed"], hops, where="post", **style | {"marker": ""})
        cut = rows["hops"].isna()
        pair.plot(rows["removed"][cut], hops[cut], "X", color=style["color"], markersize=8)
    network.set(xlabel="Nodes removed", ylabel="Mean inverse distance of all pairs", ylim=(0, None))
    pair.set(xlabel="Nodes removed", ylabel="Hops between the pair", ylim=(0, None))
    for scale in (pair.xaxis, pair.yaxis):
        scale.set_major_locator(MaxNLocator(integer=True))
    network.legend(loc="lower left")
    return figure
