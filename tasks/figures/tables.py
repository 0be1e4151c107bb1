"""A summary as a reader sees it: which columns vary, and its means as text, LaTeX or Markdown.

A summary has its keys, such as the swept options, and then `measure, mean, low, high, count`.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

# About as many characters and lines as a page holds in a small font.
_PAGE_WIDTH, _PAGE_LINES = 105, 50
_MOST_COLUMNS, _MOST_IN_A_ROW = 12, 6
# A mean whose last digit that counts is further from the point is written with an exponent.
_MOST_DECIMALS, _MOST_NOISY_DIGITS = 8, 5
_FOLDERS = re.compile(r"^.*[/\\](?=[^/\\]+\.[A-Za-z]\w*$)")
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_TEX = str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
    }
    | {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {x: f"$\\{name.title() if x.isupper() else name.lower()}$" for x, name in _GREEK.items()}
)


def shown(value: object) -> str:
    """A swept value as a heading."""
    if pd.isna(value):
        return "none"
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def all_shown(column: pd.Series) -> pd.Series:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return pd.Series(np.array([shown(x) for x in values.tolist()], object)[codes], column.index)


def for_print(column: pd.Series) -> pd.Series:
    """Long fractions, such as a logarithmic range's, with three digits if they stay distinct."""
    if column.dtype.kind != "f":
        return column
    long = (x for x in column.dropna().unique().tolist() if float(f"{x:.5g}") != x)
    short = column.map({x: round(x) if abs(x) >= 100 else float(f"{x:.3g}") for x in long})
    short = short.astype(float).fillna(column)
    return short if short.nunique() == column.nunique() else column


def keys_of(summary: pd.DataFrame) -> list[str]:
    return list(summary.columns[: summary.columns.get_loc("measure")])


def falls_short(summary: pd.DataFrame) -> pd.Series:
    """Which means leave out failed trials or values that are NaN."""
    return summary.get("left_out", pd.Series(0, summary.index)) > 0


def with_file_names(summary: pd.DataFrame) -> pd.DataFrame:
    """Paths become the names of their files, with as many folders as tell them apart."""
    if summary.empty:
        return summary
    shorter = {}
    for key in summary[keys_of(summary)].select_dtypes(exclude="number"):
        paths = [x for x in summary[key].unique() if isinstance(x, str) and _FOLDERS.match(x)]
        names = {path: _FOLDERS.sub("", path) for path in paths}
        taken = Counter([*names.values(), *(x for x in summary[key].unique() if x not in names)])
        for path in (path for path in paths if taken[names[path]] > 1):
            parts = path.split("/")
            endings = ("/".join(parts[-depth:]) for depth in range(2, len(parts)))
            unique = (x for x in endings if sum(f"/{y}".endswith(f"/{x}") for y in paths) == 1)
            names[path] = next(unique, path)
        if names:
            shorter[key] = summary[key].replace(names)
    return summary.assign(**shorter)


def with_short_keys(summary: pd.DataFrame) -> pd.DataFrame:
    return summary.assign(**{key: for_print(summary[key]) for key in keys_of(summary)})


def families(summary: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of measures that have the same keys: a scalar lacks the step of a curve."""
    if summary.empty:
        return []
    keys = keys_of(summary)
    having = summary[keys].notna().groupby(summary["measure"], sort=False).any()
    alike: dict[tuple[str, ...], list[str]] = {}
    for measure in summary["measure"].unique():
        lacking = tuple(key for key in keys if not having.at[measure, key])
        alike.setdefault(lacking, []).append(measure)
    return [
        summary[summary["measure"].isin(measures)].drop(columns=list(lacking))
        for lacking, measures in alike.items()
    ]


def varied_keys(summary: pd.DataFrame, preferred: Sequence[str] = ()) -> list[str]:
    """The keys that tell rows apart. Of those that change in step, one speaks for all."""
    cases = summary[keys_of(summary)].drop_duplicates()
    size = {key: count for key in cases if (count := cases[key].nunique(dropna=False)) > 1}
    kept: list[str] = []

    def follows(key: str, other: str) -> bool:
        settled = len(cases[[key, other]].drop_duplicates()) == size[other]
        return settled and (size[key] == size[other] or key.startswith(f"{other}."))

    for key in sorted(size, key=lambda x: (x not in preferred, cases[x].dtype.kind in "iuf")):
        if key in preferred or not any(follows(key, other) for other in kept):
            kept.append(key)
    return [key for key in size if key in kept]


@dataclass(frozen=True, eq=False)
class Pivot:
    """Means as text: `cells` has a column for each measure, or for each value of `across`."""

    names: pd.DataFrame
    """What each row is."""
    cells: pd.DataFrame
    across: str = ""
    measure: str = ""
    """The measure in the cells, unless the rows or the columns name it."""

    def flat(self) -> pd.DataFrame:
        cells = self.cells
        if self.across and self.across not in ("graph", "method"):
            cells = cells.add_prefix(f"{self.across} ")
        return pd.concat([self.names, cells], axis=1)


def pivot(summary: pd.DataFrame, *, tex: bool = False) -> Pivot:
    """A column for each value of a key if two or more vary, and else for each measure."""
    summary = with_short_keys(summary)
    varied, measures = varied_keys(summary), summary["measure"].unique()
    keys = [x for x in keys_of(summary) if x in varied or not x.startswith("method.")]
    across = _across(summary, keys, varied)
    texts = np.empty(len(summary), object)
    for own in summary.groupby("measure").indices.values():
        texts[own] = list(_cells(summary.iloc[own], tex=tex))
    down = [key for key in keys if key != across]
    if across != "measure" and (len(measures) > 1 or not down):
        down.insert(0, "measure")
    names = pd.DataFrame({key: all_shown(summary[key]) for key in down}, summary.index)
    row = names.groupby(down, sort=False).ngroup() if down else np.zeros(len(names), int)
    column, headings = pd.factorize(all_shown(summary[across]))
    cells = np.full((row.max() + 1, len(headings)), "", object)
    cells[row, column] = texts
    names = names[~pd.Index(row).duplicated()].reset_index(drop=True)
    order = np.arange(len(names))
    if "measure" in down:
        order = np.argsort(pd.factorize(names["measure"])[0], kind="stable")
    return Pivot(
        names.iloc[order].reset_index(drop=True),
        pd.DataFrame(cells[order], columns=headings),
        "" if across == "measure" else across,
        "" if "measure" in (across, *down) else str(measures[0]),
    )


def _across(summary: pd.DataFrame, keys: list[str], varied: list[str]) -> str:
    """The key with the most values that fit in a row, among those that fill most cells."""
    cases = summary[keys].drop_duplicates()
    size = {key: cases[key].nunique(dropna=False) for key in varied}
    crossed = [
        key
        for key in (varied if len(varied) > 1 else [])
        if size[key] <= _MOST_COLUMNS
        and size[key] * len(cases.drop(columns=key).drop_duplicates()) < 2 * len(cases)
    ]
    # A column for each method would set long names side by side.
    return min(
        reversed(crossed),
        key=lambda x: (max(size[x], _MOST_IN_A_ROW), x == "method", -size[x]),
        default="measure",
    )


def _cells(rows: pd.DataFrame, *, tex: bool) -> Iterator[str]:
    """One measure's means: `0.853 ± 0.025`, or `0.020 (0.001 to 0.071)` if any is lopsided.

    A count that falls short follows its mean.
    """
    means, lows, highs = rows[["mean", "low", "high"]].to_numpy(float, na_value=np.nan).T
    with np.errstate(all="ignore"):
        margins = (highs - lows) / 2
        # Equal values may still have a margin, from rounding.
        margins[np.isinf(margins) | (margins <= 1e-12 * np.abs(means))] = np.nan
        lopsided = np.any(np.abs(highs - means - margins) >= 0.02 * margins)
    counts = rows["count"].where(falls_short(rows))
    forms = _forms(means, margins)
    for mean, low, high, margin, count, form in zip(
        means, lows, highs, margins, counts, forms, strict=True
    ):
        text = "" if np.isnan(mean) else f"{mean:{form}}"
        brief = ".1e" if form.endswith("e") else form
        if not np.isnan(margin):
            if not lopsided:
                text += f" ± {margin:{brief}}"
            elif tex:
                below, above = (
                    f"{x:{brief}}".replace(",", "{,}") for x in (mean - low, high - mean)
                )
                text += f"$_{{-{below}}}^{{+{above}}}$"
            else:
                text += f" ({low:{form}} to {high:{form}})"
        text = text if pd.isna(count) else f"{text} (n = {count:,.0f})".strip()
        yield re.sub("^-", "$-$", text).replace("±", r"$\pm$") if tex else text


def _forms(means: np.ndarray, margins: np.ndarray) -> Iterator[str]:
    """Each mean's format, with about two digits of its margin, since further ones are noise."""
    needed = 1 - np.floor(np.log10(margins))
    plain = (needed >= -_MOST_NOISY_DIGITS) & (needed <= _MOST_DECIMALS)
    decimals = np.maximum(needed, 0)
    # A column reads best if most of its means have the same number of decimals.
    choices = np.unique(decimals[plain])
    usual = int(max(choices, key=lambda x: np.sum(np.abs(decimals - x) <= 1), default=0))
    for mean, margin, own, is_plain in zip(means, margins, needed, plain, strict=True):
        if is_plain:
            yield f"z,.{usual if abs(max(own, 0) - usual) <= 1 else max(own, 0):.0f}f"
        elif not np.isnan(margin):
            yield f".{np.floor(np.log10(max(abs(mean), margin))) + own:.0f}e"
        elif len(choices) and mean.is_integer():
            yield f"z,.{usual}f"
        else:
            yield "z,.0f" if 1000 <= abs(mean) < 1e15 else ".4g"


def latex(summary: pd.DataFrame) -> str:
    """For the package booktabs: a `tabular` for each set of measures that have the same keys.

    Beside a short table, one that would fill pages, such as a curve's, is only named in a comment.
    """
    parts: list[str] = []
    for rows in sorted(families(with_file_names(summary)), key=len):
        table = pivot(rows, tex=True)
        if parts and len(table.cells) > _PAGE_LINES:
            names = _tex(", ".join(rows["measure"].unique()))
            parts.append(f"% Too long for a page, and so only in the CSV file: {names}\n")
        else:
            parts.append(_tabular(table))
    return "\n".join(parts)


def _tabular(table: Pivot) -> str:
    """Columns that would overrun a page continue below."""
    blocks, left = _side_by_side(table), table.names.shape[1]
    width = blocks[0].shape[1]
    names = table.names.to_numpy(object)
    repeated = np.zeros(names.shape, bool)
    repeated[1:] = np.logical_and.accumulate(names[1:] == names[:-1], axis=1)
    lines = [rf"\begin{{tabular}}{{{'l' * left}{'c' * width}}}", r"\toprule"]
    for block in blocks:
        if table.across:
            title = f"{table.measure}, by {table.across}" if table.measure else table.across
            span = rf"\multicolumn{{{block.shape[1]}}}{{c}}{{{_tex(title)}}}"
            lines.append(" & ".join([*[""] * left, span]) + r" \\")
            lines.append(rf"\cmidrule(l){{{left + 1}-{left + block.shape[1]}}}")
        lines += [_tex_row([*map(_tex, [*table.names, *block])]), r"\midrule"]
        for number, cells in enumerate(block.to_numpy()):
            if number and not repeated[number, :-1].all() and repeated[:, :-1].any():
                lines.append(r"\addlinespace")
            own = np.where(repeated[number], "", names[number])
            # Raised and lowered digits need more room between the lines.
            lines.append(
                _tex_row([*map(_tex, own), *cells]) + ("[2pt]" if "^" in "".join(cells) else "")
            )
        lines.append(r"\midrule")
    return "\n".join([*lines[:-1], r"\bottomrule", r"\end{tabular}", ""])


def _side_by_side(table: Pivot) -> list[pd.DataFrame]:
    """The cells in as few blocks of columns as fit a page."""

    def width(part: pd.DataFrame) -> int:
        printed = part.replace(r"\^\{.*\}|\\p|[$_{}]", "", regex=True)
        return sum(max(map(len, [name, *column])) + 2 for name, column in printed.items())

    columns, room = np.arange(table.cells.shape[1]), _PAGE_WIDTH - width(table.names)
    count = min(-(-width(table.cells) // max(room, 1)), -(-len(columns) // 2))
    return [table.cells.iloc[:, block] for block in np.array_split(columns, count)]


def _tex_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _tex(text: str) -> str:
    escaped = " ".join(text.split()).translate(_TEX)
    return re.sub(r"(?<![^ (])-(?=\d)", "$-$", escaped)


def markdown(summary: pd.DataFrame) -> str:
    """The tables of `latex`, however long."""
    tables = sorted(families(with_file_names(summary)), key=len)
    return "\n".join(_piped(pivot(rows)) for rows in tables)


def _piped(table: Pivot) -> str:
    def text(cell: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(cell.split()))

    flat = table.flat()
    head, *body = ([*map(text, row)] for row in [list(flat), *flat.to_numpy()])
    rows = "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *body])
    return f"{text(table.measure)}:\n\n{rows}" if table.measure else rows
