import numpy as np
import pandas as pd

from tasks.io.paper_tables import as_text, latex, markdown

SUMMARY = pd.DataFrame(
    [
        ["a_b & \\input{x}|<b>", "size", 0.85312, 0.8281, 0.8781, 9],
        ["c", "size", 12345.6, np.nan, np.nan, 1],
    ],
    columns=["method", "measure", "mean", "low", "high", "count"],
)


def test_a_cell_has_the_digits_that_its_interval_supports():
    assert as_text(SUMMARY)["size"].tolist() == ["0.853 (0.828 to 0.878)", "12,346"]


def test_labels_stay_text():
    assert r"a\_b \& \textbackslash{}input\{x\}\textbar{}" in latex(as_text(SUMMARY))
    assert r"| a\_b \& \\input{x}\|\<b\> |" in markdown(as_text(SUMMARY))
