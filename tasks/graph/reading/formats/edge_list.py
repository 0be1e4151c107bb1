"""Edge lists: choosing the two columns of ends, and what known publishers' files imply."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.errors import InputError
from tasks.graph.reading.cells import NUMBER, Cells
from tasks.graph.reading.column_names import end_pairs, fold, is_value_name
from tasks.graph.reading.formats.dialects import (
    check_stated_count,
    networkx_attributes,
    with_konect_meaning,
    with_relationships,
)
from tasks.graph.reading.layout import find_layout
from tasks.graph.reading.listing import TWO_WAY, Listing
from tasks.graph.reading.options import ReadOptions
from tasks.graph.reading.separator import SEPARATORS
from tasks.graph.reading.table import text_cells
from tasks.graph.reading.text import Text, excerpt

_SAMPLE_ROWS = 1000
_BIOGRID_ENDS = ("Official Symbol Interactor A", "Official Symbol Interactor B")


def read_edge_list(text: Text, options: ReadOptions) -> Listing:
    text, attributes = networkx_attributes(text)
    layout = find_layout(text, SEPARATORS.get(options.separator or ""))
    header = options.header if attributes is None else False
    cells = text_cells(text, layout, options.expected_columns(), header)
    if attributes is not None:
        if cells.rows.shape[1] != 2:
            raise cells.error(0, "labels with spaces cannot be told apart here. Export as GraphML.")
        rows = cells.rows.set_axis(["source", "target"], axis="columns")
        cells = replace(cells, rows=rows.join(attributes), has_header=True)
    comments = "\n".join(layout.opening_comments)
    if konect := re.match(r"% *(sym|asym|bip)\b", comments):
        cells = with_konect_meaning(cells, bipartite=konect[1] == "bip")
        listing = replace(table_listing("KONECT", cells, options), directed=konect[1] == "asym")
    else:
        cells = with_relationships(cells)
        listing = table_listing("edge list", cells, options)
        if re.match(r"# *Directed\b", comments):
            listing = replace(listing, directed=True)
    return check_stated_count(listing, comments)


def table_listing(format_name: str, cells: Cells, options: ReadOptions) -> Listing:
    """The links of a table from any source."""
    if cells.rows.empty:
        place = f"{cells.origin}, line 1" if cells.unit == "line" else cells.origin
        raise InputError(f"{place}: there is a header but no links below it. Export it again.")
    if options.columns:
        ends = cells.two_columns(options.columns)
    else:
        ends = choose_ends(cells, advice="Name the two columns of ends with --columns A,B.")
    refuse_total_row(cells, ends)
    remarks = () if options.header is not None else _doubts_about_first_row(cells, ends)
    cells = replace(
        cells,
        notes=(*cells.notes, f"ends: columns {ends[0]!r} and {ends[1]!r}"),
        remarks=(*cells.remarks, *remarks),
    )
    for name in cells.rows.columns:
        if fold(name) == "type" and str(cells.rows[name].iloc[0]).lower().endswith("directed"):
            two_way = cells.rows[name].astype("str").str.lower() == "undirected"
            cells = replace(cells, rows=cells.rows.assign(**{TWO_WAY: two_way}))
            return Listing(format_name, cells, ends, directed=not two_way.all())
    return Listing(format_name, cells, ends)


def choose_ends(cells: Cells, advice: str) -> tuple[str, str]:
    """The columns whose names pair up, else the first two; an error if that looks wrong."""
    names = list(cells.rows.columns)
    if set(_BIOGRID_ENDS) <= set(names):
        return _BIOGRID_ENDS
    pairs = [(names[first], names[second]) for first, second in end_pairs(names)]
    plain = [pair for pair in pairs if tuple(map(fold, pair)) == ("source", "target")]
    leading = [pair for pair in pairs if set(pair) == set(names[:2])]
    if plain or leading or len(pairs) == 1:
        return (plain or leading or pairs)[0]
    if pairs:
        choices = " or ".join(",".join(pair) for pair in pairs[:4])
        raise InputError(f"{cells.origin}: the ends could be {choices}. {advice}")
    sample = cells.rows.head(_SAMPLE_ROWS).iloc[:, :_SAMPLE_ROWS].astype("str").fillna("")
    if _is_matrix(sample, cells.has_header):
        raise cells.error(
            0, "this looks like an adjacency matrix. List one link a row, or use Matrix Market."
        )
    if len(names) > 2 and _only_numbers_rows(cells, sample):
        sample = sample.iloc[:, 1:]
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


def _only_numbers_rows(cells: Cells, sample: pd.DataFrame) -> bool:
    """Whether the first column is empty, or the row numbers that pandas and R write."""
    name, first = sample.columns[0], sample.iloc[:, 0]
    if name == "1" and (first == "").all():
        return True
    unnamed = cells.has_header and name == "1" and sample.columns[1] != "2"
    return (unnamed or fold(name) in ("unnamed:0", "index", "edgeid", "linkid")) and first.is_unique


def _is_matrix(sample: pd.DataFrame, has_header: bool) -> bool:
    top, side = sample.iloc[0].tolist(), sample.iloc[:, 0].tolist()
    if len(top) > 2 and has_header and side == list(sample.columns[1:]):
        return True
    if len(top) > 2 and top[1:] == side[1:] and not re.fullmatch(NUMBER, top[0]):
        return True
    body = sample.iloc[1:, 1:] if top[0] == "" else sample
    if len(body) < 3 or len(body) != body.shape[1]:
        return False
    zero = body.apply(lambda column: column.str.fullmatch(r"0(\.0*)?(e\+00)?")).to_numpy()
    return bool(np.diag(zero).all() or (zero | (body == "1").to_numpy()).all())


def _doubt_about_ends(sample: pd.DataFrame, has_header: bool) -> str | None:
    if sample.shape[1] < 2:
        return f"{excerpt(sample.iloc[0, 0])} is one field, but a link needs two"
    names = list(sample.columns[:2])
    if has_header and (any(map(is_value_name, names)) or fold(names[0]) == "id"):
        return f"the first columns, {names[0]!r} and {names[1]!r}, do not look like a link's ends"
    fractions = [sample[name].str.fullmatch(r"-?\d*\.\d*[1-9]\d*(e.*)?").mean() for name in names]
    if max(fractions) > 0.5 and len(sample) > 2:
        name = names[int(np.argmax(fractions))]
        return f"column {name!r} holds measurements such as {sample[name].iloc[0]}, not nodes"
    if sample.shape[1] == 3 and len(sample) >= 10:
        kinds = sample.nunique().tolist()
        words = sample[names[1]].str.contains("[A-Za-z]").all()
        if words and kinds[1] <= 3 < kinds[2] and sample.iloc[:, 2].isin(sample[names[0]]).any():
            return f"column {names[1]!r} seems to hold the kind of link, as in SIF"
    return None


def _doubts_about_first_row(cells: Cells, ends: tuple[str, str]) -> tuple[str, ...]:
    """Words that occur only in the first row could be a header that nothing else gives away."""
    if cells.has_header or len(cells.rows) < 3:
        return ()
    first = [cells.rows[end].iloc[0] for end in ends]
    if any(cell.isdecimal() for cell in first):
        return ()
    if any((cells.rows[end].iloc[1:] == cell).any() for end in ends for cell in first):
        return ()
    return (
        f"Line {cells.rows.index[0]} ({excerpt(first[0])}, {excerpt(first[1])}) was read as a "
        "link; if it names the columns, add --header.",
    )
