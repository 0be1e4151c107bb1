import shutil

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import geodesica
from runner.results.reading import plain_reading, table_reading
from tasks.protocol.study import Summary, Term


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
