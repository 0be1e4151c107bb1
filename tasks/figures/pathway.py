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
_COLOURS = [PALETTE[at] for at in (1, 0, 2, 3, 4, 7, 5)]


@styled()
def pathway_figure(
    background: pd.DataFrame,
    members: pd.DataFrame,
    geodesic: Geodesic | None,
    enrichment: pd.DataFrame | None,
) -> Figure:
    r, theta = background["r"].to_numpy(), background["theta"].to_numpy()
    disk = HyperbolicMap(background.index, r, theta, np.nan, np.nan)
    placed = members.dropna(subset="r")
    given, candidates = (placed[placed["role"] == role] for role in ("given", "candidate"))
    figure, (left, right) = new_figure(1, 2, panel=(6.2, 7.0))
    for axes in (left, right):
        draw_disk(axes, disk, colours=BACKGROUND)
        if geodesic is not None:
            _draw_geodesic(axes, geodesic, float(np.nanmax(r)), labelled=axes is left)
    kinds = given.get("class", pd.Series(index=given.index, dtype="str"))
    kinds = kinds.fillna("no class" if kinds.notna().any() else "given genes")
    by_size = sorted(given.groupby(kinds), key=lambda group: -len(group[1]))
    for at, (kind, genes) in enumerate(by_size):
        colour = _COLOURS[at % len(_COLOURS)]
        _mark(left, genes, colour, f"{kind} ({len(genes)})" if at < len(_COLOURS) else None)
    _mark(right, given, "black", "given genes", marker="s", s=7, linewidths=0)
    _mark_clusters(right, candidates, enrichment)
    left.set_title(_title("Given genes", len(given), "those nearest the geodesic"))
    right.set_title(_title("Candidates", len(candidates), "the best"))
    shown = {"a": left, "b": right} if len(given) else {"b": right}
    entries = [
        (handle, f"({letter}) {label}")
        for letter, axes in shown.items()
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    ]
    add_legend(figure, *zip(*entries, strict=True), fontsize="small")
    for axes, genes, order in ((left, given, "geodesic_distance"), (right, candidates, "rank")):
        named = genes.sort_values(order).head(_LABELS)
        label_points(axes, plane((named["r"], named["theta"])), named["name"])
    return figure


def _title(who: str, count: int, named: str) -> str:
    return f"{who} on the map: {count}" + f"; {named} are named" * (count > _LABELS)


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
    """By each cluster's best term. The narrowest wins a gene, lest the widest hide the rest."""
    if enrichment is None or enrichment.empty or enrichment["cluster"].isna().all():
        _mark(axes, candidates, _COLOURS[0], "candidates")
        return
    leading = leading_terms(enrichment).head(_CLUSTERS)
    best = np.zeros(len(candidates))
    for term in leading.sort_values("overlap", ascending=False).itertuples():
        best[[f" {name} " in f" {term.genes} " for name in candidates["name"]]] = term.cluster
    _mark(axes, candidates[best == 0], PALETTE[6], "other candidates")
    for colour, cluster, term in zip(_COLOURS, leading["cluster"], leading["term"], strict=False):
        name = shorten(term.replace("_", " "), 75, placeholder="…")
        _mark(axes, candidates[best == cluster], colour, f"{cluster:.0f}: {name}")
