from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import QuadMesh

from tasks.figures.means import means_figure
from tasks.figures.plot import Plot, lay_out, pages
from tasks.figures.style import for_a_phone, on_paper
from tasks.figures.tables import latex
from tasks.support.errors import InputError


def summary(measures=("size",), **keys):
    rows = pd.DataFrame(product(*keys.values(), measures), columns=[*keys, "measure"])
    means = 1.0 + np.arange(len(rows))
    return rows.assign(mean=means, low=means - 0.5, high=means + 0.5, count=9)


def figures(rows, steps=(), sampled=(), **plot):
    layouts = lay_out(rows, Plot(**plot), steps, sampled)
    return [means_figure(layout, panels) for layout in layouts for panels in pages(layout)]


def drawn_means(figure):
    found = []
    for axes in (axes for axes in figure.axes if axes.get_subplotspec()):
        found += [x.get_array().compressed() for x in axes.collections if isinstance(x, QuadMesh)]
        sideways = axes.yaxis_inverted()
        found += [line.get_xdata() if sideways else line.get_ydata() for line in axes.lines]
    values = np.concatenate(found)
    return values[~np.isnan(values)]


def test_equal_curves_jump_at_the_same_place():
    rows = summary(line=range(6), t=range(61))
    (figure,) = figures(rows.assign(mean=(rows["t"] >= 10) * 1.0), ["t"])
    (axes,) = figure.axes
    assert len(axes.lines) == 6
    for line in axes.lines:
        assert line.get_transform() == axes.transData
        assert line.get_xdata()[line.get_ydata().argmax()] == 10


@pytest.mark.parametrize(
    "keys, steps, kind, panels",
    [
        ({"a": [1, 2, 3]}, [], "lines", []),
        ({"a": [1, 2, 3], "b": [0.1, 0.2]}, [], "heat", []),
        ({"graph": [*"pq"], "a": [1, 2, 3], "b": [0.1, 0.2]}, [], "heat", ["graph"]),
        ({"graph": [*"pq"], "a": [1, 2], "t": range(4)}, ["t"], "lines", ["graph"]),
        ({"graph": [*"pq"], "method": [*"xyz"]}, [], "points", []),
        ({"seed": [1, 2], "a": [1, 2]}, [], "lines", []),
        ({"a": range(30), "b": range(30), "c": range(30)}, [], "lines", []),
        ({"graph": map(str, range(30)), "kind": map(str, range(30))}, [], "points", []),
        ({"graph": map(str, range(60)), "a": range(20)}, [], "lines", []),
        ({"graph": [f"a network with the long name {n}" for n in range(9)]}, [], "points", []),
    ],
)
def test_the_default_draws_every_mean_once(keys, steps, kind, panels):
    rows = summary(**keys)
    (layout,) = lay_out(rows, Plot(), steps)
    assert (layout.kind, layout.panels) == (kind, panels)
    drawn = np.concatenate([drawn_means(figure) for figure in figures(rows, steps)])
    assert sorted(drawn) == rows["mean"].tolist()


def test_a_very_long_curve_keeps_its_spike_and_its_ends():
    rows = summary(t=range(20_000)).assign(mean=0.0)
    rows.loc[12_345, "mean"] = 7
    (line,) = figures(rows, ["t"])[0].axes[0].lines
    x, y = line.get_data()
    assert (x[0], x[-1], y.max()) == (0, 19_999, 7) and abs(x[y.argmax()] - 12_345) <= 50


def test_options_that_change_in_step_share_an_axis():
    rows = summary(a=[1, 2, 3]).assign(b=[4, 5, 6], graph=[*"xyz"])
    rows = rows[["a", "b", "graph", *rows.columns[1:-2]]]
    (layout,) = lay_out(rows, Plot())
    assert (layout.across, layout.colour, layout.panels) == (["graph"], None, [])


def test_a_scalar_beside_a_curve_gets_a_heat_map_and_the_curve_lines():
    grid = {"beta": [0.1, 0.2], "gamma": [1, 2]}
    parts = [summary(["infected"], **grid, t=range(5)), summary(**grid, t=[np.nan])]
    rows = pd.concat(parts, ignore_index=True)
    assert [layout.kind for layout in lay_out(rows, Plot(), ["t"])] == ["lines", "heat"]
    (layout,) = lay_out(rows, Plot(x="t", colour="beta"), ["t"])
    assert layout.panels == ["gamma"] and set(layout.rows["measure"]) == {"infected"}
    with pytest.raises(InputError, match="'size' has no value for each t"):
        lay_out(rows, Plot(x="t", y="size"), ["t"])


def test_a_sample_shows_each_measure_against_each_option():
    rows = summary(["u", "v"], a=[0.3, 0.1, 0.2])
    rows.insert(1, "b", 1 / rows["a"])
    (figure,) = figures(rows, sampled=["a", "b"])
    labels = [(axes.get_xlabel(), axes.get_ylabel()) for axes in figure.axes]
    assert labels == [("a", "u"), ("b", "u"), ("a", "v"), ("b", "v")]
    assert {line.get_linestyle() for axes in figure.axes for line in axes.lines} == {"None"}


def test_a_line_keeps_its_colour_in_a_panel_that_lacks_the_others():
    rows = summary(["found", "error"], top=[1, 2], method=[*"abc"])
    rows = rows[(rows["method"] + rows["measure"]).isin(["afound", "bfound", "berror", "cerror"])]
    (figure,) = figures(rows)
    first, second = ({x.get_label(): x.get_color() for x in axes.lines} for axes in figure.axes)
    assert first["b"] == second["b"] and len({*first.values(), *second.values()}) == 3


@pytest.mark.parametrize("keys", [{"a": [1, 2]}, {"a": [*"xy"]}, {"a": [1, 2], "b": [1, 2]}])
def test_a_mean_that_leaves_something_out_shows_its_count(keys):
    rows = summary(**keys).assign(left_out=0)
    rows.loc[1, ["count", "left_out"]] = 7, 2
    assert [text.get_text() for text in figures(rows)[0].axes[0].texts] == ["n=7"]


def test_the_user_chooses_scales_cases_and_words():
    rows = summary(["s", "i"], graph=["a.csv", "b.csv"], beta=[0, 0.1, 1])
    plot = {"x": "beta", "colour": "measure", "log": ["x", "y"], "labels": {"beta": "β", "s": "S"}}
    (figure,) = figures(rows, where={"graph": "nets/b.csv"}, **plot)
    (axes,) = figure.axes
    assert (axes.get_xscale(), axes.get_yscale(), axes.get_xlabel()) == ("symlog", "log", "β")
    assert [text.get_text() for text in figure.legends[0].texts] == ["S", "i"]
    assert sorted(drawn_means(figure)) == rows["mean"][6:].tolist()


@pytest.mark.parametrize(
    "plot, words",
    [
        ({"y": "sise"}, "no measure 'sise'. Did you mean 'size'"),
        ({"x": "size"}, "It is a measure"),
        ({"x": "a", "panels": "a"}, "already the x"),
        ({"kind": "lines", "y": "a"}, "varied, not measured"),
        ({"kind": "heat"}, "two options"),
        ({"where": {"a": 3}}, "no a is '3'"),
        ({"kind": "bars"}, "not a choice"),
    ],
)
def test_a_plot_that_cannot_be_drawn_says_why(plot, words):
    with pytest.raises(InputError, match=words):
        lay_out(summary(a=[1, 2]), Plot(**plot))


def test_long_names_stay_whole_and_inside_a_narrow_figure():
    names = [f"protein-interactions-of-homo-sapiens-release-{n}.tsv" for n in range(2)]
    with on_paper("85mm", 7):
        (figure,) = figures(summary(graph=names, a=[1, 2], b=[1, 2]))
        (dots,) = figures(summary(graph=names))
    for each, texts in (figure, [figure.axes[0].title]), (dots, dots.axes[0].get_yticklabels()):
        each.draw_without_rendering()
        assert texts[0].get_text().replace("\n", "") == names[0]
        assert all(each.bbox.containsx(x) for x in texts[0].get_window_extent().intervalx)


def test_a_phone_gets_the_panels_in_one_column():
    (figure,) = figures(summary([*"uvw"], a=[1, 2], method=[*"xy"]))
    assert for_a_phone(figure).startswith(b"\x89PNG") and figure.get_figwidth() < 4.5
    assert len({round(axes.get_position().x0, 3) for axes in figure.axes}) == 1
    assert for_a_phone(figure) is None


def test_long_fractions_are_labelled_with_three_digits_where_those_tell_them_apart():
    rows = summary(
        x=[0.04, 0.08617739, 0.1856636], c=[0.2154435, 0.4641589], p=[1.000001, 1.000002]
    )
    (figure,) = figures(rows, x="x", colour="c")
    assert [x.get_text() for x in figure.axes[0].get_xticklabels()] == ["0.04", "0.0862", "0.186"]
    assert [x.get_text() for x in figure.legends[0].get_texts()] == ["0.215", "0.464"]
    assert figure.axes[1].get_title() == "p = 1.000002"
    assert figure.axes[0].lines[0].get_xdata()[1] == 0.08617739
    assert "0.0862 " in latex(rows)


DAYS = pd.date_range("2020-01-01", periods=40)


@pytest.mark.parametrize("days", [DAYS, DAYS.date, DAYS.tz_localize("Asia/Tokyo")])
def test_dates_lie_along_a_time_axis(days):
    (figure,) = figures(summary(k=[1, 2], beta=[0.1, 0.2], day=days), ["day"])
    figure.draw_without_rendering()
    axes = figure.axes[0]
    assert np.ptp(axes.lines[0].get_xdata()) == 39 and axes.lines[0].get_linestyle() == "-"
    assert "Feb" in [label.get_text() for label in axes.get_xticklabels()]
