"""The script that writes the manual's result tables."""

import pytest
import yaml

import geodesica
from scripts.result_tables import MARKED, Marker, rewrite
from tasks.support.files import PROJECT_ROOT

CAMPAIGN = """
name: toy
experiments:
  runs:
    study: result_toy:measure
    replicates: 2
    trials: 1
    sweep: {size: [1, 2], kind: [a, b]}
"""
STUDY = """
def measure(size, kind, replicate):
    return {"gain": size * (10 if kind == "a" else 100) + replicate, "loss": size / 4}
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    (folder / "toy.yaml").write_text(CAMPAIGN)
    (folder / "result_toy.py").write_text(STUDY)
    geodesica.run(folder / "toy.yaml", out=folder / "toy", serial=True)
    return folder


def page(**fields):
    marker = yaml.safe_dump({"table": "toy/runs", **fields}, sort_keys=False)
    return f"Before.\n\n<!-- {marker}-->\nstale\n<!-- end -->\n\nAfter.\n"


def cells(text):
    lines = [line for line in text.splitlines() if line.startswith("| ")]
    return [line[2:-2].split(" | ") for line in lines]


def test_a_table_has_the_means_its_campaign_and_its_interval(results):
    before = page(rows="kind", columns="size", measure="gain", format=".1f", names={"a": "A"})
    after = rewrite(before, results)
    assert cells(after) == [["kind", "1", "2"], ["A", "10.5", "20.5"], ["b", "100.5", "200.5"]]
    # Two values a unit apart have a standard error of a half, and Student's factor is 12.7.
    assert "`toy`" in after and "±6.4" in after
    assert after.startswith("Before.") and after.endswith("After.\n") and "stale" not in after
    assert rewrite(after, results) == after


def test_several_measures_of_chosen_rows_have_their_own_formats(results):
    text = page(rows="size", where="kind == 'a'", measure=["gain", "loss"], format=[".1f", ".0%"])
    assert cells(rewrite(text, results))[1:] == [["1", "10.5", "25%"], ["2", "20.5", "50%"]]


def test_an_overall_mean_and_published_rows_are_added(results):
    text = page(
        rows="kind", columns="size", measure="gain", overall="Mean", published=[list("cxyz")]
    )
    table = cells(rewrite(text, results))
    assert [row[-1] for row in table] == ["Mean", "15.50", "150.50", "z"]


def test_words_are_listed_and_have_no_interval(results):
    after = rewrite(page(rows="size", measure="kind"), results)
    assert cells(after)[1] == ["1", "a or b"] and "±" not in after


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"measure": "gain", "where": "size > 5"}, "size > 5"),
        ({"measure": ["gain", "loss"], "columns": "size"}, "one cell"),
        ({"measure": "gain", "colums": "size"}, "colums"),
    ],
)
def test_a_wrong_marker_is_refused(results, fields, cause):
    with pytest.raises(ValueError, match=cause):
        rewrite(page(rows="kind", **fields), results)


@pytest.mark.parametrize(
    "file", sorted(PROJECT_ROOT.glob("docs/results/*.md")), ids=lambda file: file.name
)
def test_the_manuals_markers_name_shipped_experiments(file):
    text = file.read_text("utf-8")
    markers = [Marker(**yaml.safe_load(fields)) for _, fields in MARKED.findall(text)]
    assert len(markers) == text.count("<!-- table") == text.count("<!-- end -->")
    for campaign, table in (each.split("/") for marker in markers for each in marker.table):
        (source,) = [
            *PROJECT_ROOT.glob(f"experiments/{campaign}.yaml"),
            *PROJECT_ROOT.glob(f"tests/benchmarks/{campaign}.yaml"),
        ]
        experiments = yaml.safe_load(source.read_text("utf-8"))["experiments"]
        assert any(f"{table}-".startswith(f"{name}-") for name in experiments), table
