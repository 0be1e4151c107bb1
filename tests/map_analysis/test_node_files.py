import numpy as np
import pandas as pd
import pytest

from tasks.map_analysis.node_data import NodeFile, read_groups, read_node_file, rows_for
from tasks.support.errors import InputError


def read_node_data(path, **options):
    return read_node_file(NodeFile(path=str(path), **options))


def test_rows_are_filtered_and_columns_renamed(tmp_path):
    path = tmp_path / "gdp.csv"
    path.write_text("Name;Code;Year;Value\nA;a;1;1\nA;a;2;10\nB;b;2;0\nB;b;2;0\n")
    with pytest.raises(InputError, match=r"line 3.*second row"):
        read_node_data(path, node="code")
    found = read_node_data(
        path, node="code", where="year=2", columns={"x": "value"}, logarithm=True
    )
    assert list(found.index) == ["a", "b"]
    np.testing.assert_array_equal(found.x, [np.log(10), np.nan])


def test_rows_named_in_a_first_line(tmp_path):
    path = tmp_path / "places.txt"
    path.write_text("#A B C\n1\t2\n3\t4\n5\t6\n")
    assert read_node_data(path, names_in_first_line=True, columns={"y": 2}).y["C"] == 6
    path.write_text("#A B C\n1\t2\n3\t4\n")
    with pytest.raises(InputError, match="3 names for 2 rows"):
        read_node_data(path, names_in_first_line=True)


def test_groups_from_json_or_a_table(tmp_path):
    (tmp_path / "g.json").write_text('{"all": ["x", "y"], "x": ["a", "b", "b"], "y": ["c"]}')
    (tmp_path / "g.csv").write_text("node,group\na,x\nb,x\nc,y\n")
    for name in "g.json", "g.csv":
        assert read_groups(tmp_path / name).to_dict() == {"a": "x", "b": "x", "c": "y"}
    (tmp_path / "g.json").write_text('{"x": ["a"], "y": ["a"]}')
    with pytest.raises(InputError, match="both 'x' and 'y'"):
        read_groups(tmp_path / "g.json")


def test_a_numbered_node_is_not_taken_for_the_group_of_that_number(tmp_path):
    (tmp_path / "g.json").write_text('{"0": [0, 1], "1": [2, 3], "2": [4]}')
    assert read_groups(tmp_path / "g.json").to_dict() == dict(zip("01234", "00112", strict=True))


def test_names_match_without_case_and_padding_only_where_that_is_clear():
    table = pd.DataFrame({"value": [1, 2, 3, 4, 5]}, ["va1", "VA10", "7", "ab", "AB"])
    found = rows_for(pd.Index(["VA01", "VA10", "007", "7", "Ab"]), table)
    np.testing.assert_array_equal(found.value, [1, 2, np.nan, 3, np.nan])
