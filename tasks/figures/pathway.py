"""A pathway on the disk: its genes and geodesic, and beside them the candidates by cluster."""

from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tasks.figures.disk import draw_disk, plane
from tasks.figures.names import label_points
from tasks.figures.style import BACKGROUND, PALETTE, add_legend, new_figure, styled
from tasks.geometry.maps import HyperbolicMap
from tasks.pathways.enrichment import leading_terms
from tasks.pathways.geodesic import Geodesic

_LABELS, _CLUSTERS = 14, 6
_SHAPES = ("o", "black"), ("s", "white"), ("^", "#555555"), ("D", "white"), ("P", "black")
_COLOURS = [PALETTE[at] for at in (1, 2, 3, 4, 7, 0)]


@styled()
def pathway_figure(
    background: pd.DataFrame,
    members: pd.DataFrame,
    geodesic: Geodesic | None,
    enrichment: pd.DataFrame | None,
) -> Figure:
    r, theta = background["r"].to_numpy(), background["theta"].to_numpy()
    disk = HyperbolicMap(background.index, r, theta)
    placed = members.dropna(subset="r")
    given, candidates = (placed[placed["role"] == role] for role in ("given", "candidate"))
    figure, (left, right) = new_figure(1, 2, panel=(5.6, 6.5))
    # The usual layout takes the room beside a round panel for its margin, and leaves a blank top.
    # The padding keeps the first panel's letter on the page.
    figure.set_layout_engine("compressed", w_pad=0.15)
    for axes in (left, right):
        draw_disk(axes, disk, colours=BACKGROUND)
        if geodesic is not None:
            _draw_geodesic(axes, geodesic, float(np.nanmax(r)), labelled=axes is left)
    # Shapes tell the given genes' classes apart, since colours stand for the candidates' clusters.
    kinds = given.get("class", pd.Series(index=given.index, dtype="str"))
    kinds = kinds.fillna("no class" if kinds.notna().any() else "given genes")
    counts = kinds.value_counts()
    if len(counts) > len(_SHAPES):
        kinds = kinds.where(kinds.isin(counts.index[: len(_SHAPES) - 1]), "other classes")
    for (kind, count), (marker, fill) in zip(kinds.value_counts().items(), _SHAPES, strict=False):
        edge = "black" if fill == "white" else "white"
        _mark(left, given[kinds == kind], fill, f"{kind} ({count})", marker=marker, edgecolors=edge)
    _mark(
        right,
        given,
        "black",
        "given genes, in b" if len(given) else None,
        marker="x",
        s=9,
        edgecolors=None,
        linewidths=0.8,
    )
    _mark_clusters(right, candidates, enrichment)
    add_legend(figure, fontsize="small")
    if geodesic is not None:
        # On this map, where the table's distance is a mean over all maps.
        near = geodesic.distance((given["r"].to_numpy(), given["theta"].to_numpy()))
        given = given.iloc[np.argsort(near, kind="stable")]
    nearest = "some" if geodesic is None else "those hyperbolically nearest the geodesic"
    for axes, genes, who, which in (
        (left, given, "Given genes", nearest),
        (right, candidates.sort_values("rank"), "Candidates", "the best"),
    ):
        named = genes.head(_LABELS)
        label_points(axes, plane((named["r"], named["theta"])), named["name"])
        title = f"{who} on the map: {len(genes)}"
        axes.set_title(title if len(genes) <= _LABELS else f"{title}\n{which} are named")
    return figure


def _draw_geodesic(axes: Axes, geodesic: Geodesic, rim: float, labelled: bool) -> None:
    reach = np.arccosh(max(np.cosh(rim) * np.sin(geodesic.spread), 1))
    x, y = plane(geodesic.point_at(np.linspace(-reach, reach, 601))).T
    label = "geodesic, with its branches A and B" if labelled else None
    axes.plot(x, y, color="black", linewidth=1.1, zorder=3, label=label)
    for name, angle in zip("AB", geodesic.ends, strict=True):
        x, y = plane((0.35 * rim, angle + (0.15 if name == "B" else -0.15)))
        axes.text(x, y, name, ha="center", va="center", weight="bold")


def _mark(axes: Axes, genes: pd.DataFrame, colour: str, label: str | None, **dot: Any) -> None:
    style: dict[str, Any] = {"s": 28, "edgecolors": "white", "linewidths": 0.5, **dot}
    x, y = plane((genes["r"], genes["theta"])).T
    axes.scatter(x, y, color=colour, label=label, zorder=4, **style)


def _mark_clusters(axes: Axes, candidates: pd.DataFrame, enrichment: pd.DataFrame | None) -> None:
    """By each cluster's best term. A gene in several takes the colour of the smallest."""
    if enrichment is None or enrichment.empty or enrichment["cluster"].isna().all():
        _mark(axes, candidates, _COLOURS[0], "candidates")
        return
    leading = leading_terms(enrichment).head(_CLUSTERS)
    best = np.zeros(len(candidates))
    for term in leading.sort_values("overlap", ascending=False).itertuples():
        best[[f" {name} " in f" {term.genes} " for name in candidates["name"]]] = term.cluster
    _mark(axes, candidates[best == 0], PALETTE[5], "other candidates")
    for colour, cluster, term in zip(_COLOURS, leading["cluster"], leading["term"], strict=False):
        name = shorten(term.replace("_", " "), 75, placeholder="…")
        _mark(axes, candidates[best == cluster], colour, f"{cluster:.0f}: {name}")
