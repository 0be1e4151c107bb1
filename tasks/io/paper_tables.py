"""A table of means and intervals as text for a paper: LaTeX or Markdown."""

import re

import numpy as np
import pandas as pd

_TEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
} | {sign: f"\\{sign}" for sign in "&%$#_{}"}


def as_text(summary: pd.DataFrame) -> pd.DataFrame:
    """A row for each case and a column for each measure, as in `0.85 (0.83 to 0.88)`."""
    keys = list(summary)[:-5]
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for *values, measure, mean, low, high, _ in summary.itertuples(index=False, name=None):
        shown = tuple(
            "" if pd.isna(x) else f"{x:g}" if isinstance(x, float) else str(x) for x in values
        )
        rows.setdefault(shown, dict(zip(keys, shown, strict=True)))[measure] = _cell(
            mean, low, high
        )
    return pd.DataFrame(list(rows.values()))


def latex(table: pd.DataFrame) -> str:
    """A `tabular` for the package booktabs."""
    head, *body = (
        " & ".join(x.translate(str.maketrans(_TEX)) for x in row) + r" \\" for row in _lines(table)
    )
    lines = [rf"\begin{{tabular}}{{{'l' * table.shape[1]}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def markdown(table: pd.DataFrame) -> str:
    head, *body = (
        [re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", x) for x in row] for row in _lines(table)
    )
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *body])


def _lines(table: pd.DataFrame) -> list[list[str]]:
    return [[" ".join(str(x).split()) for x in row] for row in [list(table), *table.to_numpy()]]


def _cell(mean: float, low: float, high: float) -> str:
    """With two digits of the interval's half-width, since further ones are noise."""
    if np.isnan(mean):
        return ""
    if not 0 < high - low < np.inf:
        return f"{mean:,.0f}" if abs(mean) >= 1000 else f"{mean:.4g}"
    digits = max(1 - int(np.floor(np.log10((high - low) / 2))), 0)
    form = f",.{digits}f" if digits <= 8 else ".4g"
    return f"{mean:{form}} ({low:{form}} to {high:{form}})"
