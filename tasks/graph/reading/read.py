"""Reading a graph from a file."""

from pathlib import Path
from typing import Any

import pandas as pd

from tasks.graph.graph import Graph
from tasks.graph.reading.options import ReadOptions


def read_graph(source: str | Path, **options: Any) -> Graph:
    """Read a whitespace-separated edge list. `options` are those of `ReadOptions`."""
    reading = ReadOptions(**options)
    rows = pd.read_csv(source, sep=r"\s+", header=None, comment="#", dtype="str", na_filter=False)
    ends, labels = pd.factorize(pd.concat([rows[0], rows[1]]), sort=True)
    return Graph.from_links(labels, ends[: len(rows)], ends[len(rows) :], directed=reading.directed)
