"""Formats that state their size and call nodes by number: Matrix Market, METIS, DIMACS, TNTP."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.io.graphs.listing import Listing, numbers_from
from tasks.io.graphs.matrices import matrix_listing, two_sides
from tasks.io.options import ReadOptions, formats
from tasks.io.tables.cells import Cells, distinct_names
from tasks.io.tables.files import MOST_NODES, check_size
from tasks.io.tables.text import BLANKS, Text, split_columns, split_ragged
from tasks.support.errors import excerpt

PLAIN_FORMATS = formats("edges", "adjacency-list")
_BANNER_WORDS = r"%*(matrix\w*)?|coordinate|array|real|double|\S*integer|pattern|general|symmetric"
_TNTP_COLUMNS = ["capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type"]


def read_matrix_market(text: Text, options: ReadOptions) -> Listing:
    """By hand, as `scipy.io.mmread` reads the entry `1,5` as 1."""
    banner = text.data.lstrip()[:200].split(b"\n")[0].decode(errors="ignore")
    kind, rows = set(banner.lower().split()), text.content_rows("%")
    dense, symmetric = "array" in kind, "symmetric" in kind
    if not (dense or "coordinate" in kind) or not len(rows):
        raise unexpected(text, 0, "'%%MatrixMarket matrix coordinate', or 'array'")
    for word in sorted(word for word in kind if not re.fullmatch(_BANNER_WORDS, word)):
        raise text.error(0, f"Matrix Market's variant {word!r} is not read. Export real weights.")
    size = stated_size(text, rows[0], text.line(rows[0]).split(), 3 - dense, "'ROWS COLUMNS ...'")
    check_size(text.place(rows[0]), nodes=size[1])
    own, others = numbers_from(1, size[0]), numbers_from(1, size[1])
    apart = options.two_mode or size[0] != size[1]
    if symmetric and size[0] != size[1]:
        raise unexpected(text, rows[0], "a square size, as the matrix is symmetric")
    if dense:
        fields = split_ragged(text, rows[1:])
        if symmetric:  # The lower half, column by column.
            half = grid_values(text, fields, 1, size[0] * (size[0] + 1) // 2)[0]
            values, upper = np.zeros(size[:2]), np.triu_indices(size[0])
            values[upper] = values.T[upper] = half
        else:
            values = grid_values(text, fields, size[1], size[0]).T
        return matrix_listing(text.origin, values, own, others if apart else None, "Matrix Market")
    check_count(text, size[2], len(rows) - 1, "entries")
    cells = named_cells(text, rows[1:], ["source", "target", "weight"])
    if "weight" in cells.rows:
        cells.filled("weight")
        cells = cells.keep(cells.numbers("weight") != 0, "whose entry is 0")
    sources = node_positions(cells, "source", len(own))
    targets = node_positions(cells, "target", len(others))
    links = cells.rows.assign(source=sources, target=targets)
    if apart:
        if symmetric:
            mirrored = links.assign(source=targets, target=sources)[sources != targets]
            links = pd.concat([links, mirrored])
        links["target"] += len(own)
    nodes = two_sides(own, others) if apart else pd.DataFrame(index=own)
    cells, directed = replace(cells, rows=links), not (symmetric or apart)
    return Listing("Matrix Market", cells, nodes=nodes, directed=directed, two_mode=apart)


def read_metis(text: Text, _: ReadOptions) -> Listing:
    """After the header `n m fmt ncon`, line i lists the neighbours of node i."""
    filled = text.content_rows("%")
    top = int(filled[0]) if len(filled) else 0
    header = stated_size(text, top, text.line(top).split(), 2, "the METIS header 'NODES LINKS'")
    count, links, flags = *header[:2], f"{header[2] if len(header) > 2 else 0:03}"
    node_weights = min(header[3], len(text.data)) if len(header) > 3 else 1
    skipped, weighted = (flags[-3] == "1") + (flags[-2] == "1") * node_weights, flags[-1] == "1"
    # A blank line is a node without links; only those past the last node are padding.
    node_rows = np.flatnonzero(~text.matching("%", starts="%"))
    node_rows = node_rows[node_rows > top]
    needed = int(np.searchsorted(node_rows, filled[-1], "right"))
    check_count(text, count, max(needed, min(count, len(node_rows))), "METIS lines of neighbours")
    fields = split_ragged(text, filled[1:])
    fields = fields[fields["place"] >= skipped]
    is_weight = weighted & ((fields["place"] - skipped) % 2 == 1)
    rows = pd.DataFrame({"target": fields["value"][~is_weight]})
    if weighted:
        if (odd := fields.groupby(level=0).size() % 2 == 1).any():
            raise text.error(odd.idxmax() - 1, "a neighbour has no weight. Complete the line.")
        rows["weight"] = fields["value"][is_weight].array
    rows["target"] = node_positions(Cells(text.origin, rows), "target", count)
    rows.insert(0, "source", np.searchsorted(node_rows, rows.index - 1))
    loops = int((rows["source"] == rows["target"]).sum())
    if len(rows) + loops != 2 * links:
        check_count(text, 2 * links, len(rows), "ends of links")
    once = rows[rows["source"] <= rows["target"]]
    check_count(text, len(once) - loops, len(rows) - len(once), "links listed by their second end")
    nodes = pd.DataFrame(index=numbers_from(1, count))
    return Listing("METIS", Cells(text.origin, once), nodes=nodes, directed=False)


def read_dimacs(text: Text, _: ReadOptions) -> Listing:
    """DIMACS and PACE: a `p` line, then arcs `a U V W`, edges `e U V`, or bare `U V`."""
    if not len(rows := text.content_rows("cn#%")):
        raise unexpected(text, 0, "DIMACS links")
    size = None
    if (words := text.line(rows[0]).split())[:1] == ["p"]:
        size, rows = stated_size(text, rows[0], words[2:], 2, "'p KIND NODES LINKS'"), rows[1:]
    letter = text.line(rows[0]).lstrip()[:1] if len(rows) else ""
    names = ["source", "target", "weight"]
    cells = named_cells(text, rows, ["kind", *names] if letter in ("a", "e") else names)
    if "kind" in cells.rows and (other := cells.rows.pop("kind") != letter).any():
        raise unexpected(text, other.idxmax() - 1, f"'{letter} FROM TO'")
    if "weight" in cells.rows:
        cells.filled("weight")
    if size is None:
        with_positions(cells, MOST_NODES, first=0)
        return Listing("DIMACS", cells, directed=letter == "a")
    # Some graph colouring files list each edge twice and count it once.
    check_count(text, size[1] * (1 + (letter == "e" and len(rows) == size[1] * 2)), len(rows))
    first = 0 if (cells.rows[["source", "target"]] == "0").any(axis=None) else 1
    cells, nodes = with_positions(cells, size[0], first), numbers_from(first, size[0])
    return Listing("DIMACS", cells, nodes=pd.DataFrame(index=nodes), directed=letter == "a")


def read_tntp(text: Text, _: ReadOptions) -> Listing:
    """Road networks: `<KEY> value` metadata, `~` comments, and one arc a line."""
    stated = {}
    for row in np.flatnonzero(text.matching("<", starts="<")).tolist():
        if found := re.match(r"\s*<(NUMBER OF \w+|FIRST THRU NODE)>(.*)", text.line(row).upper()):
            words = ["0", *found[2].split()] if found[1] == "NUMBER OF LINKS" else found[2].split()
            stated[found[1]] = stated_size(text, row, words, len(words) or 1, "a whole number")[-1]
    if not {"NUMBER OF NODES", "NUMBER OF LINKS"} <= stated.keys():
        raise unexpected(text, 0, "<NUMBER OF NODES> and <NUMBER OF LINKS>, as in NAME_net.tntp")
    text = replace(text, data=text.data.replace(b";", b" "))
    rows, count, names = text.content_rows("<~"), stated["NUMBER OF NODES"], _TNTP_COLUMNS
    check_count(text, stated["NUMBER OF LINKS"], len(rows))
    for row in np.flatnonzero(text.matching("~", starts="~")[: rows[0] if len(rows) else 0])[-1:]:
        line = text.line(row).strip(" \t~")
        for written in (line.split(), [name.strip() for name in line.split("\t")]):
            names = written[2:] if len(written) == len(text.line(rows[0]).split()) < 100 else names
    cells = named_cells(text, rows, distinct_names(["source", "target", *names]))
    centroid = np.arange(1, count + 1) < stated.get("FIRST THRU NODE", 1)
    nodes = pd.DataFrame({"centroid": centroid}, numbers_from(1, count))
    return Listing("TNTP", with_positions(cells, count), nodes=nodes, directed=True)


def unexpected(text: Text, row: int, example: str) -> Exception:
    """A file that fails at its very first line may be a plain list under a misleading name."""
    message = f"expected {example}, but found {excerpt(text.line(row))}. Correct it."
    return text.error(row, message, *(() if row else PLAIN_FORMATS))


def stated_size(text: Text, row: int, words: list[str], least: int, example: str) -> list[int]:
    """A header's numbers, within the limits: the first counts nodes, and the last needed links."""
    if len(words) < least or not all(re.fullmatch("[0-9]{1,30}", word) for word in words):
        raise unexpected(text, row, example)
    check_size(text.place(row), nodes=int(words[0]), links=int(words[least - 1]))
    return [int(word) for word in words]


def named_cells(text: Text, rows: np.ndarray, names: list[str]) -> Cells:
    """The first fields of some lines, split at blanks, without last columns that are all empty."""
    frame, widths = split_columns(text, rows, BLANKS, len(names))
    used = max(widths.max(initial=0), names.index("target") + 1)
    return Cells(text.origin, frame.set_axis(names, axis="columns").iloc[:, :used])


def weighted_cells(text: Text, rows: np.ndarray) -> Cells:
    """Pajek's and UCINET's `SOURCE TARGET WEIGHT`, where an omitted weight is 1."""
    cells = named_cells(text, rows, ["source", "target", "weight"])
    if "weight" not in cells.rows:
        return replace(cells, rows=cells.rows.assign(weight="1"))
    # In its place, Pajek may have a style such as `c Blue`, or times such as `[1-3]`.
    weights = cells.rows["weight"]
    omitted = weights.str.fullmatch(r"(?i)|[a-mo-z]\w?|lphi|fos|font|\[.*")
    return replace(cells, rows=cells.rows.assign(weight=weights.mask(omitted, "1")))


def grid_values(text: Text, fields: pd.DataFrame, height: int, width: int) -> np.ndarray:
    check_count(text, height * width, len(fields), "matrix entries")
    return Cells(text.origin, fields).numbers("value").reshape(height, width)


def node_positions(cells: Cells, name: str, count: int, first: int = 1) -> np.ndarray:
    """A column of node numbers as positions from 0."""
    column = cells.filled(name)
    numbers = column.where(column.str.fullmatch("[0-9]{1,18}"), "-1").astype("int64[pyarrow]")
    found = numbers.to_numpy(np.int64) - first
    if (wrong := (found < 0) | (found >= count)).any():
        raise cells.error(
            row := int(np.argmax(wrong)),
            f"{excerpt(column.iloc[row])} is not a node number from {first} to "
            f"{first + count - 1}. Correct it, or the header's count of nodes.",
        )
    return found


def with_positions(cells: Cells, count: int, first: int = 1) -> Cells:
    ends = {end: node_positions(cells, end, count, first) for end in ("source", "target")}
    return replace(cells, rows=cells.rows.assign(**ends))


def check_count(text: Text, stated: int, found: int, what: str = "links") -> None:
    if stated != found:
        raise text.error(
            len(text) - 1,
            f"the file ends after {found:,} {what}, but its header states {stated:,}. It "
            f"{'is cut off' if found < stated else 'has lines added'} or has another format: get "
            "it again, or correct the header.",
            *(PLAIN_FORMATS if "METIS" in what else ()),  # Only its name tells a METIS file.
        )
