"""One pair on the disk, with its path nodes' distances to the geodesic."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tasks.figures.disk import draw_disk, draw_geodesics, label_nodes, mark_nodes
from tasks.figures.methods import METHOD_COLOURS
from tasks.figures.style import PALETTE, blank_figure, letter_panels, styled
from tasks.geometry.maps import HyperbolicMap

_ROLES = {
    "other": ("Other nodes", "#9AA3AD"),
    "near": ("Nearly shortest path", PALETTE[4]),
    "shortest": ("Shortest path", PALETTE[1]),
}
_MOST_LABELS = 10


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
    r, theta = nodes["r"].to_numpy(), nodes["theta"].to_numpy()
    network_map = HyperbolicMap(pd.Index(nodes["node"]), r, theta, np.nan, np.nan)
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
