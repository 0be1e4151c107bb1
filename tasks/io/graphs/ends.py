"""Which two columns hold a link's ends. They are taken on clear evidence; else the user is asked.

The evidence is a known export, names that pair up, or that nothing else could be an end.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tasks.io.tables.cells import NUMBER, Cells, are_missing, are_numbers, looks_numeric
from tasks.io.tables.names import NODE_WORDS, are_counted, end_pairs, fold, is_value_name, words_of
from tasks.support.errors import InputError, excerpt

_SAMPLE_ROWS = 20_000
_BIOGRID_ENDS = ("Official Symbol Interactor A", "Official Symbol Interactor B")
_ROW_IDS = ("unnamed:0", "index", "edgeid", "linkid", "row", "suid")
_DATE = r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})([T ]\d.*)?|\d\d?:\d\d(:\d\d)?"
_FRACTION = r"-?\d*[.,]\d*[1-9]\d*([eE].*)?"
_ARROW = r"<?-+>|-+|=>|→"


def ask(cells: Cells, doubt: str, advice: str) -> InputError:
    """An error that shows the table's first rows."""
    shown = [list(cells.rows)] * cells.has_header + cells.rows.head(3).to_numpy().tolist()
    lines = [", ".join(map(excerpt, row[:6])) + ", ..." * (len(row) > 6) for row in shown]
    return cells.error(0, "\n  ".join([f"{doubt}. {advice} The table begins:", *lines]))


def choose_ends(cells: Cells, advice: str, weight: str | None = None) -> tuple[str, str]:
    """`weight` is a column that the user has called one, and `advice` the way out of a doubt."""
    if set(_BIOGRID_ENDS) <= set(cells.rows):
        return _BIOGRID_ENDS
    if cells.rows.shape[1] < 2:
        raise ask(cells, "a row is one field, but a link needs two", advice)
    sample = cells.sample(_SAMPLE_ROWS if cells.rows.shape[1] > 2 else 2000, 50)
    leading = tuple(sample.columns[:2])
    pairs = [pair for pair in end_pairs(list(cells.rows)) if not _is_period(pair, sample)]
    plain = [pair for pair in pairs if tuple(map(fold, pair)) == ("source", "target")]
    first = [pair for pair in pairs if {*pair} == {*leading}]
    if len(pairs := list(dict.fromkeys(first + plain)) or pairs) > 1:
        raise ask(cells, f"the ends could be {' or '.join(map(','.join, pairs[:4]))}", advice)
    if not pairs and tuple(map(fold, leading)) in (("u", "v"), ("i", "j")):
        return leading
    if pairs and ((first and not are_counted(pairs[0])) or not {*pairs[0]} <= {*sample}):
        return pairs[0]
    spare = {name: _why_no_end(name, sample, cells) for name in sample}
    able = [name for name in sample if name != weight and not spare[name]]
    if pairs:
        ends, doubt = pairs[0], _doubt_about_named(pairs[0], sample, able)
    elif len(able) < 2:
        name = next(name for name in leading if name not in able)
        raise ask(cells, f"column {name!r} holds {spare[name] or 'weights'}, not nodes", advice)
    else:
        ends, doubt = (able[0], able[1]), _doubt_about_unnamed(cells, sample, able, spare)
    if doubt:
        raise ask(cells, doubt, advice)
    return ends


def with_cytoscape_ends(cells: Cells) -> Cells:
    """Cytoscape's edge table has a link's ends only inside its name: `A (kind) B`."""
    columns = {fold(name): name for name in cells.rows}
    kind = columns.get("interaction") or columns.get("sharedinteraction")
    names = [columns[key] for key in ("sharedname", "name", "canonicalname") if key in columns]
    if not (names or kind) or end_pairs(list(cells.rows)):
        return cells
    sample = cells.sample()
    holders = [name for name in names + list(sample) * bool(kind) if name in sample]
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


def refuse_total_row(cells: Cells, ends: tuple[str, str]) -> None:
    """A spreadsheet sums a column of numbered nodes as readily as any other."""
    first, second = (str(cells.rows[end].iloc[-1]) for end in ends)
    total = is_total(first) and re.fullmatch(NUMBER, second)
    if total and not any((cells.rows[end].iloc[:-1].astype("str") == first).any() for end in ends):
        raise cells.error(
            -1, f"{first!r} looks like a row of totals. Remove it or, if it is a link, move it up."
        )


def is_total(label: object) -> bool:
    return re.fullmatch(r"(grand )?(totals?|sum):?", str(label).lower()) is not None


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
    if column.str.fullmatch(_FRACTION).mean() > 0.5 and (wide or len(column) > 2):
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
    if first.str.fullmatch(r"[(\[][^)\]]*").all():
        return f"{excerpt(first.iloc[0])} opens a bracket, which is no part of a table"
    if first.str.endswith(":").all() or _lists_labels(second, first):
        return "each row seems to hold a list of neighbours"
    if not shared and any(spare[name] not in ("row numbers", "nothing") for name in passed):
        return f"the columns {both} are not the first, and have no label in common"
    describes = fold(able[0]) == "id" or counted or numeric[able[1]] > are_numbers(first).any()
    enough = len(sample) > 2 or fold(able[0]) == "id" or len(able) > 3
    describes |= cells.has_header and len(able) > 2 and numeric[able[0]]
    if not shared and describes and first.is_unique and enough:
        return f"column {able[0]!r} seems to name the rows, as in a table of nodes or a matrix"
    zeros = ((first == "0") & (second == "0")).sum() * (len(able) > 2)
    if zeros > max(1, len(sample) / 10) or sample.apply(looks_numeric).sum() == sample.shape[1] > 4:
        return "the table is a grid of numbers"
    # Row numbers cover the numbers of nodes by chance.
    shared *= not (counted and shared < 0.3)
    fewest = min(first.nunique(), second.nunique())
    for name in able[2:]:
        other, variety = sample[name], sample[name][~are_missing(sample[name])].nunique()
        if numeric[name]:
            if not shared and NODE_WORDS & set(words_of(name)) and variety > 1:
                return f"column {name!r} could be an end as well as {both}"
            like_nodes = name == able[2] and numeric[able[1]] and 2 * variety >= second.nunique()
            if like_nodes and variety > 1 and (doubt := _doubt_about_numbers(cells, sample, able)):
                return doubt
        elif _holds_labels(other, first, second):
            return f"column {name!r} holds nodes too, besides {both}"
        elif not shared and (variety > (3 if len(sample) >= 10 else 1) or variety >= fewest):
            return f"columns {both} have no label in common, and {name!r} could be an end too"
    return ""


def _doubt_about_numbers(cells: Cells, sample: pd.DataFrame, able: list[str]) -> str:
    """Whole numbers after two columns of numbers are weights, unless they behave as nodes do."""
    first, second, third = (sample[name] for name in able[:3])
    if first.is_unique and ((third == first) | (third == second)).mean() < 0.2:
        rows = pa.array(cells.rows[able[0]].astype("str"))
        known = np.asarray(pc.is_in(pa.array(third), rows)) | third.isin(second.unique())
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


def _lists_labels(column: pd.Series, first: pd.Series) -> bool:
    """Whether cells such as `b; c` or `[2, 3]` list several nodes."""
    known = set(first.tolist())
    cells = [cell for cell in column[column.str.contains("[,;| ]")][:200] if cell not in known]
    lists = [re.split(r"['\"\s]*[,;|\s]['\"\s]*", cell.strip("[]{}()'\" ")) for cell in cells]
    return 2 * sum(len(known & {*parts}) > 1 for parts in lists) >= len(lists) > 0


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
