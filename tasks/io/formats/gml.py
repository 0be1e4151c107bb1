"""GML, through igraph's parser."""

import re
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from tasks.io.cells import Cells
from tasks.io.listing import Listing, link_frame
from tasks.io.text import Text, excerpt
from tasks.support.errors import InputError


def read_gml(text: Text) -> Listing:
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # igraph warns of the nested drawing attributes that it skips.
        warnings.simplefilter("ignore")
        file = Path(folder, "graph.gml")
        file.write_bytes(text.data)
        try:
            graph = igraph.Graph.Read_GML(str(file))
        except igraph.InternalError as error:
            cause = re.sub(r"^Error at \S+ | -- .*", "", str(error)).rstrip(".")
            line = re.search(r"line (\d+)", cause)
            raise InputError(
                f"{text.origin}, line {min(int(line[1]), len(text)) if line else 1}: this is not "
                f"complete GML ({cause}). Get the file again, or name its --format."
            ) from error
    nodes = _attributes(graph.vs)
    remarks = []
    labels = _as_labels(nodes.get("id", pd.Series(nodes.index)))
    if not labels.is_unique:
        raise text.error(0, "some GML nodes have no id. Give each node its own.")
    for name in [name for name in ("label", "name") if name in nodes][:1]:
        names = _as_labels(nodes[name])
        wrong = names.duplicated() | (names == "")
        if wrong.any():
            remarks.append(f"Nodes go by id: the {name} {excerpt(names[wrong][0])} is not unique.")
        else:
            labels, nodes = names, nodes.drop(columns=[name, "id"], errors="ignore")
    links = link_frame(graph.get_edgelist(), _attributes(graph.es))
    cells = Cells(text.origin, links.set_axis(links.index + 1), "edge", remarks=tuple(remarks))
    return Listing("GML", cells, nodes=nodes.set_axis(labels), directed=graph.is_directed())


def _attributes(items: Any) -> pd.DataFrame:
    columns = {name: items[name] for name in items.attributes()}
    frame = pd.DataFrame(columns, index=range(len(items)))
    for name in frame.select_dtypes("str"):
        if frame[name].str.contains("&#", regex=False).any():
            frame[name] = frame[name].str.replace(r"&#(\d{1,7});", _character, regex=True)
    return frame


def _character(match: re.Match[str]) -> str:
    """NetworkX writes accents and quotes as numbered entities, which igraph leaves alone."""
    code = int(match[1])
    return chr(code) if code <= sys.maxunicode and not 0xD800 <= code < 0xE000 else match[0]


def _as_labels(column: pd.Series) -> pd.Index:
    """igraph holds every GML number as a float."""
    text = column.astype("str").fillna("")
    return pd.Index(text if column.dtype == "str" else text.str.removesuffix(".0"), name=None)
