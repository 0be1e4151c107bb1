"""A pair's path nodes: along its routes, or on the disk in close-up."""

from textwrap import fill, wrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from tasks.figures.disk import draw_disk, draw_geodesics, label_nodes, mark_nodes, points_in
from tasks.figures.methods import METHOD_COLOURS
from tasks.figures.style import BACKGROUND, PALETTE, add_legend, blank_figure, letter_panels, styled

MOST_PAIRS = 6
_LINKS: dict[str, dict[str, Any]] = {
    "observed": {"color": PALETTE[1], "linewidth": 1.8},
    "guessed": {"color": "#B0179B", "linewidth": 1.8, "linestyle": "--"},
}
_UNLISTED: dict[str, Any] = {"color": BACKGROUND, "label": "node not listed"}
SHADES = ScalarMappable(Normalize(0, 1), "viridis_r")
# Past the first, names stand upright and weights are left out. Past the second, some names are.
_ROOMY_HOPS, _NAMED_HOPS = 12, 90
_ROLES = {
    "other": ("Other nodes", "#9AA3AD"),
    "near": ("Nearly shortest path", PALETTE[4]),
    "shortest": ("Shortest path", PALETTE[1]),
}
_MOST_LABELS = 10
_BESIDE: dict[str, Any] = {"textcoords": "offset points", "size": "small"}


@styled()
def routes_figure(pairs: list[tuple[pd.DataFrame, pd.DataFrame]]) -> Figure:
    """A panel for each pair's table of ranked nodes and table of its routes' links.

    As in the explorer, the ends are two posts, and each route is a rung of its own between them,
    with its nodes evenly spaced. So no two routes share a line.
    """
    hops = max(max(links["step"], default=1) for _, links in pairs)
    width, lane = np.clip(1.1 * hops + 1.5, 7, 15), 0.5 if hops <= _ROOMY_HOPS else 1.0
    heights = [lane * max(links["route"].nunique(), 1) + 0.2 for _, links in pairs]
    figure = blank_figure(width, sum(heights) + len(pairs) + 0.4)
    panels = figure.subplots(len(pairs), squeeze=False, height_ratios=heights).ravel()
    # About this many small letters fit between the posts.
    letters = int(145 * (figure.get_figwidth() - 1.6) / rcParams["font.size"])
    for axes, (rows, links) in zip(panels, pairs, strict=True):
        _draw_pair(axes, rows, links, letters)
    figure.colorbar(SHADES, ax=panels[0], label="Probability of being\na path node", aspect=25)
    if any(len(links) for _, links in pairs):
        add_legend(figure)
    return figure


def _draw_pair(axes: Axes, rows: pd.DataFrame, links: pd.DataFrame, letters: int) -> None:
    chances, count = dict(zip(rows["node"], rows["probability"], strict=True)), 0
    for count, route in links.groupby("route"):
        _draw_route(axes, count, route, chances, letters)
    axes.vlines([0, 1], 0.3, count + 0.4, "black", linewidth=4, zorder=3, clip_on=False)
    source, target = (_wrapped(rows[end].iloc[0], letters // 3) for end in ("source", "target"))
    axes.set_title(source, loc="left", weight="bold")
    axes.set_title(target, loc="right", weight="bold")
    axes.set(xlim=(0, 1), ylim=(count + 0.4, 0.3), xticks=[], frame_on=False)
    axes.set(yticks=range(1, count + 1), ylabel="Route" if count else "No route was found")
    axes.tick_params(length=0, pad=7)
    passed = set(links["to_node"])
    if others := [
        f"{_wrapped(x, 28, 1)}\xa0({p:.3g})" for x, p in chances.items() if x not in passed
    ]:
        listed = f"On none of these routes, with probability: {', '.join(others)}"
        axes.set_xlabel(
            fill(listed, letters, max_lines=6, placeholder=" and more"),
            loc="left",
            size="small",
            labelpad=8,
        )


def _draw_route(axes: Axes, y: int, route: pd.DataFrame, chances: dict, letters: int) -> None:
    hops, nodes = len(route), route["to_node"].tolist()[:-1]
    xs, roomy = np.linspace(0, 1, hops + 1), hops <= _ROOMY_HOPS
    for step, link in enumerate(route.to_dict("records")):
        axes.plot(xs[step : step + 2], [y, y], label=f"{link['link']} link", **_LINKS[link["link"]])
        if roomy and pd.notna(weight := link.get("weight")):
            middle = xs[step : step + 2].mean(), y
            axes.annotate(f"{weight:g}", middle, (0, -3), ha="center", va="top", **_BESIDE)
    if pd.notna(support := route["support"].iloc[0]):
        axes.annotate(f"support\n{support:.3g}", (1, y), (7, 0), va="center", **_BESIDE)
    for step, (x, node) in enumerate(zip(xs[1:-1], nodes, strict=True)):
        dot = {"color": SHADES.to_rgba(chances[node])} if node in chances else _UNLISTED
        axes.plot(x, y, "o", markersize=9 if roomy else 4, zorder=3, **dot)
        if step % (hops // _NAMED_HOPS + 1) == 0:
            name = _wrapped(node, max(letters // hops - 1, 4)) if roomy else _wrapped(node, 10, 1)
            style: Any = {"ha": "center", "va": "bottom", "rotation": 0 if roomy else 90}
            axes.annotate(name, (x, y), (0, 5), in_layout=False, **style, **_BESIDE)


def _wrapped(name: object, width: int, lines: int = 2) -> str:
    parts = wrap(str(name), width, drop_whitespace=False)
    if len(parts) > lines:
        parts[lines - 1 :] = ["".join(parts[lines - 1 :])[: width - 1] + "…"]
    return "\n".join(parts)


@styled()
def close_up_figure(nodes: pd.DataFrame) -> Figure:
    """`nodes` has the columns `node, role, r, theta, distance, relevance`."""
    figure = blank_figure(10, 5.8)
    axes = figure.subplot_mosaic("ab;ac", width_ratios=[1.45, 1])
    nodes = nodes.reset_index(drop=True)
    _disk(axes["a"], nodes)
    distances = nodes.loc[nodes["role"] != "end", "distance"]
    bins = np.linspace(distances.min() - 0.5, distances.max(), 25).tolist()
    for role, (label, colour) in _ROLES.items():
        rows = nodes[nodes["role"] == role].dropna(subset="distance")
        shares = np.full(len(rows), 1 / max(len(rows), 1))
        axes["b"].hist(rows["distance"], bins, weights=shares, color=colour, alpha=0.7, label=label)
        many = role == "other"
        axes["c"].scatter(
            rows["distance"], rows["relevance"], 6 if many else 20, colour, lw=0, rasterized=many
        )
    axes["c"].sharex(axes["b"])
    axes["b"].set(xlabel="Distance to the geodesic", ylabel="Share of the group")
    axes["c"].set(xlabel="Distance to the geodesic", ylabel="Path relevance")
    axes["c"].legend(*axes["b"].get_legend_handles_labels(), loc="upper right")
    letter_panels([axes[letter] for letter in "abc"])
    return figure


def _disk(axis: Axes, nodes: pd.DataFrame) -> None:
    network_map = points_in(nodes)
    placed = nodes[network_map.placed]
    ends = placed.index[placed["role"] == "end"].to_numpy()
    draw_disk(axis, network_map, colours="#B4BCC6")
    a, b = map(network_map.point, ends)
    draw_geodesics(axis, a, b, METHOD_COLOURS["geodesic"])
    for role in ("near", "shortest"):
        rows = placed[placed["role"] == role]
        mark_nodes(axis, network_map, rows.index, _ROLES[role][1], s=20 + 160 * rows["relevance"])
    mark_nodes(axis, network_map, ends, "black", marker="s", s=40)
    leading = placed[placed["role"].isin(["near", "shortest"])].nlargest(_MOST_LABELS, "relevance")
    label_nodes(axis, network_map, [*ends, *leading.index])
