"""Choosing the two columns of a table that hold a link's ends."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from tasks.io.cells import MISSING, NUMBER, Cells, looks_numeric
from tasks.io.column_names import are_placeholders, end_pairs, fold, is_value_name
from tasks.io.text import excerpt
from tasks.support.errors import InputError

_SAMPLE_ROWS = 1000
_MOST_RIVAL_COLUMNS = 8
_BIOGRID_ENDS = ("Official Symbol Interactor A", "Official Symbol Interactor B")
_ROW_NUMBERS = ("unnamed:0", "index", "edgeid", "linkid")
_DATE = r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})([T ]\d.*)?|\d\d?:\d\d(:\d\d)?"
_UNIX_TIME = r"1\d{9}(\d{3})?"
_ARROW = r"<?-+>|-+|=>|→"


def choose_ends(cells: Cells, advice: str) -> tuple[str, str]:
    """The columns whose names pair up, else the first two of nodes; an error if in doubt."""
    names = list(cells.rows.columns)
    if set(_BIOGRID_ENDS) <= set(names):
        return _BIOGRID_ENDS
    pairs = [(names[first], names[second]) for first, second in end_pairs(names)]
    plain = [pair for pair in pairs if tuple(map(fold, pair)) == ("source", "target")]
    leading = [pair for pair in pairs if set(pair) == set(names[:2])]
    if len({*plain, *leading}) == 1:
        return (plain or leading)[0]
    sample = cells.rows.head(_SAMPLE_ROWS).iloc[:, :_SAMPLE_ROWS].astype("str").fillna("")
    pairs = [pair for pair in pairs if not _is_period(pair, sample)]
    if len(pairs) == 1:
        return pairs[0]
    if pairs:
        choices = " or ".join(",".join(pair) for pair in pairs[:4])
        raise InputError(f"{cells.origin}: the ends could be {choices}. {advice}")
    if _is_matrix(sample, cells.has_header):
        raise cells.error(
            0, "this looks like an adjacency matrix. List one link a row, or use Matrix Market."
        )
    while sample.shape[1] > 2 and (spare := _spare_column(sample, cells.has_header)):
        sample = sample.drop(columns=spare)
    if doubt := _doubt_about_ends(sample, cells.has_header):
        raise cells.error(0, f"{doubt}. {advice}")
    return sample.columns[0], sample.columns[1]


def refuse_total_row(cells: Cells, ends: tuple[str, str]) -> None:
    """A spreadsheet sums a column of numbered nodes as readily as any other."""
    first, second = (str(cells.rows[end].iloc[-1]) for end in ends)
    total = re.fullmatch(r"(grand )?(totals?|sum):?", first.lower()) and re.fullmatch(
        NUMBER, second
    )
    if total and not any((cells.rows[end].iloc[:-1].astype("str") == first).any() for end in ends):
        raise cells.error(
            -1, f"{first!r} looks like a row of totals. Remove it or, if it is a link, move it up."
        )


def _share_labels(sample: pd.DataFrame, first: int, second: int) -> bool:
    """Whether two columns have a label in common, leaving out rows in which they are equal."""
    one, other = sample.iloc[:, first], sample.iloc[:, second]
    differ = (one != other) & ~one.str.lower().isin(MISSING)
    return bool(one[differ].isin(other[differ]).any())


def _is_period(pair: tuple[str, str], sample: pd.DataFrame) -> bool:
    """Whether columns such as `start,end` or `from,to` say when a link held, and not where."""
    if pair[0] not in sample or sample.shape[1] < 4:
        return False
    column = sample[pair[0]]
    leading = list(sample.columns[:2])
    named = _share_labels(sample, 0, 1) and not looks_numeric(sample[leading[0]])
    after_nodes = not set(pair) & set(leading) and (named or are_placeholders(leading, []))
    counted = after_nodes and fold(pair[0]) in ("start", "from") and looks_numeric(column)
    return counted or bool(column.str.fullmatch(_DATE).all())


def _spare_column(sample: pd.DataFrame, has_header: bool) -> str | None:
    """One of the first two columns that holds no nodes: nothing, arrows, times or row numbers."""
    for name in sample.columns[:2]:
        if name.isdecimal() and (sample[name] == "").all():
            return name
    if sample.iloc[:, 1].str.fullmatch(_ARROW).all():
        return sample.columns[1]
    name, first = sample.columns[0], sample.iloc[:, 0]
    unnamed = has_header and name == "1" and sample.columns[1] != "2"
    if (unnamed or fold(name) in _ROW_NUMBERS) and first.is_unique:
        return name
    if not _share_labels(sample, 1, 2):
        return None
    measured = is_value_name(name) or name == "t" or first.str.fullmatch(_DATE).all()
    numbering = fold(name) == "id" and first.is_unique and not _share_labels(sample, 0, 1)
    return name if measured or numbering else None


def _is_matrix(sample: pd.DataFrame, has_header: bool) -> bool:
    top, side = sample.iloc[0].tolist(), sample.iloc[:, 0].tolist()
    if len(top) > 2 and has_header and side == list(sample.columns[1:]):
        return True
    if len(top) > 2 and top[1:] == side[1:] and not re.fullmatch(NUMBER, top[0]):
        return True
    body = sample.iloc[1:, 1:] if top[0] == "" else sample
    if len(body) < 3 or len(body) != body.shape[1]:
        return False
    if len(body) > 3 and np.array_equal(body, body.T):
        return True
    zero = body.apply(lambda column: column.str.fullmatch(r"0(\.0*)?(e\+00)?")).to_numpy()
    return bool(np.diag(zero).all() or (zero | (body == "1").to_numpy()).all())


def _doubt_about_ends(sample: pd.DataFrame, has_header: bool) -> str | None:
    if sample.shape[1] < 2:
        return f"{excerpt(sample.iloc[0, 0])} is one field, but a link needs two"
    names = list(sample.columns[:2])
    first, second = (sample[name] for name in names)
    numbered = fold(names[0]) == "id" and not (sample.shape[1] == 2 and _share_labels(sample, 0, 1))
    if has_header and (any(map(is_value_name, names)) or numbered):
        return f"the first columns, {names[0]!r} and {names[1]!r}, do not look like a link's ends"
    fractions = [sample[name].str.fullmatch(r"-?\d*\.\d*[1-9]\d*(e.*)?").mean() for name in names]
    if max(fractions) > 0.5 and len(sample) > 2:
        name = names[int(np.argmax(fractions))]
        return f"column {name!r} holds measurements such as {sample[name].iloc[0]}, not nodes"
    if first.str.fullmatch(r"[(\[][^)\]]*").all():
        return f"{excerpt(first.iloc[0])} opens a bracket, which is no part of a table; remove them"
    if first.str.endswith(":").all():
        return f"{excerpt(first.iloc[0])} seems to open a list of neighbours; give one link a row"
    if sample.shape[1] < 3 or _share_labels(sample, 0, 1):
        return None
    times = [column.str.fullmatch(f"{_DATE}|{_UNIX_TIME}") for column in (first, second)]
    if times[0].all() and not times[1].any():
        return f"column {names[0]!r} seems to hold times such as {first.iloc[0]}, not nodes"
    few_kinds = len(sample) >= 10 and second.nunique() <= 3 < sample.iloc[:, 2].nunique()
    kinds = second.str.contains("[A-Za-z]").all() and _share_labels(sample, 0, 2)
    if kinds and sample.shape[1] == 3 and (few_kinds or not looks_numeric(sample.iloc[:, 2])):
        return f"column {names[1]!r} seems to hold the kind of link, as in SIF"
    if rivals := _rival_ends(sample):
        return (
            f"columns {names[0]!r} and {names[1]!r} have no label in common, but "
            f"{rivals[0]!r} and {rivals[1]!r} do"
        )
    return None


def _rival_ends(sample: pd.DataFrame) -> tuple[str, str] | None:
    """Two later columns of names that share some, and are as varied as one of the first two."""
    variety = sample.iloc[:, :_MOST_RIVAL_COLUMNS].nunique().to_numpy()
    named = [
        place
        for place in range(1, len(variety))
        if variety[place] >= variety[:2].min() * 0.5 and not looks_numeric(sample.iloc[:, place])
    ]
    for first, second in combinations(named, 2):
        if _share_labels(sample, first, second):
            return sample.columns[first], sample.columns[second]
    return None
