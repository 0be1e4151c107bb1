from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tasks.figures.analysis import trajectories_figure
from tasks.figures.means import means_figure
from tasks.figures.methods import METHOD_COLOURS, as_perceived, line_styles
from tasks.figures.plot import Plot, lay_out, pages
from tasks.figures.style import figure_bytes, log_scale, new_figure, on_paper, styled
from tasks.support.errors import InputError
from tasks.support.files import PROJECT_ROOT

METHODS = ["completion", "geodesic", "network", "network-degree", "degree"]


def accuracy():
    rows = [(m, q, measure) for m in METHODS for q in (0.1, 0.5) for measure in "abc"]
    summary = pd.DataFrame(rows, columns=["method", "missing", "measure"])
    (layout,) = lay_out(summary.assign(mean=0.5, low=0.4, high=0.6, count=5), Plot())
    return means_figure(layout, next(pages(layout)))


def test_own_methods_and_variants_look_like_no_other():
    own = ["mine:f", "mine:g k=1", "mine:g k=2", "completion networks=2"]
    styles = line_styles([*own, *METHODS])
    assert [styles[name]["color"] for name in METHODS] == [METHOD_COLOURS[x] for x in METHODS]
    seen = dict(zip(styles, as_perceived(x["color"] for x in styles.values()), strict=True))
    gaps = {pair: np.linalg.norm(seen[pair[0]] - seen[pair[1]]) for pair in combinations(seen, 2)}
    # The dark green that users' methods once had is 0.15 from the green of completion.
    assert min(gap for pair, gap in gaps.items() if {*pair} & {*own}) > 0.19
    assert len({style["marker"] for style in styles.values()}) == len(styles)
    assert styles["mine:g k=1"]["linestyle"] != styles["mine:g k=2"]["linestyle"]


def test_panels_have_letters():
    assert [axes.get_title("left") for axes in accuracy().axes] == ["a", "b", "c"]


@pytest.mark.parametrize("ends", [(30, 60), (21, 24), (8, 40), (2e-6, 8e-6), (1, 1e9), (90, 2)])
def test_a_log_axis_has_several_plain_labels(ends):
    with styled():
        _, (axes,) = new_figure()
        log_scale(axes, "xy")
        axes.set(xlim=ends, ylim=ends)
    for axis in (axes.xaxis, axes.yaxis):
        ticks = [tick for tick in axis.get_majorticklocs() if min(ends) <= tick <= max(ends)]
        labels = axis.get_major_formatter().format_ticks(ticks)
        assert len(set(labels)) == len(labels) > 1 and "$" not in "".join(labels)


def test_a_figure_fits_a_column_and_its_svg_is_text():
    with on_paper("85mm", 7):
        figure = accuracy()
        svg = figure_bytes(figure, "svg")
    assert figure.get_figwidth() == pytest.approx(85 / 25.4)
    assert figure.axes[0].xaxis.label.get_fontsize() == 7
    assert len({axes.get_subplotspec().rowspan.start for axes in figure.axes}) == 3
    assert figure.legends[0].get_window_extent().width < figure.bbox.width
    assert b">network-degree<" in svg and b"<dc:date>" not in svg


@pytest.mark.parametrize(
    "width, size, cause", [("85", 9, "unit"), ("3mm", 9, "3mm"), (None, 0, "font_size")]
)
def test_an_unclear_size_is_refused(width, size, cause):
    with pytest.raises(InputError, match=cause), on_paper(width, size):
        pass


def test_trajectories_show_their_years_and_direction():
    rows = {"time": [1990, 2000], "r": [4.0, 2.0], "theta": [0.0, 0.0], "rank": [5, 3]}
    table = pd.DataFrame(rows).assign(node="CHN", followed=True, disk_radius=9.0)
    disk = trajectories_figure(table).axes[0]
    assert [text.get_text() for text in disk.texts] == ["CHN 2000", "1990"]
    shaft = disk.patches[-1].get_path().vertices
    assert shaft[0, 0] == pytest.approx(4) and shaft[1, 0] < 4


@pytest.mark.slow
def test_a_fresh_kernel_shows_figures_and_pages():
    from jupyter_client.manager import run_kernel

    def shown(kernel, code):
        messages = []
        reply = kernel.execute_interactive(code, output_hook=messages.append, timeout=200)
        assert reply["content"]["status"] == "ok", reply["content"]
        (only,) = (each["content"]["data"] for each in messages if "data" in each["content"])
        return only

    with run_kernel(cwd=PROJECT_ROOT) as kernel:
        first = "import geodesica as g; graph, truth = g.generate_graph(50); g.draw_map(truth)"
        assert "image/png" in shown(kernel, first)
        assert shown(kernel, "g.explore(graph, truth)")["text/html"].startswith("<iframe")
        assert "image/png" in shown(kernel, "%matplotlib inline\ng.draw_map(truth)")
