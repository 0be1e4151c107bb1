"""Edge lists: from a table to its links, with what known publishers' files imply."""

import re
from dataclasses import replace

from tasks.io.cells import Cells
from tasks.io.column_names import fold
from tasks.io.ends import choose_ends, refuse_total_row
from tasks.io.first_row import settle_first_row
from tasks.io.formats.dialects import (
    check_stated_count,
    networkx_attributes,
    with_konect_meaning,
    with_relationships,
)
from tasks.io.layout import find_layout
from tasks.io.listing import TWO_WAY, Listing
from tasks.io.options import ReadOptions
from tasks.io.separator import SEPARATORS
from tasks.io.table import text_cells
from tasks.io.text import Text
from tasks.support.errors import InputError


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
    if options.header is None and not cells.has_header and cells.unit == "line":
        cells = settle_first_row(cells, ends)
    cells = replace(cells, notes=(*cells.notes, f"ends: columns {ends[0]!r} and {ends[1]!r}"))
    for name in cells.rows.columns:
        if fold(name) == "type" and str(cells.rows[name].iloc[0]).lower().endswith("directed"):
            two_way = cells.rows[name].astype("str").str.lower() == "undirected"
            cells = replace(cells, rows=cells.rows.assign(**{TWO_WAY: two_way}))
            return Listing(format_name, cells, ends, directed=not two_way.all())
    return Listing(format_name, cells, ends)
