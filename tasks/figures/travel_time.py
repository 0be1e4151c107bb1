"""Figures of travel-time maps and of Gram spectra, drawn from their tables."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Line3DCollection
from scipy.linalg import orthogonal_procrustes

from tasks.figures.names import label_points
from tasks.figures.style import PALETTE, letter_panels, new_figure, panel_grid, styled

_MOST_LINKS, _MOST_NAMED = 60_000, 40
_EIGENVALUES_SHOWN = 12
_VIEWS = ((25, -60), (8, 0), (8, -45))


@styled()
def map_figure(
    nodes: pd.DataFrame, links: pd.DataFrame, pairs: pd.DataFrame, lengths: str
) -> Figure:
    axes_of_map = nodes.filter(regex=r"^x\d+$").dropna(axis="columns").to_numpy()
    points = np.pad(axes_of_map, ((0, 0), (0, max(2 - axes_of_map.shape[1], 0))))
    ends = _ends(nodes, links)
    ground = nodes.filter(["ground_x", "ground_y"]).dropna(axis="columns").to_numpy()
    grounded, solid = ground.shape[1] == 2, points.shape[1] >= 3
    turned = facing(points, ground) if grounded else points
    base = ground if grounded else turned[:, :2]
    colours = _compass_colours(base)
    columns = 3 if solid or not grounded else 2
    figure, panels = new_figure(2 if solid or grounded else 1, columns, panel=(4.6, 4.2))
    free = list(panels)
    if grounded:
        _draw_network(free.pop(0), ground, ends, colours, "On the ground")
    curved = "curvature" in nodes and nodes["curvature"].notna().any()
    title = f"{'Hyperbolic map' if curved else 'Map'} by {lengths}"
    title += f": 2 of {points.shape[1]} axes" if solid else ""
    _draw_network(free[0], turned[:, :2], ends, colours, title)
    if len(nodes) <= _MOST_NAMED:
        free[0].margins(0.12)
        label_points(free[0], turned[:, :2], nodes["node"])
    del free[0]
    _draw_distortion(free.pop(0), base, nodes["distortion"].to_numpy())
    _draw_shepard(free.pop(0), pairs, lengths)
    for flat, view in zip(free, _VIEWS, strict=False):
        place = flat.get_subplotspec()
        flat.remove()
        _draw_solid(figure, place, turned[:, :3], ends, view)
    letter_panels([axes for axes in figure.axes if axes.get_label() != "<colorbar>"])
    return figure


@styled()
def spectrum_figure(spectra: dict[str, pd.DataFrame]) -> Figure:
    figure, panels = panel_grid(len(spectra), 3, panel=(4.2, 2.9))
    for axes, (name, spectrum) in zip(panels, spectra.items(), strict=True):
        share = 100 * spectrum["share"].to_numpy()
        for values, colour, label in ((share, 0, "positive"), (-share[::-1], 1, "negative")):
            leading = np.maximum(values[:_EIGENVALUES_SHOWN], 0) * (-1) ** colour
            total = np.maximum(values, 0).sum()
            rank = np.arange(1, len(leading) + 1)
            axes.bar(rank, leading, color=PALETTE[colour], label=f"{label}: {total:.1f}% in all")
        axes.axhline(0, color="black", linewidth=0.6)
        axes.locator_params(axis="x", integer=True)
        axes.set(title=name, xlabel="Rank by size", ylabel="Share of the Gram spectrum (%)")
        axes.legend()
    return figure


def _ends(nodes: pd.DataFrame, links: pd.DataFrame) -> np.ndarray:
    labels = pd.Index(nodes["node"])
    return np.column_stack([labels.get_indexer(links[end]) for end in ("source", "target")])


def _compass_colours(points: np.ndarray) -> np.ndarray:
    """Hue by direction from the middle, so that a district can be found again on the other map."""
    x, y = (points - np.median(points, axis=0)).T
    outward = np.argsort(np.argsort(np.hypot(x, y))) / len(points)
    hue = np.arctan2(y, x) / (2 * np.pi) % 1
    return hsv_to_rgb(np.column_stack([hue, 0.35 + 0.6 * outward, 0.45 + 0.35 * outward]))


def _line_width(links: int) -> float:
    return float(np.clip(40 / np.sqrt(links + 1), 0.25, 1.5))


def _draw_network(
    axes: Axes, points: np.ndarray, ends: np.ndarray, colours: np.ndarray, title: str
) -> None:
    if len(ends) <= _MOST_LINKS:
        lines = LineCollection(
            list(points[ends]),
            colors=colours[ends[:, 0]],
            linewidths=_line_width(len(ends)),
            rasterized=len(ends) > 3000,
        )
        axes.add_collection(lines)
    if len(ends) > _MOST_LINKS or len(points) < 200:
        _dots(axes, points, c=colours)
    _frame(axes, title)


def _dots(axes: Axes, points: np.ndarray, **style: Any) -> Any:
    size = float(np.clip(20_000 / len(points), 0.1, 30))
    x, y = points.T
    return axes.scatter(x, y, s=size, linewidths=0, rasterized=len(points) > 3000, **style)


def _frame(axes: Axes, title: str) -> None:
    axes.autoscale_view()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_title(title)
    axes.set_axis_off()


def _draw_distortion(axes: Axes, points: np.ndarray, distortion: np.ndarray) -> None:
    order = np.argsort(distortion)
    low, top = 100 * np.quantile(distortion, [0.01, 0.99])
    scale = {"vmin": low, "vmax": max(top, low + 1)}
    dots = _dots(axes, points[order], c=100 * distortion[order], cmap="plasma_r", **scale)
    axes.figure.colorbar(dots, ax=axes, shrink=0.7, extend="both", label="Mean error (%)")
    _frame(axes, "Where distances are distorted")


def _draw_shepard(axes: Axes, pairs: pd.DataFrame, lengths: str) -> None:
    x, y = pairs["distance"], pairs["map_distance"]
    size = 4 if pairs["source"].nunique() > _MOST_NAMED else 24
    axes.scatter(x, y, s=size, alpha=0.25, linewidths=0, rasterized=True)
    axes.axline((0, 0), slope=1, color="black", linewidth=0.8)
    axes.set(
        title="Shepard plot", xlabel=f"Shortest path ({lengths})", ylabel="Distance on the map"
    )


def _draw_solid(
    figure: Figure, place: Any, points: np.ndarray, ends: np.ndarray, view: tuple[int, int]
) -> None:
    axes = figure.add_subplot(place, projection="3d", elev=view[0], azim=view[1])
    ends = ends[:: len(ends) // _MOST_LINKS + 1]
    lines = Line3DCollection(
        points[ends], cmap="viridis", linewidths=_line_width(len(ends)), rasterized=True
    )
    lines.set_array(points[ends[:, 0], 2])
    axes.add_collection3d(lines, autolim=len(ends) > 0)
    extent = np.ptp(points, axis=0)
    axes.set_box_aspect(np.maximum(extent, 0.05 * extent.max()), zoom=1.15)
    axes.set(xticks=[], yticks=[], zticks=[], title=f"In 3D, from {view[0]}° above")


def facing(points: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """The points with their first two axes turned or mirrored to match the ground best."""
    if points.shape[1] < 2:
        return points
    turn = orthogonal_procrustes(points[:, :2], ground - ground.mean(axis=0))[0]
    return np.hstack([points[:, :2] @ turn, points[:, 2:]])
