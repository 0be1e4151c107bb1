"""What the studies of path finding draw beyond their means."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from scipy.ndimage import gaussian_filter

from tasks.figures.methods import line_styles
from tasks.figures.style import BACKGROUND, VEIL, add_legend, legend_entries, new_figure, styled
from tasks.support.statistics import summarise

_SMOOTHING = 0.8
_TICKS = [0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1]
_MARKERS = "os^Dv"


@styled()
def mark_grid(
    figure: Figure,
    scores: Mapping[str, pd.DataFrame],
    baselines: Sequence[str],
    landmarks: pd.DataFrame | None,
) -> None:
    """On the first method's heat map: where the baselines draw level with it, and real networks.

    `scores` has each method's grid, in which more is better. `landmarks` has a name, x and y.
    """
    (leader, *others), axes = scores, figure.axes[0]
    entries = [
        _level_line(axes, scores[leader] - scores[rival], dashes, leader, rival)
        for rival, dashes in zip(baselines, ["--", ":"], strict=True)
        if rival in others
    ]
    if entries:
        add_legend(figure, handles=entries)
    if landmarks is not None:
        _mark(axes, landmarks)


def _level_line(axis: Axes, lead: pd.DataFrame, dashes: Any, leader: str, rival: str) -> Line2D:
    smooth = gaussian_filter(np.nan_to_num(lead, posinf=0, neginf=0), _SMOOTHING, mode="nearest")
    if smooth.min() >= 0 or smooth.max() <= 0:
        ahead, behind = (leader, rival) if smooth.min() >= 0 else (rival, leader)
        return Line2D([], [], linestyle="none", label=f"{ahead} leads {behind} throughout")
    axis.contour(lead.columns, lead.index, smooth, [0], colors="black", linestyles=dashes)
    return Line2D([], [], color="black", linestyle=dashes, label=f"{rival} is level with {leader}")


def _mark(axis: Axes, landmarks: pd.DataFrame) -> None:
    """A network beyond the grid is drawn at its edge; its label has the true values."""
    for name, x, y in landmarks.dropna().itertuples(index=False):
        spot = float(np.clip(x, *axis.get_xlim())), float(np.clip(y, *axis.get_ylim()))
        leftwards = spot[0] > np.mean(axis.get_xlim())
        axis.plot(*spot, "o", color="white", markeredgecolor="black", clip_on=False, scalex=False)
        axis.annotate(
            f"{name} ({x:.2f}, {y:.2f})",
            spot,
            (-7 if leftwards else 7, 0),
            textcoords="offset points",
            ha="right" if leftwards else "left",
            va="center",
            fontsize="small",
            bbox=VEIL,
        )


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
    network.legend(*legend_entries(network), loc="lower left")
    return figure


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
