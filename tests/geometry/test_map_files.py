from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.api.graphs import link_table
from tasks.geometry.map_files import load_map, map_table, save_map
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.sources.generate import generate_graph
from tasks.support.errors import InputError

SAMPLES = Path(__file__).parent / "samples"
AWKWARD = [
    "007",
    "7",
    "NA",
    "nan",
    "node",
    "r",
    "=1+1",
    "'=x",
    "-5",
    "#a",
    " b ",
    'a "b", c',
    "a\nb",
]


def map_of(labels):
    r, theta, spread = np.random.default_rng(0).uniform(0, 6, (3, len(labels)))
    return HyperbolicMap(pd.Index(labels), r, theta, np.pi * 3, 1 / 3, 0.1, np.nan, spread)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(map_table(found), map_table(expected), check_exact=True)


@pytest.mark.parametrize("name", ["m.csv", "m.tsv", "m.csv.gz", "m.parquet"])
def test_labels_and_numbers_come_back_exactly(tmp_path, name):
    for original in map_of(AWKWARD), generate_graph(50, directed=True, exponent_in=3)[1]:
        save_map(original, tmp_path / name)
        assert_same(load_map(tmp_path / name), original)


@given(st.lists(st.text("a1 ,;'\"#%=-\t|é", min_size=1, max_size=4), min_size=1, unique=True))
def test_any_text_labels_come_back(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "labels.csv"
    save_map(map_of(labels), path)
    assert list(load_map(path).labels) == labels


def test_pandas_reads_the_file_with_no_options(tmp_path):
    save_map(generate_graph(50)[1], tmp_path / "map.csv")
    table = pd.read_csv(tmp_path / "map.csv")
    assert list(table)[:3] == ["node", "r", "theta"]
    assert len(table) == 50


@pytest.mark.parametrize("name", ["map-format-1.csv", "map-format-1.parquet"])
def test_format_1_keeps_opening(name):
    found = load_map(SAMPLES / name)
    assert list(found.labels) == ["007", "=SUM(A1)", "Zürich, HB", "NA", "lost"]
    np.testing.assert_array_equal(found.r, [1.5, 4.25, 6, 7.125, np.nan])
    np.testing.assert_array_equal(found.theta, [0, 0.1, 3, 6.2, np.nan])
    np.testing.assert_array_equal(found.uncertainty, [0.01, 0.1, 0.2, 0.5, np.nan])
    assert (found.radius, found.temperature, found.missing, found.exponent) == (8, 0.4, 0.25, 2.5)


def test_directed_format_1_keeps_opening():
    found = load_map(SAMPLES / "directed-map-format-1.csv")
    there, back = link_table(found, [("007", "NA"), ("NA", "007")]).itertuples()
    cosh = np.cosh(1.5) * np.cosh(7) - np.sinh(1.5) * np.sinh(7) * np.cos(6)
    assert there.distance == pytest.approx(np.arccosh(cosh))
    assert there.probability == pytest.approx(1 / (1 + np.exp((there.distance - 8) / 0.8)))
    assert there.symmetric_distance == pytest.approx((there.distance + back.distance) / 2)
    assert found.incoming.exponent == 2.2


def test_a_map_saved_again_by_a_spreadsheet_is_the_same(tmp_path):
    original = generate_graph(50)[1]
    text = map_table(original).rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "map.csv").write_text(f"My map\n\n{text}\n", encoding="utf-8-sig", newline="\r\n")
    assert_same(load_map(tmp_path / "map.csv"), original)


@pytest.mark.parametrize(
    ("column", "rows", "value", "message"),
    [
        ("map_format", slice(None), 3, "format 3.*Upgrade"),
        ("temperature", 1, 0.9, "line 3: temperature is 0.9"),
        ("missing", slice(None), 1, "missing is 1"),
        ("node", 2, "a", "line 4.*second row"),
        ("r", 1, "", "line 3.*both coordinates"),
        ("r", 1, -1, "line 3.*negative"),
        ("theta", 0, "north", "line 2.*north"),
    ],
)
def test_a_damaged_map_is_refused_with_its_place(tmp_path, column, rows, value, message):
    table = map_table(map_of(["a", "b", "c"])).astype(object)
    table.loc[rows, column] = value
    table.to_csv(tmp_path / "map.csv", index=False)
    with pytest.raises(InputError, match=message):
        load_map(tmp_path / "map.csv")


def test_with_a_graph_the_map_takes_its_order_or_is_refused(tmp_path):
    original, path = map_of(["a", "b", "c"]), tmp_path / "map.csv"
    save_map(original, path)
    found = load_map(path, Graph.from_links(pd.Index(["c", "new", "a"]), [0], [1]))
    np.testing.assert_array_equal(found.r, [original.r[2], np.nan, original.r[0]])
    with pytest.raises(InputError, match="none of the graph's nodes"):
        load_map(path, Graph.from_links(2, [0], [1]))
    with pytest.raises(InputError, match="graph is directed"):
        load_map(path, Graph.from_links(original.labels, [0], [1], directed=True))


def test_format_1_keeps_its_answers_also_when_saved_again(tmp_path):
    old, pairs = load_map(SAMPLES / "map-format-1.csv"), [("007", "NA"), ("007", "=SUM(A1)")]
    save_map(old, tmp_path / "again.csv")
    for source in old, tmp_path / "again.csv":
        found = link_table(source, pairs)
        assert list(found.probability) == pytest.approx(
            1 / (1 + np.exp((found.distance - 8) / 0.8))
        )


def test_format_2_keeps_opening():
    found = load_map(SAMPLES / "map-format-2.csv")
    assert list(found.labels) == ["007", "=SUM(A1)", "Zürich, HB", "NA", "lost"]
    np.testing.assert_array_equal(found.direction[1], [0.96, 0.28, 0])
    np.testing.assert_array_equal(found.blur, [0.07, 0.14, 0.21, 2.1, np.nan])
    assert (found.component.tolist(), found.side.tolist()) == ([0, 0, 0, 1, -1], [1, 0, 0, 0, -1])
    near, one_side, apart, lost = found.link_probability(np.array([0, 1, 0, 0]), np.arange(1, 5))
    assert near > 0.5 > 0.05 > apart > one_side == 0 and np.isnan(lost)


@pytest.mark.parametrize("name", ["m.csv", "m.parquet"])
def test_more_dimensions_components_and_sides_come_back_exactly(tmp_path, name):
    directed = generate_graph(50, dim=5, directed=True)[1]
    for original in load_map(SAMPLES / "map-format-2.csv"), directed:
        save_map(original, tmp_path / name)
        assert_same(load_map(tmp_path / name), original)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [("x2", np.nan, "all coordinates"), ("side", 2, "side is 2"), ("component", 0.5, "is 0.5")],
)
def test_a_damaged_map_of_format_2_is_refused(column, value, message):
    table = map_table(SAMPLES / "map-format-2.csv").astype({column: float})
    table.loc[1, column] = value
    with pytest.raises(InputError, match=message):
        load_map(table)
