"""Telling a file's format from its first lines or, failing that, its name."""

import re
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from tasks.io.graphs import documents, neighbour_lists, numbered, pajek_ucinet
from tasks.io.graphs.edge_list import read_table, table_listing
from tasks.io.graphs.listing import Listing, named_nodes, positions_among
from tasks.io.graphs.matrices import stored_matrix
from tasks.io.graphs.objects import array_listing, square_doubt
from tasks.io.options import ReadOptions
from tasks.io.tables.cells import fold, looks_numeric
from tasks.io.tables.files import File, plain_name, read_file
from tasks.io.tables.table import file_cells
from tasks.io.tables.text import Text, text_of

_READERS: dict[str, Callable[[Text, ReadOptions], Listing]] = {
    "edges": read_table,
    "edge-index": read_table,
    "matrix": read_table,
    "adjacency-list": neighbour_lists.read_adjacency_list,
    "sif": neighbour_lists.read_sif,
    "tgf": neighbour_lists.read_tgf,
    "gml": documents.read_gml,
    "json": documents.read_json,
    "pajek": pajek_ucinet.read_pajek,
    "ucinet": pajek_ucinet.read_dl,
    "matrix-market": numbered.read_matrix_market,
    "metis": numbered.read_metis,
    "dimacs": numbered.read_dimacs,
    "tntp": numbered.read_tntp,
}
_OPENINGS = {
    "graphml": r"\s*<(\?xml|!--|!doctype|graphml|gexf|html)",
    "matrix-market": r"\s*%+ ?matrixmarket",
    "tntp": r"(\s*+~.*+)*+\s*<[a-z ]+>[ \t]*\d",
    "pajek": r"(\s*+%.*+)*+\s*\*(vertices|network|partition|vector|permutation|cluster)\b",
    "ucinet": r"\s*dl[\s,]+(n[rcm]?[\s=]+\d|format\b|(row |col\w* )?labels\b|diagonal\b)",
    "gml": r'(\s*+(#.*+|(creator|version)\s+("[^"]*"|\S+)))*+\s*graph\s*\[',
    "dimacs": r"(\s*+c\b.*+)*+\s*p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+\s"
    r"|(c\b.*+\n)*+(a \d+ \d+ \d+ *\n){4}",
    "json": r'(\s*+(//|```).*+)*+\s*(\{\s*["}]|\[\s*[\[{"\]])',
    "adjacency-list": r"#.*\n# gmt .*\n#",  # As NetworkX opens one.
}
# `.net` is absent: it is as often a plain edge list, and a Pajek file shows itself.
_ENDINGS = {
    ".graphml": "graphml", ".gexf": "gexf", ".gml": "gml", ".mtx": "matrix-market",
    ".graph": "metis", ".metis": "metis", ".gr": "dimacs", ".dimacs": "dimacs", ".tntp": "tntp",
    ".sif": "sif", ".adjlist": "adjacency-list", ".tgf": "tgf",
}  # fmt: skip
_UNREAD = {
    "a Graphviz drawing": r"(\s*+(//.*+|#.*+|/\*[\s\S]*?\*/))*+\s*(strict\s+)?(di)?graph\b\s*"
    r'("[^"]*"|\w*)\s*\{(?![}\'])',
    "NDEx's CX": r'\s*\[\s*\{\s*"(numberverification|cxversion|metadata"\s*:\s*\[)',
    "Cytoscape's flat JSON": r'\s*(\{\s*"elements":)?\s*\[\s*\{[^{]*"data":\s*\{(?![^}]*"source")',
    "GDF": r"\s*(nodedef|edgedef)>",
    "VNA or NWB": r"\s*\*(node data|tie data|node properties|nodes)\b",
    "LEDA": r"(\s*+#.*+)*+\s*leda\.graph",
    "Tulip": r"\s*\(tlp\b",
    "an OBO ontology": r"format-version:",
    "graph6": r">>(graph|sparse|digraph)6<<",
    "a Mermaid drawing": r"\s*(graph|flowchart) (td|tb|lr|rl|bt)\b",
    "an Octave text file": r"# created by octave",
}


def file_listing(path: str, options: ReadOptions) -> Listing:
    file = read_file(path, options.part, "network")
    listing = _listing(file, options)
    if file.nodes is not None and listing.nodes is None and not listing.two_mode:
        listing = _with_node_table(listing, file.nodes)
    return listing


def _listing(file: File, options: ReadOptions) -> Listing:
    remarks = file.remarks
    if file.kind == "Parquet":
        listing = table_listing("Parquet", file_cells(file), options)
    elif file.kind in ("MATLAB", "SciPy", "NumPy"):
        matrix, chosen = stored_matrix(file, options.part)
        small = file.kind == "NumPy" and matrix.shape in ((2, 2), (3, 3))
        if small and not options.format and (len(matrix) == 2 or matrix.trace()):
            raise square_doubt(file.origin)
        first, remarks = int(file.kind == "MATLAB"), (*remarks, *chosen)
        listing = replace(array_listing(file.origin, matrix, options, first), format=file.kind)
    else:
        text = text_of(file, options.part)
        if (name := options.format or _format_of(text)) in ("graphml", "gexf"):
            listing = documents.read_xml_graph(file)
        else:
            listing, remarks = _READERS[name](text, options), text.remarks
    cells, nodes = listing.cells, listing.nodes
    if file.kind in ("xls", "xlsx"):
        notes = [note for note in cells.notes if not note.startswith("separator")]
        cells = replace(cells, notes=("from a workbook", *notes))
    # From every file, labels are text.
    if nodes is None:
        cells = replace(cells, rows=cells.rows.astype(dict.fromkeys(listing.ends, "str")))
    else:
        nodes = nodes.set_axis(nodes.index.astype("str"))
    return replace(listing, cells=replace(cells, remarks=(*remarks, *cells.remarks)), nodes=nodes)


def _format_of(text: Text) -> str:
    opening, ending = (
        text.data[: 2**16].decode(errors="ignore").lower(),
        plain_name(text.origin).suffix,
    )
    unread = [name for name, pattern in _UNREAD.items() if re.match(pattern, opening)]
    known = [name for name, pattern in _OPENINGS.items() if re.match(pattern, opening)]
    if unread and known in ([], ["json"]):
        raise text.error(0, f"this is {unread[0]}, which is not read. Export CSV or GraphML.")
    if known:
        return known[0]
    if ending == ".gmt":
        raise text.error(0, "this is a GMT file of gene sets, not a network. Give CSV or GraphML.")
    if ending not in _ENDINGS and _is_lgl(opening):
        raise text.error(0, "this seems to be LGL, which is not read. Export CSV or GraphML.")
    return _ENDINGS.get(ending, "edges")


def _is_lgl(opening: str) -> bool:
    """Each `# node` heads rows of `neighbour weight`, which look like links below a comment."""
    if not re.match(r"(# \S+\n)++([^#\s]+( [-+.\de]+)?\n)++# \S+\n", opening):
        return False
    heads = set(re.findall(r"(?m)^# (\S+)$", opening))
    neighbours = re.findall(r"(?m)^[^#\s]\S*", opening)
    return all(map(str.isdecimal, heads)) or not heads.isdisjoint(neighbours)


def _with_node_table(listing: Listing, file: File) -> Listing:
    """Netzschleuder numbers its nodes, and names them in a table beside the links."""
    table = file_cells(file)
    key = next(
        (name for name in table.rows if fold(name) in ("index", "id")), table.rows.columns[0]
    )
    nodes = table.as_text().set_index(key)
    found = positions_among(nodes.index, listing.cells, listing.ends)
    nodes, remarks = named_nodes(nodes, "name", "label") if fold(key) == "index" else (nodes, ())
    for name in [name for name in nodes if looks_numeric(nodes[name])]:
        nodes[name] = pd.to_numeric(nodes[name], errors="coerce")
    cells = replace(listing.cells, rows=listing.cells.rows.assign(**found)).remarking(*remarks)
    return replace(listing, cells=cells, nodes=nodes)
