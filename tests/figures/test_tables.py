from itertools import product

import numpy as np
import pandas as pd

from tasks.figures.tables import latex, markdown, pivot, with_file_names

SUMMARY = pd.DataFrame(
    [
        ["a_b & \\input{x}|<b>β", "size", 0.85312, 0.8283, 0.8779, 9, 0],
        ["c", "size", 12345.6, np.nan, np.nan, 1, 0],
        ["d", "size", 0.0, 0.0, 0.0714, 47, 3],
        ["e", "size", -2.0, -3.0, -1.0, 9, 0],
    ],
    columns=["method", "measure", "mean", "low", "high", "count", "left_out"],
)


def grid(measures=("size",), **keys):
    rows = pd.DataFrame(product(*keys.values(), measures), columns=[*keys, "measure"])
    return rows.assign(mean=np.arange(len(rows)), low=np.nan, high=np.nan, count=1)


def test_a_cell_has_the_digits_that_its_interval_supports():
    even = SUMMARY.drop(index=2)
    assert pivot(even).flat()["size"].tolist() == ["0.853 ± 0.025", "12,346", "-2.0 ± 1.0"]
    assert r"e & $-$2.0 $\pm$ 1.0 \\" in latex(even)


def test_a_lopsided_interval_shows_both_ends_and_a_short_count_follows():
    assert pivot(SUMMARY).flat()["size"][2] == "0.000 (0.000 to 0.071) (n = 47)"
    assert "0.000$_{-0.000}^{+0.071}$ (n = 47)" in latex(SUMMARY)


def test_labels_stay_text():
    assert r"a\_b \& \textbackslash{}input\{x\}\textbar{}" in latex(SUMMARY)
    assert r"$\beta$" in latex(SUMMARY)
    assert r"| a\_b \& \\input{x}\|\<b\>β |" in markdown(SUMMARY)


def test_a_grid_is_pivoted_and_names_graphs_by_their_files():
    summary = grid(graph=["/data/a.csv", "nets/b.csv", "c.csv"], beta=[0.1, 0.2])
    lines = latex(summary).splitlines()
    assert r"beta & a.csv & b.csv & c.csv \\" in lines and r"0.2 & 1 & 3 & 5 \\" in lines


def test_no_mean_is_lost_however_wide_the_table():
    summary = grid(["x", "y"], a=range(100, 109), b=np.arange(9) / 7, c=["p", "q"])
    summary["mean"] += 1000
    for rows in summary, summary[summary["c"] == "p"]:
        assert all(f" {mean:,} " in latex(rows) for mean in rows["mean"])


def test_files_of_one_name_keep_the_folders_that_tell_them_apart():
    paths = ["/d/2019/g.csv", "/d/2020/g.csv", "2020/x/h.csv", "in/out"]
    named = with_file_names(grid(graph=paths))["graph"].tolist()
    assert named == ["2019/g.csv", "2020/g.csv", "h.csv", "in/out"]


def test_a_long_curve_does_not_swamp_the_table_of_its_scalars():
    summary = pd.concat([grid(["infected"], k=[1, 2], t=range(99)), grid(k=[1, 2], t=[None])])
    text = latex(summary.reset_index(drop=True))
    assert r"k & size \\" in text and "only in the CSV file: infected" in text


def cells(*means):
    rows = pd.DataFrame(means, columns=["mean", "low", "high"])
    return pivot(grid(k=range(len(rows))).assign(**rows)).flat()["size"].tolist()


def test_a_mean_of_any_size_has_the_digits_that_count_and_no_others():
    assert cells((3.0018e15, 2.9935e15, 3.0101e15)) == ["3.0018e+15 ± 8.3e+12"]
    assert cells((2.00004e-12, 2.00002e-12, 2.00006e-12)) == ["2.000040e-12 ± 2.0e-17"]
    assert cells((1, 1 - 2e-16, 1 + 2e-16)) == ["1"]
    assert cells((0.95, 0.925, 0.975), (1, 1, 1)) == ["0.950 ± 0.025", "1.000"]


def test_every_kind_of_table_shortens_long_fractions_and_dates():
    summary = grid(beta=[0.02659148, 0.1880302], day=pd.to_datetime(["2020-01-05"]))
    for text in latex(summary), markdown(summary), pivot(summary).flat().to_string():
        assert "0.0266 " in text and "2020-01-05" in text and "00:00" not in text
