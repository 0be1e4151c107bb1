"""Which two columns hold a link's ends.

They are those of a known export, names that pair up, or the first two that could hold nodes.
At any sign of another layout, the user is asked.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tasks.io.graphs.labels import without_float_marks
from tasks.io.options import Condition, ReadOptions, formats
from tasks.io.tables.cells import NUMBER, Cells, are_missing, are_numbers, fold, looks_numeric
from tasks.io.tables.header import (
    are_counted,
    are_roles,
    end_pairs,
    is_column_word,
    is_value_name,
    is_word,
    words_of,
)
from tasks.support.errors import InputError, excerpt

_BIOGRID_ENDS = ("Official Symbol Interactor A", "Official Symbol Interactor B")
_SAMPLE_ROWS = 20_000

_ROW_IDS = ("unnamed:0", "index", "edgeid", "linkid", "row", "suid")
_DATE = r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})([T ]\d.*)?|\d\d?:\d\d(:\d\d)?"
_FRACTION = r"-?\d*[.,]\d*[1-9]\d*([eE].*)?"
_ARROW = r"<?-+>|-+|=>|→"
_ITEM = r"""\s*(?:np\.\w+\()?['"]?([^,()]+?|[^,]*\(.*?\)[^,)]*?)['"]?\)?\s*"""
_PAIR = rf"^[(\[]{_ITEM},{_ITEM}[)\]]$"


def ask(cells: Cells, doubt: str, *choices: dict[str, Any]) -> InputError:
    """An error that shows the table's first rows."""
    shown = cells.rows.iloc[:3, :7].to_numpy().tolist()
    if cells.has_header:
        shown.insert(0, list(cells.rows))
    lines = [", ".join([*map(excerpt, row[:6]), *("..." for _ in row[6:7])]) for row in shown]
    message = f"{doubt}. Give one link a row, below the header source,target. The table begins:"
    return cells.error(0, "\n  ".join([message, *lines]), *choices)


def find_ends(cells: Cells, options: ReadOptions) -> tuple[Cells, tuple[str, str]]:
    """The table, with any ends split out of a single column, and its columns of ends."""
    cells = _with_paired_ends(_with_cytoscape_ends(cells))
    names, weight = list(cells.rows), None
    with suppress(InputError):
        weight = cells.name_of(options.weight) if options.weight else None
    if len(names) == 2 and (options.two_mode or options.format == "edges"):
        return cells, (end_pairs(names) or [(names[0], names[1])])[0]
    ends = choose_ends(cells, weight)
    if options.format != "edges" and not end_pairs(ends):
        if cells.unit == "line" and _opens_with_nodes(cells, ends):
            doubt = "the first rows seem to list nodes, and the later ones links"
            raise ask(cells, doubt, *formats("tgf"))
        if not options.two_mode and _numbered_apart(cells, ends):
            doubt = f"{ends[0]!r} and {ends[1]!r} could be two kinds of node with the same numbers"
            raise ask(cells, doubt, {"two_mode": True}, _columns_option(cells, ends))
    used = {fold(Condition.of(each).column) for each in options.where}
    if any(name not in (*ends, weight) and fold(name) not in used for name in names):
        cells = cells.remarking(f"The ends of links are the columns {ends[0]!r} and {ends[1]!r}.")
    return cells, ends


def _opens_with_nodes(cells: Cells, ends: tuple[str, str]) -> bool:
    """Whether a gap or a second header parts rows of `id name` from links between those ids."""
    rows = cells.rows.head(_SAMPLE_ROWS)
    first, second = (rows[end].str.lower().tolist() for end in ends)
    if {("source", "target"), ("from", "to")} & {*zip(first[1:], second[1:], strict=True)}:
        return True
    gap = int(np.argmax(np.diff(rows.index, append=0) != 1)) + 1
    ids, below = {*first[:gap]}, {*first[gap:], *second[gap:]}
    return len(rows) > len(ids) == gap > 1 and below <= ids - {*second[:gap]}


def choose_ends(cells: Cells, weight: str | None = None) -> tuple[str, str]:
    """`weight` is a column that the user has called one."""
    if set(_BIOGRID_ENDS) <= set(cells.rows):
        return _BIOGRID_ENDS
    if cells.rows.shape[1] < 2:
        raise ask(cells, "a row is one field, but a link needs two", *formats("adjacency-list"))
    leading, pairs = set(cells.rows.columns[:2]), end_pairs(list(cells.rows))
    first = [pair for pair in pairs if {*pair} == leading]
    plain = [pair for pair in pairs if re.search("^source$|:startid", fold(pair[0]))]
    pairs = list(dict.fromkeys(first + plain)) or pairs
    if pairs == first != [] and not are_counted(pairs[0]):
        return pairs[0]
    sample = cells.sample(_SAMPLE_ROWS if cells.rows.shape[1] > 2 else 2000, 50)
    sample = sample.apply(lambda column: without_float_marks(pd.Index(column)))
    spare = {name: _why_no_end(name, sample, cells) for name in sample}
    able = [name for name in sample if name != weight and not spare[name]]
    if len(pairs := [pair for pair in pairs if spare.get(pair[0]) != "times"]) > 1:
        doubt = f"the ends could be {' or '.join(map(','.join, pairs[:4]))}"
        raise ask(cells, doubt, *(_columns_option(cells, pair) for pair in pairs[:4]))
    if pairs:
        doubt = _doubt_about_named(pairs[0], sample, able) if {*pairs[0]} <= {*sample} else ""
    elif len(able) < 2:
        name = next(name for name in sample if name not in able)
        doubt = f"column {name!r} holds {spare[name] or 'weights'}, not nodes"
    else:
        doubt = _doubt_about_unnamed(sample, able, spare)
    if doubt:
        layouts = formats("adjacency-list", "edge-index")[: 2 if len(able) > 3 else 1]
        raise ask(cells, doubt, *formats("matrix"), *_likely_ends(cells, sample, able), *layouts)
    return pairs[0] if pairs else (able[0], able[1])


def _columns_option(cells: Cells, ends: Sequence[str]) -> dict[str, Any]:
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
    listed = second.str.fullmatch(r"\[.*\]").all() and not first.str.startswith("[").any()
    listed |= first.str.endswith(":").all()
    if listed or list_mark(first, second) or list_mark(second, first):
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
            raise ask(
                cells, doubt, _columns_option(cells, ends), _columns_option(cells, ends[::-1])
            )


def list_mark(nodes: pd.Series, cells: pd.Series) -> str | None:
    """The mark at which cells such as `b;c` or `[2, 3]` split into nodes, if they do."""
    for mark in ";|,/ ":
        marked = cells[cells.str.contains(mark, regex=False)][:200]
        if marked.empty or not nodes.is_unique or nodes.str.contains(mark, regex=False).any():
            continue
        items = split_lists(marked, mark)
        known = items.isin([*nodes, *cells])
        if mark == ";":  # Where one kind of node lists another, the lists share items.
            known |= items.duplicated(keep=False) & (items != "")
        # A name such as `Paris, Texas` may well hold one other name.
        least = 1 if len(marked) > 1 and (mark == ";" or marked.str.startswith("[").all()) else 2
        if (known.groupby(level=0).sum() >= least).mean() >= 0.5 and len(marked) >= len(cells) / 10:
            return mark
    return None


def split_lists(cells: pd.Series, mark: str) -> pd.Series:
    return cells.str.strip("[]{}()").str.split(mark).explode().astype("str").str.strip("'\" ")


def _numbered_apart(cells: Cells, ends: Sequence[str]) -> bool:
    """If `user,movie` both count from 1, some rows have one number twice, as few networks do."""
    if end_pairs(ends) or are_counted(ends) or not all(is_word(end.lower()) for end in ends):
        return False
    first, second = (cells.rows[end].head(_SAMPLE_ROWS).astype("str") for end in ends)
    return looks_numeric(first) and looks_numeric(second) and bool((first == second).any())


def _with_paired_ends(cells: Cells) -> Cells:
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


def _with_cytoscape_ends(cells: Cells) -> Cells:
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
    if len(able) > 2 and len(sample) > 9 and counts_rows(sample[able[0]]):
        able = able[1:]
    if len(able) > 4 and all(looks_numeric(sample[name]) for name in able):
        able = able[:3] if len(sample) > len(able) else []  # A wide grid lists no links.
    for pair in combinations(able[:6], 2):
        ends = [sample[end] for end in pair]
        words = [name for name in able[:6] if name not in pair and not looks_numeric(sample[name])]
        lost = any(_share_of_nodes(sample[name], *ends) >= 1 / 3 for name in words)
        # Where no node has two links, the columns only describe each other.
        joined = pd.concat(ends).duplicated().any() and all(end.nunique() > 1 for end in ends)
        if joined and not lost:
            shares[pair] = _overlap(*ends)
    best = max(shares.values(), default=0)
    pairs = sorted((pair for pair in shares if shares[pair] >= best / 2), key=lambda p: -shares[p])
    return [
        _columns_option(cells, pair) | ({"two_mode": True} if _numbered_apart(cells, pair) else {})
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
    """Paired names can mislead: `name,friend1,friend2`, `drug,target,source`, `u,v,start,end`."""
    first, second = (sample[end] for end in ends)
    others = [name for name in able if name not in ends]
    period = fold(ends[0]) in ("start", "from") and looks_numeric(first)
    if period and others[:2] == able[:2] and _overlap(sample[able[0]], sample[able[1]]):
        return f"{ends[0]!r} and {ends[1]!r} could be the ends of links, or of a period"
    fewest = min(first.nunique(), second.nunique())
    for name in (name for name in others if not looks_numeric(sample[name]) and fold(name) != "id"):
        if are_counted(ends):
            rival = _share_of_nodes(sample[name], first, second) >= 1 / 3
        else:
            varied = len(sample) > 2 and fewest < min(4, sample[name].nunique())
            rival = varied and not _overlap(first, second)
        if rival:
            return f"column {name!r} could be an end as well as {ends[0]!r} and {ends[1]!r}"
    return ""


def _doubt_about_unnamed(sample: pd.DataFrame, able: list[str], spare: dict[str, str]) -> str:
    """A sign of another layout, in a table whose first `able` columns would be the ends."""
    first, second = (sample[name] for name in able[:2])
    shared = _overlap(first, second)
    if not shared and {*map(spare.get, sample.loc[:, : able[1]])} - {"", "row numbers", "nothing"}:
        return f"columns {able[0]!r} and {able[1]!r} are not the first, and share no label"
    counted = counts_rows(first) and (len(able) > 2 or not looks_numeric(second))
    describes = counted or looks_numeric(second) > are_numbers(first).any()
    enough = len(sample) > 2 or len(able) > 3
    if not shared and first.is_unique and (fold(able[0]) == "id" or (describes and enough)):
        return f"column {able[0]!r} seems to name the rows, as in a table of nodes or a matrix"
    zeros = ((first == "0") & (second == "0")).sum() if len(able) > 2 else 0
    if zeros > max(1, len(sample) / 10) or sample.apply(looks_numeric).sum() == sample.shape[1] > 4:
        return "the table is a grid of numbers"
    for name in able[2:]:
        if not looks_numeric(other := sample[name]):  # Kinds of link, if they are few.
            many = other.nunique() > min(3 if len(sample) >= 10 else 1, first.nunique() - 1)
            rival = _share_of_nodes(other, first, second) >= 1 / 3 or (many and not shared)
        else:
            rival = name == able[2] and _acts_as_an_end(other, first, second)
        if rival:
            return f"column {name!r} could hold nodes as well as {able[0]!r} and {able[1]!r}"
    return ""


def _acts_as_an_end(numbers: pd.Series, first: pd.Series, second: pd.Series) -> bool:
    """Whether a third column of numbers is more like nodes than the weights that it usually is."""
    if 2 * numbers.nunique() < max(3, second.nunique()):
        return False
    shared, alone = _overlap(first, second), first.is_unique and len(first) > 2
    if _overlap(second if looks_numeric(second) else first, numbers) > max(0.25, 2 * shared):
        return True
    if not shared and looks_numeric(first):  # A record's number, a time or a species.
        headed = alone and not str(first.name).isdecimal()
        if headed or first.nunique() == 1 or is_column_word(str(numbers.name)):
            return True
    # A list of neighbours has one row a node. Leaves have none, but numbers as high.
    tops = [pd.to_numeric(each, errors="coerce").max() for each in (second, numbers)]
    listed = _share_of_nodes(numbers, first, second) > 0.75
    listed |= len(first) > 4 and min(tops) >= 0.8 * max(tops)
    return alone and listed and ((numbers == first) | (numbers == second)).mean() < 0.2


def _overlap(one: pd.Series, other: pd.Series) -> float:
    """The share of two columns' labels that both have, in rows where they differ."""
    differ = (one != other) & ~are_missing(one)
    own, others = set(one[differ].tolist()), set(other[differ].tolist())
    return len(own & others) / max(len(own | others), 1)


def _share_of_nodes(column: pd.Series, first: pd.Series, second: pd.Series) -> float:
    """The share of a column's values that are also labels in other rows of the two ends."""
    values = set(column[~are_missing(column) & (column != first) & (column != second)].tolist())
    return len(values & {*first.tolist(), *second.tolist()}) / max(len(values), 1)


def counts_rows(column: pd.Series) -> bool:
    counts = pd.to_numeric(column.head(100), errors="coerce").to_numpy(float, na_value=np.nan)
    return len(counts) > 2 and bool((np.diff(counts) == 1).all())
