import csv

import numpy as np
import pandas as pd
import pytest

from tasks.io.read import read_cells
from tasks.io.table_files import csv_text, write_table, write_tables
from tasks.support.errors import InputError

TEXTS = ["=1+1", "+x", "-x", "@x", " =x", "'=x", "a;=x", "-5", "007", "O'Neil"]


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_no_cell_or_name_runs_as_a_formula_and_all_come_back(tmp_path, dtype):
    table = pd.DataFrame({"=name": pd.Series(TEXTS, dtype=dtype), "value": -1.5})
    write_table(table, tmp_path / "x.csv")
    lines = (tmp_path / "x.csv").read_text().splitlines()
    for separator in ",;":
        cells = [cell.strip() for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell[0] in "=+-@" and not cell[1].isdigit()]
    assert read_cells(tmp_path / "x.csv").rows["=name"].tolist() == TEXTS
    assert pd.read_csv(tmp_path / "x.csv")["value"].sum() == -15


@pytest.mark.parametrize(
    ("name", "read"), [("x.csv.gz", pd.read_csv), ("x.parquet", pd.read_parquet)]
)
def test_parts_make_one_table(tmp_path, name, read):
    table = pd.DataFrame({"node": ["a", "b;c", "d"], "r": [1.0, None, 3.0]})
    write_tables([table[:0], table[:1], table[1:]], tmp_path / name)
    pd.testing.assert_frame_equal(read(tmp_path / name), table)


def test_csv_is_not_written_under_a_spreadsheets_name(tmp_path):
    with pytest.raises(InputError, match=r"\.csv or \.parquet"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "x.xlsx")


def test_a_private_file_stays_private_when_replaced(tmp_path):
    (file := tmp_path / "table.csv").touch(0o600)
    write_table(pd.DataFrame({"a": [1]}), file)
    assert file.read_text() == "a\n1\n" and file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("text", ["é x", "", None, "=1", "a,b", 'a"b', " a"])
def test_arrow_writes_what_pandas_would(tmp_path, kind, text):
    rng = np.random.default_rng(0)
    edges = [0.0, -0.0, np.nan, np.inf, -np.inf, 1e-4, 1e6, 999999.5, 3.0, 0.1, 1e16, 1e-40]
    values = np.append(rng.normal(size=300) * 10.0 ** rng.integers(-9, 19, 300), edges)
    table = pd.DataFrame({"x": values.astype(kind), "none": np.nan, "text": text, "whole": -7})
    table["some"] = pd.array([None, *range(len(table) - 1)], "Int64")
    for rows in (table, table[:0], table[["x"]]):
        write_table(rows, tmp_path / "table.csv")
        assert (tmp_path / "table.csv").read_text("utf-8") == csv_text(rows)
