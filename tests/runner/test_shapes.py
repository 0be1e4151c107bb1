"""What a trial returns is kept exactly, or refused with the way out."""

import datetime
from collections import Counter, namedtuple

import networkx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import geodesica
from runner.storage.rows import as_rows
from tasks.support.errors import InputError
from tests.runner.returned import stored, tables_of

ELEMENTS = [
    st.floats(allow_nan=False),
    st.integers(-(2**63), 2**63 - 1),
    st.booleans(),
    st.text(max_size=3),
]
WORDS = st.text("abé", min_size=1, max_size=2)


def shapes_of(elements):
    """Strategies for a value, with the rows of (where, element) that it must become."""
    lists = st.lists(elements, max_size=3)
    grids = st.lists(st.lists(elements, min_size=2, max_size=2), min_size=1, max_size=2)

    def listed(values):
        return [((place,), each) for place, each in enumerate(values)]

    def nested(parts):
        return [((name, place), each) for name, part in parts for place, each in enumerate(part)]

    def mapped(values):
        return [((name,), each) for name, each in values.items()]

    return [
        elements.map(lambda x: (x, [((), x)])),
        lists.map(lambda x: (x, listed(x))),
        lists.map(
            lambda x: (np.array(x, object if x and isinstance(x[0], str) else None), listed(x))
        ),
        st.dictionaries(WORDS, elements, max_size=3).map(lambda x: (x, mapped(x))),
        st.dictionaries(st.integers(0, 9), elements, max_size=3).map(
            lambda x: (pd.Series(x), mapped(x))
        ),
        st.lists(lists, max_size=3).map(lambda x: (x, nested(enumerate(x)))),
        st.dictionaries(WORDS, lists, max_size=2).map(lambda x: (x, nested(x.items()))),
        grids.map(lambda x: (np.array(x, object), nested(enumerate(x)))),
        grids.map(lambda x: (tuple(x), nested(enumerate(x)))),
        lists.map(lambda x: (pd.DataFrame({"at": range(len(x)), "value": x}), listed(x))),
    ]


@st.composite
def experiments(draw):
    shapes = [draw(st.sampled_from(shapes_of(draw(st.sampled_from(ELEMENTS))))) for _ in "abc"]
    trial = st.fixed_dictionaries(dict(zip("abc", shapes, strict=True)))
    return draw(st.lists(trial, min_size=1, max_size=4))


def found_under(key, tables, trial):
    rows = [row for row in tables.get(key, tables[""]).to_pylist() if row["trial"] == trial]
    if key in tables:
        ours = ("replicate", "trial", "value")
        return [(tuple(y for x, y in row.items() if x not in ours), row["value"]) for row in rows]
    return [((place,), row[key]) for place, row in enumerate(rows) if row.get(key) is not None]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(experiments(), st.integers(1, 3))
def test_no_value_is_lost_or_changed_at_any_batch_size(trials, batch):
    def trial(case, replicate, number):
        return {key: value for key, (value, _) in trials[number].items()}

    rows = stored(trial, len(trials), batch=batch)
    tables = tables_of(rows)
    assert not rows.odd and tables == tables_of(stored(trial, len(trials)))
    assert set(tables[""]["trial"].to_pylist()) == set(range(len(trials)))
    for number, returned in enumerate(trials):
        for key, (_, expected) in returned.items():
            found = found_under(key, tables, number)
            if expected and expected[0][0] == ():
                found = [((), each) for each in {value for _, value in found}]
            assert repr(found) == repr(expected)


def table_of(*values, key=""):
    rows = stored(lambda case, replicate, number: values[number], len(values))
    return tables_of(rows)[key].drop_columns("replicate").to_pydict()


def test_arrays_in_a_tuple_keep_all_their_values():
    history = np.random.default_rng(0).random((3, 2000))
    found = table_of({"history": tuple(history)}, key="history")
    assert list(found) == ["trial", "index_0", "index_1", "value"]
    assert found["value"] == history.ravel().tolist() and found["index_1"][-1] == 1999


def test_a_tuple_is_one_cell_only_if_all_are_short_labels():
    assert table_of({"at": (1, np.int64(2))}, {"at": ("a", 3)})["at"] == ["(1, 2)", "('a', 3)"]
    assert table_of({"at": (0.1, 0.2)}, key="at")["value"] == [0.1, 0.2]
    paths = [{"path": (1, 2)}, {"path": (1, 2)}, {"path": tuple(range(7))}]
    assert table_of(*paths, key="path")["value"] == [1, 2, 1, 2, *range(7)]
    assert list(table_of(*paths)) == ["trial"]


def test_keys_and_indices_keep_their_names_and_types():
    links = table_of({"load": {(1, 2): 0.5, (2, 7): 1.5}}, key="load")
    assert links == {"trial": [0, 0], "key_0": [1, 2], "key_1": [2, 7], "value": [0.5, 1.5]}
    sizes = pd.Series([4, 5], pd.Index(["oak", "ash"], name="tree"))
    assert table_of({"sizes": sizes}, key="sizes")["tree"] == ["oak", "ash"]
    assert table_of({"n": Counter([3, 3, 1])}, key="n")["key"] == [3, 1]
    assert table_of({"at": namedtuple("At", "x y")(1, 2)}, key="at")["key"] == ["x", "y"]
    assert table_of({"rows": pa.table({"a": [1]})}, key="rows") == {"trial": [0], "a": [1]}
    day = datetime.date(2020, 1, 2)
    assert table_of({"day": day, "x": np.float32(0.1)}) == {
        "trial": [0],
        "day": [day],
        "x": [np.float32(0.1)],
    }


def test_arrays_that_are_equally_long_only_by_chance_go_to_the_same_tables():
    values = [{"a": [1, 2], "b": [3, 4], "t": [0, 1]}, {"a": [5], "b": [6, 7], "t": [0]}]
    assert table_of(*values, key="b") == {
        "trial": [0, 0, 1, 1],
        "index": [0, 1, 0, 1],
        "value": [3, 4, 6, 7],
    }
    grouped = stored(lambda case, replicate, number: values[number], 2, group_by=["t"])
    assert list(tables_of(grouped)) == ["", "b"]


@pytest.mark.parametrize(
    ("values", "column"),
    [
        ([1, 2.5, None], [1.0, 2.5, None]),
        ([True, 2, False], [1, 2, 0]),
        (["a", np.nan, "é"], ["a", None, "é"]),
        ([2**60 + 1, 3], [2**60 + 1, 3]),
        ([[1, 2], None, []], [1, 2, None, None]),
    ],
)
def test_gaps_and_wider_numbers_are_not_odd(values, column):
    assert table_of(*({"x": each} for each in values))["x"] == column


@pytest.mark.parametrize("odd", ["failed", [1.0, 2.0], {"a": 1.0}, 2**60 + 1, b"x"])
@pytest.mark.parametrize("batch", [1, 10])
def test_an_odd_value_costs_only_its_trial_even_if_that_is_the_first(odd, batch):
    rows = stored(lambda _, __, trial: {"x": trial / 2 if trial else odd}, 4, batch=batch)
    assert list(rows.odd[0]) == [0] and "'x'" in rows.odd[0][0]
    assert tables_of(rows)[""]["x"].to_pylist() == [0.5, 1, 1.5]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (networkx.path_graph(3), "holds a Graph"),
        (sparse.eye_array(2), "no table can keep"),
        (1j, "complex"),
        (10**30, "float or str"),
        ([1, "a"], "mixes int and str"),
        ({"a": 1, "b": [2]}, "differ in shape"),
        ({1: 1, "a": 2}, "mixes int and str"),
        (pd.DataFrame({"cell": [[1, 2]]}), "Give each value a row"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "one name"),
    ],
)
def test_what_cannot_be_kept_is_refused_with_the_way_out(value, words):
    with pytest.raises(InputError, match=words):
        as_rows({"x": value})


def test_a_table_is_copied_as_it_is_returned():
    frame = pd.DataFrame({"x": np.zeros(2)})

    def trial(case, replicate, number):
        frame.loc[:, "x"] = float(number)
        return {"frame": frame}

    assert tables_of(stored(trial, 2))["frame"]["x"].to_pylist() == [0, 0, 1, 1]


@pytest.mark.usefixtures("no_figures")
def test_returned_tables_get_files_that_hide_no_other(project):
    project.code("""
        def f(trial, k):
            return {"x": 1, "degrees": {1: trial, 2: 5}, "summary": np.eye(2), "../up": {"a": 1}}
    """)
    tables = project.run(trials=2, sweep={"k": [7]})
    assert tables["x-degrees"].iloc[-2].to_dict() == {
        "k": 7,
        "replicate": 0,
        "trial": 1,
        "key": 1,
        "value": 1,
    }
    assert tables["x-degrees-summary"]["mean"].tolist() == [0.5, 5]
    assert len(tables["x-summary_result"]) == 8 and tables["x-summary"]["measure"].tolist() == ["x"]
    assert set(geodesica.load_results("results/x")) == set(tables) > {"x-.._up"}
    project.code("def f(k): return {'x': 2}")
    project.run(sweep={"k": [7]})
    assert not list(project.root.glob("results/x/tables/x-degrees*"))
    (previous,) = project.root.glob("results/x/previous/*")
    assert geodesica.load_results(previous)["x-degrees"].equals(tables["x-degrees"])


@pytest.mark.usefixtures("no_figures")
def test_a_features_result_keeps_all_its_tables(project):
    project.code("import geodesica\ndef f(graph): return geodesica.embeddability(graph, hops=True)")
    tables = project.run(graph="ring.txt")
    own = geodesica.embeddability(geodesica.read_graph("ring.txt"), hops=True).tables
    assert len(own) > 1
    for name, table in own.items():
        assert tables[f"x-{name}".strip("-")][list(table)].equals(table)
