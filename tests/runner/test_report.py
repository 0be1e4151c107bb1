import re
import shutil

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import geodesica
from runner.results.reading import plain_reading, table_reading, threshold_reading
from tasks.protocol.study import Results, Summary, Term
from tasks.studies.plain_report import every_picture
from tests.figures.browser import browsers


def summary(means, margin=0.01, **keys):
    rows = pd.DataFrame(keys | {"measure": "gain", "mean": means})
    return rows.assign(low=rows["mean"] - margin, high=rows["mean"] + margin, count=9)


def page_of(folder):
    return BeautifulSoup((folder / "report.html").read_text(), "html.parser")


@pytest.mark.parametrize(
    "table, words",
    [
        (summary([0.5]), "is 0.5 (95% interval 0.49 to 0.51)"),
        (summary([0.2, 0.7], keep=[2, 1]), "falls from 0.7 at keep 1 to 0.2 at keep 2"),
        (summary([0.2, 0.7, 0.3], keep=[1, 2, 3]), "ranges from 0.2 at keep 1 to 0.7 at keep 2"),
        (summary([0.2, 0.7], 0.4, keep=[1, 2]), "overlap"),
        (summary([0.2, 0.2], keep=[1, 2]), "0.2 throughout"),
        (summary([0.2, 0.7], method=["a", "b"]), "highest for b (0.7), and lowest for a (0.2)"),
        (summary([0.2, 0.7], 0.4, method=["a", "b"]), "do not tell apart a and b."),
        (summary([0.7, 0.7, 0.1], method=[*"abc"]), "highest for a and b alike"),
        (summary([0.2, 0.7], keep=[1, 2]).assign(left_out=[0, 1]), "to 0.7 (n = 9) at keep 2"),
    ],
)
def test_the_reading_says_what_the_means_show(table, words):
    (sentence,) = plain_reading(table)
    assert words in sentence


def test_every_leader_is_named_at_the_better_end():
    table = summary([1, 2, 1, 3, 5, 4, 6, 5.99], q=[1, 1, 2, 2, 3, 3, 4, 4], method=[*"ab" * 4])
    (sentence,) = plain_reading(table, [Term("gain", "", "lower")])
    assert sentence == (
        "The mean of gain (lower is better) is lowest for a in 2 of 4 cases (1 at q 1; 1 at q 2) "
        "and for b in 2 of 4 cases (4 at q 3; 5.99 at q 4). "
        "The 95% intervals overlap, and so do not tell apart a and b at q 4."
    )


def test_a_long_table_is_read_by_its_extremes():
    table = pd.DataFrame({"graph": [*"abcd"], "score": [0.3, 0.1, None, 0.9]})
    assert "from 0.1 (graph b) to 0.9 (graph d)" in table_reading(Summary("Fit", table))[0]


@pytest.mark.every_format
def test_the_report_opens_with_a_reading_and_the_graphs_sizes(project, cli):
    project.code("def f(graph, k=1): return {'x': k * graph.node_count}")
    experiment = {"graph": "ring.txt", "trials": 2, "baseline": {"k": 1}, "sweep": {"k": [1, 2]}}
    project.run(**experiment)
    out = project.root / "results/x"
    page, table = page_of(out), (out / "tables/x.parquet").read_bytes()
    assert "rises from 50 at k 1 to 100 at k 2" in page.select_one(".reading").text
    assert [cell.text for cell in page.select("#graphs td")] == ["ring.txt", "50", "50", "x"]
    assert [each.has_attr("open") for each in page.select("details.table")] == [True, False]
    project.run(**experiment)
    assert (out / "tables/x.parquet").read_bytes() == table
    copy = project.root / "copy"
    shutil.copytree(out / "tables", copy / "tables")
    geodesica.report(copy)
    assert page_of(copy) == page
    assert (copy / "figures/x-means.svg").read_text() == (out / "figures/x-means.svg").read_text()
    assert cli("report", copy, "--width", "3in", "--font-size", 7).status == 0
    assert Image.open(copy / "figures/x-means.png").width == 900


def test_a_plot_is_drawn_anew_when_it_changes_and_no_trial_is_computed(project, monkeypatch):
    project.code(
        """
        def f(rng, a=1, b=1):
            return {"size": a * b + rng.random(), "by_step": {1: a, 2: b}}
        """
    )
    experiment = {"trials": 2, "sweep": {"a": [1, 2], "b": [1, 2, 3]}}
    first, figures = project.run(**experiment), project.root / "results/x/figures"
    assert {file.name for file in figures.iterdir()} == {"x-means.png", "x-by_step.png"}

    with monkeypatch.context() as patch:
        patch.setattr("runner.results.report.draw_chapter", None)
        again = project.run(**experiment)
    assert again.page == first.page
    pd.testing.assert_frame_equal(again.summaries["x"][0].table, first.summaries["x"][0].table)
    (figures / "x-means.png").unlink()
    assert project.run(**experiment).page == first.page and (figures / "x-means.png").exists()

    plots = [{"x": "a", "name": "mine"}, {"table": "by_step", "x": "key", "colour": "a"}]
    assert geodesica.plan(project.campaign(**experiment, plot=plots))["to_run"].sum() == 0
    project.run(**experiment, plot=plots)
    assert {file.name for file in figures.iterdir()} == {"x-mine.png", "x-plot-2.png"}
    with pytest.raises(geodesica.IncompleteError, match=r"no measure 'sise'.*'size'"):
        project.run(**experiment, plot={"y": "sise"})


@pytest.mark.parametrize(
    "plot, words",
    [
        ({"x": "bta"}, "line 8.*'bta'.*Did you mean 'beta'"),
        ({"color": "beta"}, "color.*Did you mean 'colour'"),
        ([{}, {"where": {"beta": 3}}], "no beta is '3'"),
    ],
)
def test_a_mistake_in_a_plot_is_refused_before_any_trial(project, plot, words):
    project.code("def f(beta=1): return 1 / 0")
    with pytest.raises(geodesica.InputError, match=words):
        project.run(sweep={"beta": [1, 2]}, plot=plot)


def test_a_function_keeps_its_own_option_called_plot(project):
    project.code("def f(plot=False): return {'x': int(plot)}")
    assert project.run(plot=True)["x"]["x"].tolist() == [1]


def test_the_page_names_each_failed_trial_the_grouping_and_short_counts(project):
    project.code(
        """
        def f(trial, k=1):
            assert (trial, k) != (2, 5), "<b>unlucky</b>"
            return {"t": [0, 1, 2], "y": [k, trial, 1]}
        """
    )
    with pytest.raises(geodesica.IncompleteError):
        project.run(trials=4, sweep={"k": [1, 5]})
    page = page_of(project.root / "results/x")
    case, trial, kind, message = (x.text for x in page.select(".absent table")[-1].select("td"))
    assert ("k=5" in case, trial, kind, "<b>unlucky</b>" in message) == (True, "2", "error", True)
    assert "(n = 3)" in page.select_one("details.table").text
    assert re.search(r"\bt\b", page.select_one(".remarks").text)


def test_the_page_says_what_methods_and_measures_are(project):
    project.code('def mine(graph, source, target):\n  "Guess by degree."\n  return graph.degrees')
    graph = {"generator": "hyperbolic", "nodes": 60}
    project.run(study="link-removal", graph=graph, pairs=3, methods=["network", "sims:mine"])
    page = page_of(project.root / "results/x")
    terms = {term.text: term.find_next("dd").text for term in page.select("dt")}
    assert terms["network"].startswith("A baseline.") and terms["sims:mine"] == "Guess by degree."
    assert terms["removals"].endswith("Lower is better.") and "0.05" in terms["true path node"]


def test_a_threshold_is_drawn_on_its_own_curve_and_said_in_words():
    rows = summary([0, 0.4, 1, 0, 0.1], side=[8, 8, 8, 9, 9], keep=[0.3, 0.5, 0.7, 0.3, 0.65])
    found = pd.DataFrame({"side": [8, 9], "value": [0.52, None], "low": 0.51, "high": 0.53})
    search = {"option": "keep", "from": 0.3, "to": 0.7, "measure": "gain", "equals": 0.5}
    results = Results({"threshold": found}, ("side", "keep"), {"find": search}, rows)
    (picture,) = every_picture(results)
    eight, _, level, crossing = picture.figure.axes[0].lines
    assert (level.get_ydata()[0], crossing.get_xdata()[0]) == (0.5, 0.52)
    assert crossing.get_color() == eight.get_color()
    assert threshold_reading(found, search) == [
        "For side 8, the mean of gain crosses 0.5 at keep 0.52 (95% interval 0.51 to 0.53)."
    ]


@pytest.mark.slow
def test_figures_can_be_read_on_a_phone(project):
    project.code("def f(rng, k=1): return dict(zip('abc', k * rng.random(3)))")
    project.run(trials=3, sweep={"k": [1, 2]})
    with browsers() as named:
        tab = named("chromium").new_page(viewport={"width": 360, "height": 700})
        tab.goto((project.root / "results/x/report.html").as_uri())
        shown, drawn = tab.eval_on_selector("img", "x => [x.width, x.naturalWidth]")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    # Text of 9 points at 160 dots an inch is 20 pixels high.
    assert 20 * shown / drawn >= 9


def test_a_constant_measure_is_named_in_the_caption_and_gets_no_panel():
    rows = summary([0.2, 0.7, 1], method=[*"aba"]).assign(measure=["auc", "auc", "placed"])
    (picture,) = every_picture(Results({}, (), {}, rows))
    assert len(picture.figure.axes) == 1 and "placed is 1" in picture.caption


def test_a_measure_that_some_case_lacks_is_not_called_constant():
    rows = summary([0.2, 0.7, 1, None], method=[*"abab"]).assign(measure=[*"uuvv"])
    (picture,) = every_picture(Results({}, (), {}, rows))
    assert len(picture.figure.axes) == 2 and "Constant" not in picture.caption
