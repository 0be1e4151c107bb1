"""BGP paths against their geodesics, and their stretch (Kitsak et al. 2023, Fig. 4)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tasks.figures.disk import draw_disk, draw_geodesics, label_nodes, mark_nodes, points_in
from tasks.figures.style import BACKGROUND, PALETTE, new_figure, styled
from tasks.routing.events import background_of, hops_of
from tasks.routing.scoring import Scorer

_COLOURS = {"legitimate": PALETTE[0], "ok": PALETTE[0], "allowed": PALETTE[2]}
_ALARM = PALETTE[1]
_NAMES = {"stretch": "Hyperbolic stretch", "score": "Score"}


@styled()
def path_figure(paths: Mapping[str, pd.DataFrame], background: pd.DataFrame) -> Figure:
    """Each path on the disk, under its hops' distances to the geodesic (Fig. 4b, c)."""
    figure, panels = new_figure(2, len(paths), panel=(4.6, 3.1), height_ratios=[1, 3.2])
    tallest = max(hops["distance"].max() for hops in paths.values())
    for (name, hops), bars, disk in zip(paths.items(), *np.split(panels, 2), strict=True):
        colour = _COLOURS.get(name.partition(",")[0], _ALARM)
        drawn = bars.bar(range(len(hops)), hops["distance"], color=colour, width=0.6)
        bars.bar_label(drawn, fmt="%.1f", fontsize="small")
        bars.set_xticks(range(len(hops)), hops["node"], rotation=45 if len(hops) > 7 else 0)
        title = f"{name.capitalize()}: stretch {hops['stretch'].iloc[0]:.2f}"
        bars.set(title=title, ylabel="Distance to\ngeodesic", ylim=(0, 1.25 * tallest))
        bars.set_xlabel("AS, from the observer to the origin")
        _draw_on_disk(disk, hops, background, colour)
    return figure


def sample_figure(scorer: Scorer, routes: pd.DataFrame) -> Figure:
    """`path_figure` for rows of verdicts."""
    paths = {
        f"{route.verdict}, score {route.score:.1f}": hops_of(scorer, route.path)
        for route in routes.itertuples()
    }
    return path_figure(paths, background_of(scorer.map))


@styled()
def distribution_figure(groups: Mapping[str, pd.DataFrame]) -> Figure:
    """The densities of stretch (Fig. 4d) and of the score, for each named group of paths."""
    figure, panels = new_figure(1, 2)
    for axes, (column, label) in zip(panels, _NAMES.items(), strict=True):
        values = {name: group[column][np.isfinite(group[column])] for name, group in groups.items()}
        top = max(each.quantile(0.995) for each in values.values() if len(each))
        for name, each in values.items():
            axes.hist(
                each.clip(upper=top),
                np.linspace(0, top, 36),
                density=True,
                alpha=0.55,
                color=_COLOURS.get(name, _ALARM),
                label=f"{name} ({len(each):,} paths)",
            )
        axes.set(xlabel=label, ylabel="Density")
    panels[0].legend()
    return figure


def _draw_on_disk(axes: Axes, ases: pd.DataFrame, background: pd.DataFrame, colour: str) -> None:
    path, hops = points_in(ases.assign(node="AS" + ases["node"])), np.arange(len(ases))
    draw_disk(axes, points_in(background), colours=BACKGROUND)
    draw_geodesics(axes, path.point(0), path.point(-1), linestyle=":", zorder=3.5, label="geodesic")
    draw_geodesics(axes, path.point(hops[:-1]), path.point(hops[1:]), colour, label="path")
    mark_nodes(axes, path, hops, colour)
    label_nodes(axes, path, hops)
    axes.legend(loc="lower left", bbox_to_anchor=(-0.12, 0))
