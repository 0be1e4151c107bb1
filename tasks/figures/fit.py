"""Figures of how well a map fits: the fit report, recovered angles, and a backbone's curve."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tasks.figures.style import (
    BACKGROUND,
    PALETTE,
    add_legend,
    legend_entries,
    letter_panels,
    log_scale,
    new_figure,
    panel_grid,
    styled,
)
from tasks.geometry.alignment import angle_correlation

_PREDICTORS = {
    "map": PALETTE[0],
    "undirected map": PALETTE[5],
    "degrees": PALETTE[6],
    "new embedding": PALETTE[2],
}
_VERDICTS = {
    "geometric": PALETTE[0],
    "partly geometric": PALETTE[4],
    "not geometric": PALETTE[1],
    "undecided": PALETTE[6],
}
_TESTS = {"in_sample_auc": "in sample", "held_out_auc": "held out", "matched_auc": "matched"}
_MOST_COLUMNS = 4


@styled()
def fit_figure(
    prediction: pd.DataFrame, probability: pd.DataFrame, distributions: pd.DataFrame, title: str
) -> Figure:
    """Link prediction, link probability by distance, and a panel for each distribution."""
    figure, axes = new_figure(2, 3, panel=(3.3, 2.8))
    figure.suptitle(title)
    _draw_prediction(axes[0], prediction)
    _draw_probability(axes[1], probability)
    measures = distributions.groupby("measure", sort=False)
    for panel, (measure, curve) in zip(axes[-len(measures) :], measures, strict=True):
        _draw_distribution(panel, str(measure), curve)
    for unused in axes[2 : -len(measures)]:
        unused.remove()
    letter_panels(figure.axes)
    axes[-len(measures)].legend()
    return figure


@styled()
def score_figure(summaries: pd.DataFrame, titles: pd.Series) -> Figure:
    """A row for each title, with the geometry score and interval of each of its reports."""
    rows, names = pd.factorize(titles)
    figure, (axes,) = new_figure(panel=(6.4, 1.1 + 0.3 * len(names)))
    repeats = titles.groupby(rows)
    height = rows + 0.6 * ((repeats.cumcount() + 0.5) / repeats.transform("size") - 0.5)
    for verdict, colour in _VERDICTS.items():
        if (chosen := summaries.verdict == verdict).any():
            own = summaries[chosen]
            axes.hlines(height[chosen], own.score_low, own.score_high, colour, linewidth=1)
            axes.scatter(own.geometry_score, height[chosen], 14, colour, label=verdict)
    axes.axvline(0, color="black", linewidth=0.5)
    axes.set_yticks(range(len(names)), names)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Geometry score")
    add_legend(figure, side="upper")
    return figure


def _draw_prediction(axes: Axes, prediction: pd.DataFrame) -> None:
    width = 0.84 / len(prediction)
    for place, (name, row) in enumerate(prediction.set_index("predictor").iterrows()):
        middles = np.arange(len(_TESTS)) + (place - (len(prediction) - 1) / 2) * width
        bars = axes.bar(middles, row[list(_TESTS)], width, color=_PREDICTORS[name], label=name)
        axes.bar_label(bars, fmt="%.2f", fontsize="x-small")
    axes.axhline(0.5, color="black", linewidth=0.5, linestyle=":")
    axes.set_xticks(range(len(_TESTS)), list(_TESTS.values()))
    axes.set(ylim=(0, 1.08), ylabel="AUC")
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=2 if len(prediction) > 3 else 3,
        fontsize="small",
        handlelength=1,
    )


def _draw_probability(axes: Axes, curve: pd.DataFrame) -> None:
    seen = curve[curve.links > 0]
    axes.plot(curve.distance, curve.model, color=PALETTE[0], label="model")
    axes.plot(seen.distance, seen.empirical, "o", color="black", markersize=3, label="network")
    axes.set(xlabel="Hyperbolic distance", ylabel="Link probability")
    if len(seen):
        log_scale(axes, "y")
        axes.set_ylim(seen.empirical.min() / 5, 1.5)


def _draw_distribution(axes: Axes, measure: str, curve: pd.DataFrame) -> None:
    axes.fill_between(curve.value, curve.low, curve.high, color=PALETTE[0], alpha=0.25, linewidth=0)
    axes.plot(curve.value, curve.model, color=PALETTE[0], label="model")
    seen = curve[curve.observed > 0]
    axes.plot(seen.value, seen.observed, "o", color="black", markersize=2.5, label="network")
    axes.set(xlabel=measure.capitalize(), ylabel="Share of nodes at or above")
    if not measure.endswith("clustering") and (curve.value > 0).all():
        log_scale(axes, "xy")


@styled()
def recovery_figure(cases: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each side of each titled table of `true` and `inferred` angles."""
    panels = [
        (title, side, rows)
        for title, table in cases.items()
        for side, rows in table.groupby("side", sort=False)
    ]
    figure, axes = panel_grid(len(panels), _MOST_COLUMNS, panel=(2.7, 3.1))
    turns = [0, np.pi, 2 * np.pi], ["0", "π", "2π"]
    for panel, (title, side, rows) in zip(axes, panels, strict=True):
        panel.scatter(rows.true, rows.inferred, 2, linewidths=0, alpha=0.6, rasterized=True)
        correlation = angle_correlation(rows.true, rows.inferred)
        panel.set_title(f"{title}\n{side}: correlation {correlation:.3f}".strip(), fontsize="small")
        panel.set(xlabel="True angle", ylabel="Inferred angle", aspect="equal")
        panel.set_xticks(*turns)
        panel.set_yticks(*turns)
    return figure


@styled()
def backbone_figure(curves: Mapping[str, pd.DataFrame]) -> Figure:
    """Each titled `backbone_curve`, with its chosen point."""
    figure, (axes,) = new_figure(panel=(5, 4.2))
    axes.plot([0, 1], [0, 1], color=BACKGROUND, linewidth=0.8)
    for title, curve in curves.items():
        best = curve[curve.chosen].iloc[0]
        label = f"{title} from {best.threshold:,.6g}"
        (line,) = axes.plot(curve.link_share, curve.node_share, label=label)
        axes.plot(best.link_share, best.node_share, "o", color=line.get_color())
    axes.set(xlabel="Share of links kept", ylabel="Share of nodes that keep a link")
    axes.legend(*legend_entries(axes), loc="lower right", title="Weights kept")
    return figure
