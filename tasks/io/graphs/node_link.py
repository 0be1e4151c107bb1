"""Node-link JSON."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from tasks.io.graphs.edge_list import table_listing
from tasks.io.graphs.ends import check_direction
from tasks.io.graphs.listing import TWO_WAY, Listing, named_nodes, numbers_from, positions_among
from tasks.io.options import ReadOptions
from tasks.io.tables.cells import frame_cells
from tasks.io.tables.files import reading_as
from tasks.io.tables.names import end_pairs
from tasks.io.tables.text import Text


def read_json(text: Text, options: ReadOptions) -> Listing:
    """As D3, NetworkX, Cytoscape, vis.js and JGF write it, or a bare list of links."""
    with reading_as(text.origin, "one JSON document"):
        whole = json.loads(text.data)
    while isinstance(whole, dict) and not {"links", "edges"} & whole.keys():
        if end_pairs(list(whole)) or {*whole} == {"0", "1"}:
            with reading_as(text.origin, "a table as pandas writes it"):
                whole = pd.DataFrame(whole).to_dict("records")
        elif isinstance(graphs := whole.get("graphs"), list) and len(graphs) == 1:
            whole = graphs[0]
        else:
            whole = whole.get("elements", whole.get("graph"))
    parts = {"links": whole} if isinstance(whole, list) else whole or {}
    links = parts.get("links", parts.get("edges")) if isinstance(parts, dict) else None
    if not isinstance(links, list) or not all(isinstance(each, dict | list) for each in links):
        raise text.error(
            0, "this JSON has no list 'links' or 'edges'. Export node-link JSON or CSV."
        )
    rows = _json_rows(links)
    pairs, declared = end_pairs(list(map(str, rows))), parts.get("nodes")
    directed = stated if isinstance(stated := parts.get("directed"), bool) else None
    ends = ("source", "target") if {"source", "target"} <= {*rows} else next(iter(pairs), None)
    for end in ends or rows.columns[:2]:
        rows[end] = rows[end].map(_json_id, na_action="ignore").astype("str")
    if marks := {"directed", "undirected"} & {*rows}:  # A link overrules its graph.
        mark = min(marks)
        own = (
            rows.pop(mark)
            .astype("str")
            .map({"True": mark == "undirected", "False": mark == "directed"})
        )
        rows[TWO_WAY] = own.fillna(directed is False).astype(bool)
        directed = not rows[TWO_WAY].all()
    cells = frame_cells(text.origin, rows.infer_objects())
    if not (declared and isinstance(declared, list | dict) and ends):
        return replace(table_listing("JSON", cells, options), directed=directed)
    if options.columns and {*cells.two_columns(options.columns)} == {*ends}:
        ends = cells.two_columns(options.columns)
    check_direction(cells, ends, options)
    if isinstance(declared, dict):
        declared = [
            {"id": name} | (each if isinstance(each, dict) else {})
            for name, each in declared.items()
        ]
    nodes = _json_rows([each if isinstance(each, dict) else {"id": each} for each in declared])
    keys = [key for key in ("id", "key", "name", "label") if key in nodes]
    ids = [pd.Index(nodes[key].map(_json_id, na_action="ignore"), dtype="str") for key in keys]
    # Early D3 calls nodes by their place in the list.
    ids.append(numbers_from(0, len(nodes)))
    used = pd.concat([cells.rows[end] for end in ends]).unique()
    place = next((place for place, each in enumerate(ids) if pd.Index(used).isin(each).all()), 0)
    found = positions_among(ids[place], cells, ends)
    nodes = nodes.assign(**dict(zip(keys, ids, strict=False))).infer_objects().set_axis(ids[place])
    preferred = ["name"] if "SUID" in nodes else []  # Cytoscape's ids are made up.
    nodes, remarks = named_nodes(nodes, *preferred, *keys[place : place + 1] or keys)
    cells = replace(cells, rows=cells.rows.assign(**found), remarks=remarks)
    return Listing("JSON", cells, ends, nodes, directed)


def _json_rows(items: list) -> pd.DataFrame:
    def flat(item: dict) -> dict:
        inner = (item.get(key) for key in ("data", "attributes", "metadata"))
        return {k: v for each in (*inner, item) if isinstance(each, dict) for k, v in each.items()}

    records = [flat(each) if isinstance(each, dict) else dict(enumerate(each)) for each in items]
    rows = pd.DataFrame(
        records or None, columns=None if records else ["source", "target"], dtype=object
    )
    rows = rows.drop(columns=["data", "attributes", "metadata"], errors="ignore")
    return rows.set_axis(range(rows.shape[1]), axis="columns") if 0 in rows else rows


def _json_id(value: Any) -> str:
    """D3 replaces a link's ends by the nodes themselves."""
    return str(value.get("id", value.get("name")) if isinstance(value, dict) else value)
