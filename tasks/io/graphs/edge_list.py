"""Tables of links, with what the exports of NetworkX, KONECT, CAIDA, SNAP and Gephi imply."""

import ast
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.io.graphs.ends import ask, check_direction, check_ends, find_ends
from tasks.io.graphs.labels import number_labels
from tasks.io.graphs.listing import REMOVES, TWO_WAY, Listing
from tasks.io.graphs.matrices import grid_listing
from tasks.io.options import DoubtError, ReadOptions, formats
from tasks.io.tables.cells import Cells, fold, frame_cells
from tasks.io.tables.header import end_pairs, is_word
from tasks.io.tables.table import SEPARATORS, Layout, find_layout, text_cells
from tasks.io.tables.text import Text, split_ragged
from tasks.support.errors import InputError, excerpt, option

_DICTIONARY = re.compile(rb"[ \t,;|](\{(?:'.*)?\})[ \t]*$", re.MULTILINE)
_STATED_LINKS = r"(?m)^(?:# Nodes: ?\d+\s+Edges: ?|% (?=\d+ \d+ \d+\s*$))(\d{1,18})"


def read_table(text: Text, options: ReadOptions) -> Listing:
    text, attributes = _networkx_attributes(text)
    layout = find_layout(text, SEPARATORS.get(options.separator or ""))
    if attributes is None and (listing := _written_edge_index(text, layout, options)):
        return listing
    header = options.header if attributes is None else False
    cells = text_cells(text, layout, options.expected_columns(), header)
    comments = "\n".join(layout.opening_comments)
    stated = re.search(_STATED_LINKS, comments)
    if stated and int(stated[1]) > len(cells.rows):
        cells = cells.remarking(
            f"The file has {len(cells.rows):,} links, but its comment states {int(stated[1]):,}: "
            "it may be cut off."
        )
    if konect := re.match(r"% *(sym|asym|bip)\b *(\w*)", comments):
        return _konect(cells, konect[1], konect[2])
    if attributes is not None:
        if cells.rows.shape[1] != 2:
            raise cells.error(0, "labels with spaces cannot be told apart here. Export as GraphML.")
        cells = _named(cells, "source", "target")
        return Listing("edge list", replace(cells, rows=cells.rows.join(attributes)))
    # CAIDA writes `provider|customer|-1` and `peer|peer|0`.
    if not cells.has_header and cells.rows.shape[1] in (3, 4) and options.format != "matrix":
        codes = cells.rows["3"]
        if codes.head(100).isin(["-1", "0"]).all() and {*codes.unique()} - {"0"} == {"-1"}:
            cells = _named(cells, "source", "target", "relationship", "inference")
    listing = table_listing("edge list", cells, options)
    return replace(listing, directed=True) if re.match(r"# *Directed\b", comments) else listing


def table_listing(name: str, cells: Cells, options: ReadOptions) -> Listing:
    """The links of a table from any source."""
    if cells.rows.empty:
        place = f"{cells.origin}, line 1" if cells.unit == "line" else cells.origin
        raise InputError(f"{place}: there is a header but no links below it. Export it again.")
    if "map_format" in cells.rows:
        raise InputError(f"{cells.origin} is a map, which holds no links. Give the network's file.")
    if {"_start", "_end", "_labels"} <= {*cells.rows} and not options.where:
        doubt = "this is Neo4j's export, with nodes and links in one table"
        raise ask(cells, doubt, {"columns": "_start,_end", "where": ("_start!=",)})
    two_rows = cells.unit == "row" and len(cells.rows) == 2 and not cells.has_header
    if two_rows and (listing := edge_index(cells.origin, cells.rows.T.infer_objects(), options)):
        return listing
    if options.columns:
        ends = cells.two_columns(options.columns)
    elif options.format != "edges" and (matrix := grid_listing(cells, options)):
        return matrix
    else:
        cells, ends = find_ends(cells, options)
    check_ends(cells, ends)
    check_direction(cells, ends, options)
    if options.header is None and not cells.has_header and cells.unit == "line":
        cells = _settle_first_row(cells, ends)
    cells = replace(cells, notes=(*cells.notes, f"ends: columns {ends[0]!r} and {ends[1]!r}"))
    for kind in (kind for kind in cells.rows if fold(kind) == "type"):
        if str(cells.rows[kind].iloc[0]).lower().endswith("directed"):
            two_way = cells.rows[kind].astype("str").str.lower() == "undirected"
            cells = replace(cells, rows=cells.rows.assign(**{TWO_WAY: two_way}))
            return Listing(name, cells, ends, directed=not two_way.all())
    # Neo4j numbers each kind of node by itself: `:START_ID(Cook),:END_ID(Dish)`.
    kinds = {kind for end in ends for kind in re.findall(r":(?:START|END)_ID\((.*)\)", end)}
    return Listing(name, cells, ends, two_mode=len(kinds) > 1)


def edge_index(origin: str, links: pd.DataFrame, options: ReadOptions) -> Listing | None:
    """PyTorch Geometric keeps all sources in one row and all targets in another.

    `links` has those two rows as columns. If they are short, they are more likely two links.
    """
    links = links.set_axis(["source", "target"], axis="columns")
    if options.format != "edge-index":
        if options.format or options.columns or options.weight or len(links) < 3:
            return None
        ids = links.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
        if not np.isfinite(ids).all() or (ids % 1).any() or ids.max() < 2:
            return None
        gapless = len(np.unique(ids)) == np.ptp(ids) + 1
        if len(ids) < 5 and not (gapless and ids.min() <= len(ids) - 3):
            return None
        if len(ids) < 5 or not np.isin(*ids.T).any():
            doubt = f"{origin}: its two rows could be two links, or all sources and all targets."
            raise DoubtError(doubt, *formats("edge-index"), {"columns": "1,2", "header": False})
    cells = frame_cells(origin, links).remarking("Read the two rows as sources and targets.")
    loops = bool((links["source"] == links["target"]).mean() > 0.2)
    return Listing("edge index", replace(cells, unit="column"), plausible=not loops)


def _written_edge_index(text: Text, layout: Layout, options: ReadOptions) -> Listing | None:
    """pandas numbers the columns above the two rows, and names the rows before them."""
    if len(layout.rows) not in (2, 3) and options.format != "edge-index":
        return None
    fields = split_ragged(text, layout.rows[:4], layout.separator)["value"]
    rows = [row.tolist() for _, row in fields.groupby(level=0)]
    named = rows[0][0] == "" or bool(end_pairs([row[0] for row in rows]))
    rows = [row[int(named) :] for row in rows]
    numbered = rows[0] == list(map(str, range(len(rows[0]))))
    if len(rows) == 3 and numbered and (named or len(rows[0]) > 3):
        rows = rows[1:]
    if len(rows) == 2 and len(rows[0]) == len(rows[1]):
        return edge_index(text.origin, pd.DataFrame(dict(enumerate(rows)), dtype="str"), options)
    if options.format == "edge-index":
        raise text.error(0, "an edge index is two rows of equal length. Name another format.")
    return None


def _settle_first_row(cells: Cells, ends: tuple[str, str]) -> Cells:
    """In a table with no clear header, the first row may still be counts or names."""
    first, rest = [cells.rows[end].iloc[0] for end in ends], cells.rows.iloc[1:][list(ends)]
    row, doubt = f"Line {cells.rows.index[0]} ({excerpt(first[0])}, {excerpt(first[1])})", ""
    if len(rest) < 2:
        return cells
    top = cells.rows.iloc[0].tolist()
    if cells.rows.index[0] == 1 and top == list(map(str, range(len(top)))):
        # After a true first link `0,1` comes another at those nodes, and 0 has more.
        spaced = "separator: space" in cells.notes and rest.isin(first).any(axis=None)
        again = rest.iloc[0].isin(first).any() and rest.eq("0").any(axis=None)
        if spaced or (again and (len(top) == 2 or "separator: tab" in cells.notes)):
            return cells
        doubt = "pandas' names for the columns"
    elif first[1] == str(len(rest)) and re.fullmatch(r"\d{1,9}", first[0]):
        if int(first[0]) < len(labels := set(rest.stack().unique())):
            return cells
        # The counts may fit by chance among few links, or as the numbers of nodes.
        if len(rest) >= 10 and first[1] not in labels and int(first[0]) <= 2 * len(labels):
            way = f"if it is a link, add {option('header', False)}"
            kept = cells.keep(np.arange(len(rest) + 1) > 0)
            return kept.remarking(f"{row} counts nodes and links; {way}.")
        doubt = "a header that counts nodes and links"
    elif any(each.isdecimal() or rest.eq(each).any(axis=None) for each in first):
        return cells
    elif all(map(is_word, first)):
        nodes, _ = number_labels(*(rest[end] for end in ends))
        # Where many links touch no other, a first one that does not is nothing special.
        if (np.bincount(nodes) == 1)[nodes].reshape(2, -1).all(axis=0).mean() < 0.05:
            doubt = "a header, as its words occur nowhere else"
    if doubt:
        doubt = f"the first row could be a link, or {doubt}"
        raise ask(cells, doubt, {"header": True}, {"header": False})
    return cells.remarking(f"{row} is a link; if it is a header, add {option('header', True)}.")


def _named(cells: Cells, *names: str) -> Cells:
    rows = cells.rows.rename(columns=dict(zip(cells.rows.columns, names, strict=False)))
    return replace(cells, rows=rows, has_header=True)


def _konect(cells: Cells, kind: str, weights: str) -> Listing:
    cells = _named(cells, "source", "target", "weight", "timestamp")
    rows = cells.rows
    if "target" not in rows:
        raise cells.error(0, "a row is one field, but a link needs two. Get the file again.")
    signs = set(rows["weight"].unique()) if "weight" in rows else set()
    dynamic = not re.search("signed|(?<!un)weighted", weights)
    if dynamic and "-1" in signs and signs <= {"+1", "1", "-1"}:
        rows = rows.assign(**{REMOVES: rows["weight"] == "-1"})
        if "timestamp" in rows:
            rows = rows.iloc[np.argsort(cells.numbers("timestamp"), kind="stable")]
    if kind == "bip":  # Each side is numbered from 1.
        rows = rows.assign(source="L" + cells.filled("source"), target="R" + cells.filled("target"))
        cells = cells.remarking("The sides of this bipartite network are L1, L2, ... and R1, ...")
    cells = replace(cells, rows=rows)
    return Listing("KONECT", cells, directed=kind == "asym", two_mode=kind == "bip")


def _networkx_attributes(text: Text) -> tuple[Text, pd.DataFrame | None]:
    """The text without the `{'weight': 2}` that ends each line, and those attributes by line."""
    opening = text.data[: 2**16].splitlines()[:100]
    first = next((line for line in opening if line.strip() and line[:1] != b"#"), opening[0])
    if not _DICTIONARY.search(first):
        return text, None
    records, lines = {}, text.data.split(b"\n")
    for row, line in enumerate(lines):
        found = _DICTIONARY.search(line)
        if not line.strip() or re.match(rb"\s*#\s" if found else rb"\s*#", line):
            continue
        try:
            written = re.sub(r"np\.\w+\(", "(", found[1].decode() if found else "")
            records[row + 1] = {} if written == "{}" else dict(ast.literal_eval(written))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise text.error(
                row,
                f"{excerpt(text.line(row))} does not end in plain attributes such as "
                "{'weight': 2}. The file may be cut off; export it again.",
            ) from None
        # NetworkX writes no comments, so a label that looks like one is put in quotes.
        lines[row] = re.sub(rb"^[#%][^\s,;|]*", rb'"\g<0>"', _DICTIONARY.sub(b"", line))
    attributes = pd.DataFrame(list(records.values()), index=list(records)).rename(columns=str)
    attributes = attributes.drop(columns=["source", "target"], errors="ignore")
    return replace(text, data=b"\n".join(lines)), attributes
