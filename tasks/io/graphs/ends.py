"""Which two columns hold a link's ends.

They are those of a known export, names that pair up, or the first two that could hold nodes.
At any sign of another layout, the user is asked.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tasks.io.graphs.labels import without_float_marks
from tasks.io.options import ReadOptions, formats
from tasks.io.tables.cells import NUMBER, Cells, are_missing, are_numbers, fold, looks_numeric
from tasks.io.tables.header import (
    NODE_WORDS,
    are_counted,
    are_roles,
    end_pairs,
    is_value_name,
    is_word,
    words_of,
)
from tasks.support.errors import InputError, excerpt

BIOGRID_ENDS = ("Official Symbol Interactor A", "Official Symbol Interactor B")
SAMPLE_ROWS = 20_000

_ROW_IDS = ("unnamed:0", "index", "edgeid", "linkid", "row", "suid")
_DATE = r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})([T ]\d.*)?|\d\d?:\d\d(:\d\d)?"
_FRACTION = r"-?\d*[.,]\d*[1-9]\d*([eE].*)?"
_ARROW = r"<?-+>|-+|=>|→"
_PAIR = r"""^[(\[]\s*['"]?([^,]+?)['"]?\s*,\s*['"]?([^,]+?)['"]?\s*[)\]]$"""


def ask(cells: Cells, doubt: str, *choices: dict[str, Any]) -> InputError:
    """An error that shows the table's first rows."""
    shown = cells.rows.iloc[:3, :7].to_numpy().tolist()
    if cells.has_header:
        shown.insert(0, list(cells.rows))
    lines = [", ".join([*map(excerpt, row[:6]), *("..." for _ in row[6:7])]) for row in shown]
    message = f"{doubt}. Give one link a row, below the header source,target. The table begins:"
    return cells.error(0, "\n  ".join([message, *lines]), *choices)


def choose_ends(cells: Cells, weight: str | None = None) -> tuple[str, str]:
    """`weight` is a column that the user has called one."""
    if set(BIOGRID_ENDS) <= set(cells.rows):
        return BIOGRID_ENDS
    if cells.rows.shape[1] < 2:
        raise ask(cells, "a row is one field, but a link needs two", *formats("adjacency-list"))
    sample = cells.sample(SAMPLE_ROWS if cells.rows.shape[1] > 2 else 2000, 50)
    leading = tuple(sample.columns[:2])
    pairs = [pair for pair in end_pairs(list(cells.rows)) if not _is_period(pair, sample)]
    plain = [pair for pair in pairs if re.match("source$|:startid", fold(pair[0]))]
    first = [pair for pair in pairs if {*pair} == {*leading}]
    if len(pairs := list(dict.fromkeys(first + plain)) or pairs) > 1:
        doubt = f"the ends could be {' or '.join(map(','.join, pairs[:4]))}"
        raise ask(cells, doubt, *(columns_option(cells, pair) for pair in pairs[:4]))
    if not pairs and tuple(map(fold, leading)) in (("u", "v"), ("i", "j")):
        return leading
    if pairs and ((first and not are_counted(pairs[0])) or not {*pairs[0]} <= {*sample}):
        return pairs[0]
    sample = sample.apply(lambda column: without_float_marks(pd.Index(column)))
    spare = {name: _why_no_end(name, sample, cells) for name in sample}
    able = [name for name in sample if name != weight and not spare[name]]
    if pairs:
        doubt = _doubt_about_named(pairs[0], sample, able)
    elif len(able) < 2:
        name = next(name for name in leading if name not in able)
        doubt = f"column {name!r} holds {spare[name] or 'weights'}, not nodes"
    else:
        doubt = _doubt_about_unnamed(cells, sample, able, spare)
    if doubt:
        layouts = formats("adjacency-list", "matrix", "edge-index")[: 3 if len(able) > 3 else 2]
        raise ask(cells, doubt, *layouts, *_likely_ends(cells, sample, able))
    return pairs[0] if pairs else (able[0], able[1])


def columns_option(cells: Cells, ends: Sequence[str]) -> dict[str, Any]:
    """By name or, where a name would be misread, by position."""
    names = [
        str(cells.rows.columns.get_loc(end) + 1) if re.search(r"[,(]", end) else end for end in ends
    ]
    return {"columns": ",".join(names)}


def check_ends(cells: Cells, ends: tuple[str, str]) -> None:
    """What would make a wrong graph of any two columns, also of those that the user named."""
    sample = replace(cells, rows=cells.rows[list(ends)]).sample()
    first, second = (sample[end] for end in ends)
    if first.str.fullmatch(r"[(\[][^)\]]*").all():
        raise ask(cells, f"{excerpt(first.iloc[0])} opens a bracket, which is no part of a table")
    if list_mark(first, second) or list_mark(second, first) or first.str.endswith(":").all():
        raise ask(cells, "the rows hold lists of neighbours", *formats("adjacency-list"))
    last, beside = first.iloc[-1], second.iloc[-1]
    # A spreadsheet sums a column of numbered nodes as readily as any other.
    total = is_total(last) and re.fullmatch(NUMBER, beside)
    if total and not cells.rows[list(ends)].iloc[:-1].eq(last).any(axis=None):
        way = "Remove it or, if it is a link, move it up."
        raise cells.error(-1, f"{last!r} looks like a row of totals. {way}")


def check_direction(cells: Cells, ends: tuple[str, str], options: ReadOptions) -> None:
    """Knowledge graphs run from head to tail, and graph theory the other way."""
    if options.directed and not options.columns and are_roles(ends):
        in_order = cells.rows.columns.get_loc(ends[0]) < cells.rows.columns.get_loc(ends[1])
        if "head" in words_of(ends[0]) or not in_order:
            doubt = f"links could run from {ends[0]!r} to {ends[1]!r}, or the other way"
            raise ask(cells, doubt, columns_option(cells, ends), columns_option(cells, ends[::-1]))


def list_mark(nodes: pd.Series, cells: pd.Series) -> str | None:
    """The mark at which cells such as `b;c` or `[2, 3]` split into nodes, if they do."""
    known = {*nodes.tolist(), *cells.tolist()}
    for mark in ";|, ":
        marked = cells[cells.str.contains(mark, regex=False)][:200]
        if marked.empty or not nodes.is_unique or nodes.str.contains(mark, regex=False).any():
            continue
        # A name such as `Paris, Texas` may well hold one other name.
        least = 1 if len(marked) > 1 and (mark == ";" or marked.str.startswith("[").all()) else 2
        listing = split_lists(marked, mark).isin(known).groupby(level=0).sum() >= least
        if listing.mean() >= 0.5 and len(marked) >= len(cells) / 10:
            return mark
    return None


def split_lists(cells: pd.Series, mark: str) -> pd.Series:
    return cells.str.strip("[]{}()").str.split(mark).explode().astype("str").str.strip("'\" ")


def numbered_apart(cells: Cells, ends: Sequence[str]) -> bool:
    """If `user,movie` both count from 1, some rows have one number twice, as few networks do."""
    if end_pairs(ends) or are_counted(ends) or not all(is_word(end.lower()) for end in ends):
        return False
    first, second = (cells.rows[end].head(SAMPLE_ROWS).astype("str") for end in ends)
    return looks_numeric(first) and looks_numeric(second) and bool((first == second).any())


def with_paired_ends(cells: Cells) -> Cells:
    """pandas writes a column of Python's pairs as `(0, 1)`, after any row numbers."""
    top = cells.rows.iloc[:100, int(cells.has_corner) :].iloc[:, :2].astype("str")
    paired = [column.str.match(_PAIR) for _, column in top.items()]
    if not paired or end_pairs(list(cells.rows)) or any(map(any, paired[1:])):
        return cells
    if not (paired[0].iloc[1:].all() and paired[0].any()):
        return cells
    if not paired[0].iloc[0]:  # A header.
        cells = replace(cells, rows=cells.rows.iloc[1:])
    ends = cells.rows[top.columns[0]].astype("str").str.extract(_PAIR)
    others = cells.rows.drop(columns=top.columns[0])
    return replace(cells, rows=ends.set_axis(["source", "target"], axis="columns").join(others))


def with_cytoscape_ends(cells: Cells) -> Cells:
    """Cytoscape's edge table has a link's ends only inside its name: `A (kind) B`."""
    columns = {fold(name): name for name in cells.rows}
    kind = columns.get("interaction") or columns.get("sharedinteraction")
    names = [columns[key] for key in ("sharedname", "name", "canonicalname") if key in columns]
    if not (names or kind) or end_pairs(list(cells.rows)):
        return cells
    sample = cells.sample()
    holders = [name for name in [*names, *(sample if kind else ())] if name in sample]
    name = next((n for n in holders if sample[n].str.contains(r". \(.*\) .").mean() > 0.5), None)
    if name is None:
        return cells
    ends, wholes = [], cells.rows[name].astype("str").fillna("")
    for row, (whole, own) in enumerate(zip(wholes, cells.rows[kind or name], strict=True)):
        parts = whole.split(f" ({own}) ")
        ends.append(parts if len(parts) == 2 else re.split(r" \([^()]*\) ", whole))
        if len(ends[-1]) != 2:
            raise cells.error(row, f"{excerpt(whole)} is not 'SOURCE (KIND) TARGET'. Mend it.")
    split = pd.DataFrame(ends, cells.rows.index, ["source", "target"], dtype="str")
    found = replace(cells, rows=pd.concat([cells.rows, split], axis="columns"))
    return found.remarking(f"Took 'source' and 'target' out of Cytoscape's column {name!r}.")


def is_total(label: object) -> bool:
    return re.fullmatch(r"(grand )?(totals?|sum):?", str(label).lower()) is not None


def _likely_ends(cells: Cells, sample: pd.DataFrame, able: list[str]) -> list[dict[str, Any]]:
    """Options for the pairs of columns that leave no nodes behind and share most labels."""
    shares = {}
    for pair in combinations(able[:6], 2):
        ends = [sample[end] for end in pair]
        others = [sample[name] for name in able[:6] if name not in pair]
        lost = any(_holds_labels(each, *ends) and not looks_numeric(each) for each in others)
        # Where no node has two links, the columns only describe each other.
        if (
            not lost
            and pd.concat(ends).duplicated().any()
            and min(map(pd.Series.nunique, ends)) > 1
        ):
            shares[pair] = _overlap(*ends)
    best = max(shares.values(), default=0)
    pairs = sorted((pair for pair in shares if shares[pair] >= best / 2), key=lambda p: -shares[p])
    return [
        columns_option(cells, pair) | ({"two_mode": True} if numbered_apart(cells, pair) else {})
        for pair in pairs[:4]
    ]


def _why_no_end(name: str, sample: pd.DataFrame, cells: Cells) -> str:
    column, wide = sample[name].head(1000), sample.shape[1] > 2
    if wide and column.is_unique:
        first, second, third = (sample.iloc[:, place] for place in range(3))
        # Names before numbers are nodes, as in a matrix.
        unnamed = cells.has_corner and (looks_numeric(first) or not looks_numeric(second))
        idle = fold(name) == "id" and _overlap(second, third) and not _overlap(first, second)
        if fold(name) in _ROW_IDS or (name == first.name and (unnamed or idle)):
            return "row numbers"
    if (are_missing(column) | column.str.fullmatch(_ARROW)).all() and (wide or not column.any()):
        return "nothing"
    if cells.has_header and is_value_name(name):
        return "values"
    # Labels such as 1.10 recur in the other column of ends, as measurements do not.
    recur = not wide and _overlap(sample.iloc[:, 0], sample.iloc[:, 1]) > 0.5
    if column.str.fullmatch(_FRACTION).mean() > 0.5 and (wide or len(column) > 2) and not recur:
        return f"measurements such as {column.iloc[0]}"
    return "times" if wide and column.str.fullmatch(_DATE).all() else ""


def _doubt_about_named(ends: tuple[str, str], sample: pd.DataFrame, able: list[str]) -> str:
    """`name,friend1,friend2` lists neighbours, and in `drug,target,source` a source is a book."""
    first, second = (sample[end] for end in ends)
    fewest = min(first.nunique(), second.nunique())
    for name in (name for name in able if name not in ends and not looks_numeric(sample[name])):
        if are_counted(ends) and _holds_labels(sample[name], first, second):
            return f"column {name!r} holds nodes too, besides {ends[0]!r} and {ends[1]!r}"
        rival = fewest < min(4, sample[name].nunique()) and fold(name) != "id" and len(sample) > 2
        if rival and not are_counted(ends) and not _overlap(first, second):
            return f"column {name!r} looks more like an end than {ends[0]!r} or {ends[1]!r}"
    return ""


def _doubt_about_unnamed(
    cells: Cells, sample: pd.DataFrame, able: list[str], spare: dict[str, str]
) -> str:
    """A sign of another layout, in a table whose first `able` columns would be the ends."""
    (first, second), both = (sample[name] for name in able[:2]), f"{able[0]!r} and {able[1]!r}"
    shared, numeric = _overlap(first, second), {name: looks_numeric(sample[name]) for name in able}
    counted = counts_rows(first) and (len(able) > 2 or not numeric[able[1]])
    passed = sample.columns[: sample.columns.get_loc(able[1])].drop(able[0])
    if not shared and any(spare[name] not in ("row numbers", "nothing") for name in passed):
        return f"the columns {both} are not the first, and have no label in common"
    describes = fold(able[0]) == "id" or counted or numeric[able[1]] > are_numbers(first).any()
    enough = len(sample) > 2 or fold(able[0]) == "id" or len(able) > 3
    describes |= cells.has_header and len(able) > 2 and numeric[able[0]]
    if not shared and describes and first.is_unique and enough:
        return f"column {able[0]!r} seems to name the rows, as in a table of nodes or a matrix"
    zeros = ((first == "0") & (second == "0")).sum() if len(able) > 2 else 0
    if zeros > max(1, len(sample) / 10) or sample.apply(looks_numeric).sum() == sample.shape[1] > 4:
        return "the table is a grid of numbers"
    # Row numbers cover the numbers of nodes by chance.
    shared = 0 if counted and shared < 0.3 else shared
    fewest = min(first.nunique(), second.nunique())
    for name in able[2:]:
        other, variety = sample[name], sample[name][~are_missing(sample[name])].nunique()
        if numeric[name]:
            alike = not numeric[able[1]] and _overlap(first, other) > 0.25
            if not shared and (alike or NODE_WORDS & set(words_of(name))) and variety > 1:
                return f"column {name!r} could be an end as well as {both}"
            like_nodes = name == able[2] and numeric[able[1]] and 2 * variety >= second.nunique()
            if like_nodes and variety > 1 and (doubt := _doubt_about_numbers(sample, able)):
                return doubt
        elif _holds_labels(other, first, second):
            return f"column {name!r} holds nodes too, besides {both}"
        elif not shared and (variety > (3 if len(sample) >= 10 else 1) or variety >= fewest):
            return f"columns {both} have no label in common, and {name!r} could be an end too"
    return ""


def _doubt_about_numbers(sample: pd.DataFrame, able: list[str]) -> str:
    """Whole numbers after two columns of numbers are weights, unless they behave as nodes do."""
    first, second, third = (sample[name] for name in able[:3])
    if first.is_unique and ((third == first) | (third == second)).mean() < 0.2:
        known = third.isin({*first.tolist(), *second.tolist()})
        # Leaves have no row of their own, but their numbers reach as high as the others'.
        low, high = sorted(pd.to_numeric(each, errors="coerce").max() for each in (second, third))
        alike = len(sample) > 4 and low >= 0.8 * high
        if alike or (known[third != ""].mean() > 0.75 and len(sample) > 2):
            return f"column {able[2]!r} holds nodes too, and {able[0]!r} names each row"
    if first.str.fullmatch(r"1\d{9}(\d{3})?").all() and second.str.len().max() < 10:
        return f"column {able[0]!r} seems to hold times such as {first.iloc[0]}, not nodes"
    constant = first.nunique() == 1 < second.nunique() and len(sample) > 2
    if constant or _overlap(second, third) > max(0.25, 2 * _overlap(first, second)):
        return f"columns {able[1]!r} and {able[2]!r} look more like ends than {able[0]!r} does"
    return ""


def _overlap(one: pd.Series, other: pd.Series) -> float:
    """The share of two columns' labels that both have, in rows where they differ."""
    differ = (one != other) & ~are_missing(one)
    own, others = set(one[differ].tolist()), set(other[differ].tolist())
    return len(own & others) / max(len(own | others), 1)


def _holds_labels(column: pd.Series, first: pd.Series, second: pd.Series) -> bool:
    values = set(column[~are_missing(column) & (column != first) & (column != second)].tolist())
    return 3 * len(values & {*first.tolist(), *second.tolist()}) >= len(values) > 0


def counts_rows(column: pd.Series) -> bool:
    counts = pd.to_numeric(column.head(100), errors="coerce").to_numpy(float, na_value=np.nan)
    return len(counts) > 2 and bool((np.diff(counts) == 1).all())


def _is_period(pair: tuple[str, str], sample: pd.DataFrame) -> bool:
    """Whether columns such as `start,end` or `from,to` say when a link held, and not where."""
    if pair[0] not in sample.columns[2:] and (pair[0] not in sample or sample.shape[1] < 4):
        return False
    column, first, second = sample[pair[0]], sample.iloc[:, 0], sample.iloc[:, 1]
    nodes = fold(first.name) in ("u", "i") or (not looks_numeric(first) and _overlap(first, second))
    counted = nodes and fold(pair[0]) in ("start", "from") and looks_numeric(column)
    return bool(counted or column.str.fullmatch(_DATE).all())
