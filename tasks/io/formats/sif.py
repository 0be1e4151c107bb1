"""Cytoscape's SIF: `source kind target [target ...]`, or a lone node."""

import pandas as pd

from tasks.io.cells import Cells
from tasks.io.fields import BLANKS, split_ragged
from tasks.io.listing import Listing
from tasks.io.text import Text, excerpt


def read_sif(text: Text) -> Listing:
    # As in Cytoscape, one tab anywhere makes spaces part of the names.
    separator = "\t" if b"\t" in text.data else BLANKS
    fields = split_ragged(text, text.content_rows("#"), separator)
    fields = fields[fields["value"] != ""]
    sources, kinds = (fields["value"][fields["place"] == place] for place in (0, 1))
    targets = fields["value"][fields["place"] >= 2]
    broken = kinds.index.symmetric_difference(targets.index.unique())
    broken = broken.union(kinds.index.difference(sources.index))
    if len(broken):
        raise text.error(
            broken[0] - 1,
            f"expected 'SOURCE KIND TARGET', but found {excerpt(text.line(broken[0] - 1))}. "
            "Complete the line or, if the file is an edge list, add --format edges.",
        )
    labels = pd.Index(pd.concat([sources, targets]).unique())
    links = {
        "source": labels.get_indexer(sources.reindex(targets.index)),
        "target": labels.get_indexer(targets),
        "interaction": kinds.reindex(targets.index).array,
    }
    cells = Cells(text.origin, pd.DataFrame(links, index=targets.index))
    return Listing("SIF", cells, nodes=pd.DataFrame(index=labels))
