"""Formats with a node and its neighbours on a line: adjacency lists and SIF; and TGF."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.io.graphs.ends import list_mark, split_lists
from tasks.io.graphs.listing import Listing, named_nodes, positions_among
from tasks.io.graphs.numbered import named_cells, unexpected
from tasks.io.options import ReadOptions
from tasks.io.tables.cells import Cells
from tasks.io.tables.header import end_pairs, is_column_word
from tasks.io.tables.table import NO_SEPARATOR, SEPARATORS, find_layout
from tasks.io.tables.text import BLANKS, Text, split_ragged
from tasks.support.errors import option


def read_adjacency_list(text: Text, options: ReadOptions) -> Listing:
    separator = SEPARATORS.get(options.separator or "")
    if re.match(rb"(#.*\n|\n)*+[^\s,;]+:\s", text.data):  # `a: b, c`
        text, separator = replace(text, data=re.sub(rb":(?=\s)|,", b" ", text.data)), BLANKS
    layout = find_layout(text, separator, ragged=True)
    separator = layout.separator
    if separator == NO_SEPARATOR:
        separator = next((mark for mark in "\t,;" if mark.encode() in text.data), BLANKS)
    fields = split_ragged(text, layout.rows, separator)
    fields = fields[fields["value"] != ""]
    top = fields["value"][fields.index == layout.rows[0] + 1]
    rest, remarks = fields.iloc[len(top) :], layout.remarks
    words = list(map(is_column_word, top.str.replace(r"s?[ _]?[0-9]*$", "", regex=True)))
    worded = all(words) or (any(words) and not rest["value"].isin(top).any())
    worded |= fields["place"].head(1).any()  # pandas leaves the first name empty.
    if options.header or (options.header is None and worded):
        fields = rest
        remarks += (f"Skipped the header; if it is none, add {option('header', False)}.",)
    heads, cells = (fields["value"][fields["place"] == place] for place in (0, 1))
    if mark := list_mark(heads, fields["value"][fields["place"] > 0].reset_index(drop=True)):
        if fields["place"].max() > 1:
            raise unexpected(text, heads.index[0] - 1, "a node and one list of its neighbours")
        listed = split_lists(cells, mark).to_frame("value").assign(place=1)
        fields = pd.concat([fields[fields["place"] == 0], listed[listed["value"] != ""]])
    if (nested := fields["value"].str.match(r"\{|[(\[][^)\]]*$")).any():
        raise unexpected(text, nested.idxmax() - 1, "a node and its neighbours, without brackets")
    links, nodes = _listed_links(text, fields, 1)
    # In an edge list, nodes open several rows, and what follows the first two fields is no node.
    targets, later = pd.Series(nodes.index[links.rows["target"]]), links.rows.index.duplicated()
    of_nodes = targets[later].isin([*heads, *targets[~later]]).mean() >= 1 / 3
    of_nodes &= targets[~later].isin(heads).any() and not end_pairs(top.tolist()[:2])
    once = heads.is_unique and links.rows.duplicated().mean() < 0.1
    plausible = mark or (once and of_nodes and (len(heads) > 2 or len(targets) < 5))
    links = replace(links, remarks=remarks)
    return Listing("adjacency list", links, nodes=nodes, plausible=bool(plausible))


def read_sif(text: Text, _: ReadOptions) -> Listing:
    """`source kind target ...`, or a lone node. As in Cytoscape, one tab makes spaces text."""
    fields = split_ragged(text, text.content_rows("#"), "\t" if b"\t" in text.data else BLANKS)
    fields = fields[fields["value"] != ""]
    kinds = fields["value"][fields["place"] == 1]
    cells, nodes = _listed_links(text, fields, 2)
    for line in kinds.index.symmetric_difference(cells.rows.index.unique())[:1]:
        raise unexpected(text, line - 1, "'SOURCE KIND TARGET'")
    links = cells.rows.assign(interaction=kinds.reindex(cells.rows.index).array)
    plausible = 2 * kinds.nunique() <= len(kinds) and not kinds.isin(nodes.index).any()
    return Listing("SIF", replace(cells, rows=links), nodes=nodes, plausible=plausible)


def read_tgf(text: Text, _: ReadOptions) -> Listing:
    """Lines of `id label`, a line `#`, and lines of `source target label`."""
    rows, marks = text.content_rows("#"), np.flatnonzero(text.matching(r"#\s*$", starts="#"))
    if not len(marks):
        raise unexpected(text, len(text) - 1, "a line '#' between the nodes and the links of TGF")
    declared = [[*text.line(row).strip().split(None, 1), ""][:2] for row in rows[rows < marks[0]]]
    nodes = pd.DataFrame(declared, columns=["id", "label"], dtype="str").set_index("id")
    cells = named_cells(text, rows[rows > marks[0]], ["source", "target", "label"])
    links = cells.rows.assign(**positions_among(nodes.index, cells, ("source", "target")))
    nodes, remarks = named_nodes(nodes, "label") if nodes["label"].any() else (nodes, ())
    return Listing("TGF", Cells(text.origin, links, remarks=remarks), nodes=nodes)


def neighbour_rows(text: Text, fields: pd.DataFrame, first: int = 1) -> Cells:
    """A row for each field from the place `first` on, with its line's first field as source."""
    sources, targets = fields["value"][fields["place"] == 0], fields[fields["place"] >= first]
    for line in targets.index.difference(sources.index)[:1]:
        raise unexpected(text, line - 1, "a node before its neighbours")
    links = {"source": sources.reindex(targets.index).array, "target": targets["value"].array}
    return Cells(text.origin, pd.DataFrame(links, targets.index))


def _listed_links(text: Text, fields: pd.DataFrame, first: int) -> tuple[Cells, pd.DataFrame]:
    cells = neighbour_rows(text, fields, first)
    labels = pd.Index(fields["value"][(fields["place"] == 0) | (fields["place"] >= first)].unique())
    links = cells.rows.assign(**positions_among(labels, cells, ("source", "target")))
    return replace(cells, rows=links), pd.DataFrame(index=labels)
