"""Matrix Market: a sparse adjacency matrix, one entry a line."""

from tasks.io.formats.numbered import (
    check_count,
    named_cells,
    numbered_nodes,
    stated_size,
    with_positions,
)
from tasks.io.listing import Listing
from tasks.io.text import Text, excerpt


def read_matrix_market(text: Text) -> Listing:
    banner = text.data.lstrip()[:200].split(b"\n")[0].decode(errors="ignore")
    kind = set(banner.lower().split())
    rows = text.content_rows("%")
    if "coordinate" not in kind or kind & {"complex", "skew-symmetric"} or not len(rows):
        raise text.error(
            0,
            f"expected '%%MatrixMarket matrix coordinate' with real, integer or pattern entries, "
            f"but found {excerpt(banner)}. Save a sparse matrix, or add --format edges.",
        )
    words = text.line(rows[0]).split()
    count, width, entries = stated_size(text, rows[0], words, 3, "'ROWS COLUMNS ENTRIES'")[:3]
    if count != width:
        raise text.error(
            rows[0], f"an adjacency matrix is square, not {count} by {width}. Give an edge list."
        )
    check_count(text, entries, len(rows) - 1, "entries")
    cells = with_positions(named_cells(text, rows[1:], ["source", "target", "weight"]), count)
    if "weight" in cells.rows:
        cells.filled("weight")
        cells = cells.keep(cells.numbers("weight") != 0)
    symmetric = bool(kind & {"symmetric", "hermitian"})
    return Listing("Matrix Market", cells, nodes=numbered_nodes(count), directed=not symmetric)
